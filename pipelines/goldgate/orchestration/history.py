"""Keeps Dagster's history of runs from growing for ever."""

import os
import subprocess
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import dagster as dg

FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]

_MOST_RUNS, _OLDEST_RUN = 500, timedelta(days=365)
_DAEMON_GONE_AFTER, _RUN_DEAD_AFTER = timedelta(days=30), timedelta(days=1)
_DAEMON_TAGS = {"dagster/schedule_name", "dagster/sensor_name"}


def prune_runs(instance: dg.DagsterInstance, kept_since: Callable[[str], datetime]) -> int:
    """Deletes Goldgate's finished runs that are too old. Returns how many.

    `kept_since` takes the name of a job.
    """
    if os.environ.get("DAGSTER_CLOUD_DEPLOYMENT_NAME"):  # Dagster+ lets no job delete runs.
        return 0
    old = [
        record.dagster_run.run_id
        for record in instance.get_run_records(dg.RunsFilter(statuses=FINISHED))
        if (job := record.dagster_run.job_name).startswith("goldgate_")
        and record.update_timestamp < kept_since(job)
    ]
    for run_id in old:
        instance.delete_run(run_id)
        instance.compute_log_manager.delete_logs(prefix=[run_id])
    return len(old)


def restart_if_long(instance: dg.DagsterInstance, home: Path, now: datetime) -> bool:
    """Wipes a long history that only commands add to. `home` must be Goldgate's own.

    On SQLite, deleting a run empties its file without shrinking it. Only a wipe frees the space.
    """
    records = instance.get_run_records()
    ages = [(now - record.update_timestamp, record.dagster_run) for record in records]
    is_long = len(ages) > _MOST_RUNS or any(age > _OLDEST_RUN for age, _ in ages)
    is_in_use = any(
        (age < _DAEMON_GONE_AFTER and run.tags.keys() & _DAEMON_TAGS)
        or (age < _RUN_DEAD_AFTER and not run.is_finished)
        for age, run in ages
    )
    if is_in_use or not is_long:
        return False
    for _, run in ages:
        instance.compute_log_manager.delete_logs(prefix=[run.run_id])
    subprocess.run(
        [sys.executable, "-m", "dagster", "run", "wipe", "--force"],
        env=os.environ | {"DAGSTER_HOME": str(home), "DAGSTER_DISABLE_TELEMETRY": "1"},
        capture_output=True,
        check=True,
    )
    return True
