"""The sensor that carries a lead's decision, or a finished review, to the dataset."""

import time
from collections.abc import Sequence
from contextlib import closing
from itertools import takewhile
from threading import Timer

import dagster as dg

from goldgate.api.client import Api
from goldgate.ingest.feedback import final_keys
from goldgate.ingest.signals import Signals, read_signals
from goldgate.orchestration.scope import Scope
from goldgate.project import Project

JOB_NAME = "goldgate_decisions"

STEPS = ("decisions", "golden_dataset", "exports", "adjudication")
_SECONDS_BETWEEN_TICKS = 30
_SECONDS_BEFORE_RETRY = 60
_MOST_DOUBLINGS = 6  # So the longest wait is about an hour.
# Dagster ends a tick at 60 seconds, and the next tick is the retry.
_SECONDS_PER_LOOK = 35
_IMPATIENT = {"timeout_seconds": 15, "retry_seconds": 0}


def definitions(scope: Scope) -> dg.Definitions:
    job = scope.asset_job(
        JOB_NAME,
        scope.assets(STEPS),
        "Reads new finals and completed reviews, and updates the dataset and the export files.",
    )

    @scope.sensor(job, seconds=_SECONDS_BETWEEN_TICKS)
    def goldgate_decisions_sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Watches for new, changed and cleared finals, and for completed reviews."""
        own_runs = dg.RunsFilter(job_name=job.name)
        recent = context.instance.get_run_records(own_runs, _MOST_DOUBLINGS + 1)
        if recent and not recent[0].dagster_run.is_finished:
            return dg.SensorResult(skip_reason="The last run is still going.")
        last = Signals.model_validate_json(context.cursor) if context.cursor else None
        if not (signals := _look(scope.project(context), last)):
            return dg.SensorResult(skip_reason="No queue has been read. The daily job does that.")

        cursor, wait = signals.model_dump_json(), _seconds_until_retry(recent)
        if last is None or signals.digest != last.digest or wait == 0:
            return dg.SensorResult([dg.RunRequest()], cursor=cursor)
        idle = f"The last run failed, and is retried in {wait:.0f} seconds." if wait else None
        return dg.SensorResult(skip_reason=idle or "No new final or review.", cursor=cursor)

    return dg.Definitions(jobs=[job], sensors=[goldgate_decisions_sensor])


def _seconds_until_retry(newest_first: Sequence[dg.RunRecord]) -> float | None:
    """The cursor has moved past whatever a failed run was launched for, so it must be retried.

    The wait doubles with each failure in a row. Whoever cancelled a run does not want it back.
    """
    if not (failed := list(takewhile(_has_failed, newest_first))):
        return None
    due_at = failed[0].update_timestamp.timestamp() + _SECONDS_BEFORE_RETRY * 2 ** (len(failed) - 1)
    return float(max(0, due_at - time.time()))


def _has_failed(record: dg.RunRecord) -> bool:
    return record.dagster_run.status == dg.DagsterRunStatus.FAILURE


def _look(project: Project, last: Signals | None) -> Signals | None:
    project.lake.refresh()
    tables, policy = project.tables, project.policy
    project_id = tables.value("select id from raw_projects")
    queue_ids = tables.value("select list(id order by id) from live(raw_queues)")
    if not queue_ids:
        return None
    keys = final_keys(project)
    settings = policy.ingest.model_copy(update=_IMPATIENT)
    # Outside the shared budget, so that these few requests do not wait behind a backfill.
    with closing(Api(project.api.connection, settings)) as api:
        deadline = Timer(_SECONDS_PER_LOOK, api.close)
        deadline.start()
        try:
            return read_signals(api, project_id, keys, queue_ids, last)
        finally:
            deadline.cancel()
