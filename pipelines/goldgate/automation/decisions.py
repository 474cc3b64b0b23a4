"""The sensor that carries a lead's decision, or a finished review, to the dataset."""

from contextlib import closing
from datetime import timedelta
from threading import Timer

import dagster as dg

from goldgate.api.client import Api
from goldgate.ingest.signals import Signals, read_signals
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.ticks import launch, recent_runs, retry
from goldgate.policy.rubric import final_keys
from goldgate.project import Project

JOB_NAME = "goldgate_decisions"

STEPS = ("decisions", "second_opinions", "golden_dataset", "exports", "adjudication")
_SECONDS_BETWEEN_TICKS = 30
# Dagster ends a tick at 60 seconds, and the next tick is the retry.
_SECONDS_PER_LOOK = 35
_IMPATIENT = {"timeout_seconds": 15, "retry_seconds": 0}


def definitions(scope: Scope) -> dg.Definitions:
    job = scope.asset_job(
        JOB_NAME,
        scope.assets(STEPS),
        "Reads new finals and completed reviews, and updates the dataset and the export files.",
        limit=timedelta(minutes=30),
    )

    @scope.sensor(job, seconds=_SECONDS_BETWEEN_TICKS)
    def goldgate_decisions_sensor(
        context: dg.SensorEvaluationContext,
    ) -> dg.RunRequest | dg.SkipReason:
        """Watches for new, changed and cleared finals, and for completed reviews."""
        recent = recent_runs(context.instance, job.name)
        if recent and not recent[0].dagster_run.is_finished:
            return dg.SkipReason("The last run is still going.")
        last = Signals.model_validate_json(context.cursor) if context.cursor else None
        if not (signals := _look(scope.project(context), last)):
            return dg.SkipReason("No queue has been read. The daily job does that.")
        context.update_cursor(signals.model_dump_json())
        if why := _news(last, signals):
            return launch(why)
        # The cursor has moved past whatever a failed run was launched for.
        return retry(recent) or dg.SkipReason("No new final or review.")

    return dg.Definitions(jobs=[job], sensors=[goldgate_decisions_sensor])


def _news(last: Signals | None, now: Signals) -> str | None:
    if last is None:
        return "This is the sensor's first look."
    if now.finals.digest != last.finals.digest:
        return "A final was set, changed or cleared."
    return "A review was completed or reopened." if now.digest != last.digest else None


def _look(project: Project, last: Signals | None) -> Signals | None:
    project.lake.refresh()
    tables, policy = project.tables, project.policy
    project_id = tables.value("select id from raw_projects")
    queue_ids = tables.value("select list(id order by id) from live(raw_queues)")
    if not queue_ids:
        return None
    keys = sorted(final_keys(project.policy.rubric))
    settings = policy.ingest.model_copy(update=_IMPATIENT)
    # Outside the shared budget, so that these few requests do not wait behind a backfill.
    with closing(Api(project.api.connection, settings)) as api:
        deadline = Timer(_SECONDS_PER_LOOK, api.close)
        deadline.start()
        try:
            return read_signals(api, project_id, keys, queue_ids, last)
        finally:
            deadline.cancel()
