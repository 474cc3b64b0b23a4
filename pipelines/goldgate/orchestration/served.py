"""Which policies the code location `goldgate.definitions` serves, and under which names."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from goldgate.errors import UsageError
from goldgate.policy import Policy, load_policy, policy_path

POLICIES_VARIABLE = "GOLDGATE_POLICIES"


def served_policies() -> dict[str | None, Path]:
    listed = os.environ.get(POLICIES_VARIABLE, "").split(os.pathsep)
    return named([Path(each) for each in listed if each.strip()] or [policy_path()])


def named(files: Iterable[Path]) -> dict[str | None, Path]:
    """Several policies are each named after their project. One alone has no name."""
    paths = [file.expanduser().absolute() for file in files]
    if len(paths) == 1:
        return {None: paths[0]}
    by_name: dict[str | None, Path] = {}
    users: dict[object, Path] = {}
    for path in paths:
        policy = load_policy(path)
        name = re.sub(r"[^a-z0-9]+", "_", policy.project.lower())
        if name in by_name:
            raise UsageError(
                f"{by_name[name]} and {path} would both be named {name!r}, after their projects. "
                "Serve one, or name them yourself with build_definitions(policy, name=...)."
            )
        for key, place in ("data_dir", policy.data_dir.resolve()), ("lake_url", policy.lake_url):
            if place and users.setdefault(place, path) != path:
                raise UsageError(f"{users[place]} and {path} share a {key}. Give each its own.")
        by_name[name] = path
    return by_name


def name_of(policy: Policy) -> str | None:
    """What it is served as, so that its commands join that record."""
    for name, path in served_policies().items():
        if name and load_policy(path).data_dir.resolve() == policy.data_dir.resolve():
            return name
    return None
