"""First contact with a workspace: drafting a policy from it, and checking a policy against it."""
