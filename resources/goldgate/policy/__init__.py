"""The policy: `goldgate.yaml`, validated."""
