"""The Dagster instance that keeps the history of runs, shared by the command line and the UI."""

import os
import shutil
from pathlib import Path
from typing import Any

import dagster as dg
from filelock import FileLock

from goldgate.files import replacing
from goldgate.policy import Policy


def dagster_home(policy: Policy) -> Path:
    """`DAGSTER_HOME` if set, or else a folder in `data_dir` with Goldgate's `dagster.yaml`."""
    if chosen := os.environ.get("DAGSTER_HOME"):
        return Path(chosen).expanduser().absolute()
    settings = policy.data_dir / "dagster" / "dagster.yaml"
    if not settings.exists():
        with replacing(settings) as draft:
            shutil.copyfile(Path(__file__).with_name("dagster.yaml"), draft)
    return settings.parent


def open_instance(policy: Policy) -> dg.DagsterInstance:
    """For a run in this process, whose output belongs on the terminal."""
    home = dagster_home(policy)
    home.mkdir(parents=True, exist_ok=True)
    overrides: dict[str, Any] = {
        "telemetry": {"enabled": False},
        "compute_logs": _class(
            "dagster._core.storage.noop_compute_log_manager.NoOpComputeLogManager"
        ),
    }
    settings = home / "dagster.yaml"
    if not settings.exists() or "storage:" not in settings.read_text("utf-8"):
        events = str(home / "history" / "runs")
        overrides["event_log_storage"] = _class(
            "goldgate.event_log.PooledEventLog", base_dir=events
        )
    with FileLock(
        home / "setup.lock"
    ):  # Two first runs would race to create the instance's tables.
        return dg.DagsterInstance.local_temp(str(home), overrides)


def _class(path: str, **config: str) -> dict[str, Any]:
    module, name = path.rsplit(".", 1)
    return {"module": module, "class": name, "config": config}
