"""Keeps Dagster's history of runs from growing for ever."""

import os
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import dagster as dg

FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]

_MOST_RUNS_OF_A_JOB = 500


def prune_runs(instance: dg.DagsterInstance, kept_since: Callable[[str], datetime]) -> int:
    """Deletes Goldgate's finished runs that are too old or too many. Returns how many.

    `kept_since` takes the name of a job.
    """
    if os.environ.get("DAGSTER_CLOUD_DEPLOYMENT_NAME"):  # Dagster+ lets no job delete runs.
        return 0
    seen, n_deleted = Counter[str](), 0
    for record in instance.get_run_records(dg.RunsFilter(statuses=FINISHED)):  # Newest first.
        job = record.dagster_run.job_name
        seen[job] += 1
        is_surplus = seen[job] > _MOST_RUNS_OF_A_JOB or record.update_timestamp < kept_since(job)
        if is_surplus and job.startswith("goldgate_"):
            _delete(instance, record.dagster_run.run_id)
            n_deleted += 1
    return n_deleted


def _delete(instance: dg.DagsterInstance, run_id: str) -> None:
    instance.delete_run(run_id)
    instance.compute_log_manager.delete_logs(prefix=[run_id])
    # On SQLite each run has a file, which Dagster has now emptied, and leaves at its full size.
    if path_for_shard := getattr(instance.event_log_storage, "path_for_shard", None):
        for suffix in ("", "-wal", "-shm"):
            Path(path_for_shard(run_id) + suffix).unlink(missing_ok=True)
