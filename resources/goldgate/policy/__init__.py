"""The policy: `goldgate.yaml`, validated. One module a section."""

from goldgate.policy.file import load_policy, policy_path
from goldgate.policy.model import Policy

__all__ = ["Policy", "load_policy", "policy_path"]
