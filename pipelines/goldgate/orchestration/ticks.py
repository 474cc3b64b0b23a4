"""What the schedules and sensors share: saying why they launch, and when to try again."""

import time
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import dagster as dg

WHY = "goldgate/why"

_SECONDS_BEFORE_RETRY = 60
_MOST_DOUBLINGS = 6  # So the longest wait is about an hour.


def launch(why: str, tags: dict[str, str] | None = None, **request: Any) -> dg.RunRequest:
    """A tick that launches has no message of its own, so the reason is a tag on the run."""
    return dg.RunRequest(tags={WHY: why, **(tags or {})}, **request)


def launch_once(
    context: dg.SensorEvaluationContext, key: str, why: str, **request: Any
) -> dg.RunRequest | dg.SkipReason:
    """Dagster would drop a repeated run key too, but without saying what it stood for."""
    if context.cursor == key:
        return dg.SkipReason(f"{why} A run has already been launched for that.")
    context.update_cursor(key)
    return launch(why, run_key=key, **request)


def recent_runs(instance: dg.DagsterInstance, job_name: str) -> Sequence[dg.RunRecord]:
    """Newest first."""
    return instance.get_run_records(dg.RunsFilter(job_name=job_name), _MOST_DOUBLINGS + 1)


def seconds_since(record: dg.RunRecord) -> float:
    return float(time.time() - record.update_timestamp.timestamp())


def retry(recent: Sequence[dg.RunRecord]) -> dg.RunRequest | dg.SkipReason | None:
    """None unless the last run failed. Whoever cancelled a run does not want it back.

    The wait doubles with each failure in a row.
    """
    if not (failed := list(takewhile(_has_failed, recent))):
        return None
    wait = _SECONDS_BEFORE_RETRY * 2 ** (len(failed) - 1) - seconds_since(failed[0])
    if wait > 0:
        return dg.SkipReason(f"The last run failed, and is retried in {wait:.0f} seconds.")
    return launch("The last run failed.")


def _has_failed(record: dg.RunRecord) -> bool:
    return record.dagster_run.status == dg.DagsterRunStatus.FAILURE
