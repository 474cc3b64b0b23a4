"""The Dagster instance that keeps the history of runs, shared by the command line and the UI."""

import os
import shutil
from pathlib import Path

import dagster as dg
from filelock import FileLock

from goldgate.policy import Policy
from goldgate.tables.atomic import replacing


def own_home(policy: Policy) -> Path:
    return policy.data_dir / "dagster"


def dagster_home(policy: Policy) -> Path:
    """`DAGSTER_HOME` if set, or else a folder in `data_dir` with Goldgate's `dagster.yaml`."""
    if chosen := os.environ.get("DAGSTER_HOME"):
        return Path(chosen).expanduser().absolute()
    settings = own_home(policy) / "dagster.yaml"
    if not settings.exists():
        with replacing(settings) as draft:
            shutil.copyfile(Path(__file__).with_name("dagster.yaml"), draft)
    return settings.parent


def open_instance(policy: Policy) -> dg.DagsterInstance:
    home = dagster_home(policy)
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "setup.lock"):  # Two first runs would race to create its tables.
        return dg.DagsterInstance.local_temp(str(home), {"telemetry": {"enabled": False}})
