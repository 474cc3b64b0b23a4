"""The sensor that carries a lead's decision, or a finished review, to the dataset."""

import time
from contextlib import closing
from threading import Timer

import dagster as dg

from goldgate.api.client import Api
from goldgate.datasets.signals import Signals, read_signals
from goldgate.errors import GoldgateError
from goldgate.graph import ProjectResource, asset_key, explaining
from goldgate.ingest.feedback import final_keys
from goldgate.jobs import asset_job
from goldgate.policy import Policy
from goldgate.project import Project

JOB_NAME = "goldgate_decisions"

_STEPS = ("decisions", "golden_dataset", "exports", "adjudication")
_SECONDS_BETWEEN_TICKS = 30
_SECONDS_BEFORE_RETRY = 60
# Dagster ends a tick at 60 seconds, and the next tick is the retry.
_SECONDS_PER_LOOK = 35
_IMPATIENT = {"timeout_seconds": 15, "retry_seconds": 0}


def definitions(policy: Policy) -> dg.Definitions:
    job = asset_job(
        JOB_NAME,
        dg.AssetSelection.assets(*map(asset_key, _STEPS)),
        "Reads new finals and completed reviews, and updates the dataset and the export files.",
    )

    @dg.sensor(
        job=job,
        minimum_interval_seconds=_SECONDS_BETWEEN_TICKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    @explaining
    def goldgate_decisions_sensor(
        context: dg.SensorEvaluationContext, goldgate: ProjectResource
    ) -> dg.SensorResult:
        """Watches for new, changed and cleared finals, and for completed reviews."""
        latest = next(
            iter(context.instance.get_run_records(dg.RunsFilter(job_name=JOB_NAME), 1)), None
        )
        if latest and not latest.dagster_run.is_finished:
            return dg.SensorResult(skip_reason="The last run is still going.")
        last = Signals.model_validate_json(context.cursor) if context.cursor else None
        try:
            signals = _look(goldgate, last)
        except GoldgateError as error:
            return dg.SensorResult(skip_reason=str(error))

        cursor = signals.model_dump_json()
        if last is None or signals.digest != last.digest or _is_due_a_retry(latest):
            return dg.SensorResult([dg.RunRequest()], cursor=cursor)
        return dg.SensorResult(skip_reason="No new final or completed review.", cursor=cursor)

    return dg.Definitions(jobs=[job], sensors=[goldgate_decisions_sensor])


def _is_due_a_retry(run: dg.RunRecord | None) -> bool:
    """The cursor has moved past whatever a failed run was launched for."""
    if run is None or run.dagster_run.is_success:
        return False
    return time.time() - run.update_timestamp.timestamp() >= _SECONDS_BEFORE_RETRY


def _look(project: Project, last: Signals | None) -> Signals:
    project.lake.refresh()
    tables, policy = project.tables, project.policy
    project_id = tables.value("select id from raw_projects")
    queue_ids = tables.value("select list(id order by id) from live(raw_queues)")
    if not queue_ids:
        raise GoldgateError("No queue has been read yet. The daily job does that.")
    keys = final_keys(project)
    settings = policy.ingest.model_copy(update=_IMPATIENT)
    # Outside data_dir's budget, so that these few requests do not wait behind a backfill.
    with closing(Api(project.api.connection, settings)) as api:
        deadline = Timer(_SECONDS_PER_LOOK, api.close)
        deadline.start()
        try:
            return read_signals(api, project_id, keys, queue_ids, last)
        finally:
            deadline.cancel()
