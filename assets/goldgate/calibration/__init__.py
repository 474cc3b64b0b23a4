"""How far reviewers and the judge can be trusted."""
