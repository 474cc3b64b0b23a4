"""Daily upkeep, so that a year of small runs neither slows Goldgate nor fills the disk."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from goldgate.automation import daily, decisions, report
from goldgate.datasets import publication
from goldgate.orchestration.history import prune_runs
from goldgate.orchestration.scope import Scope, explaining
from goldgate.project import Project
from goldgate.tables.catalog import catalog

JOB_NAME = "goldgate_maintenance"

_SENSOR_RUNS_KEPT = timedelta(days=7)
_OTHER_RUNS_KEPT = timedelta(days=400)  # Dagster's record of which days were read goes with them.
_DUE_AFTER = timedelta(hours=22)  # Under a day, as a daily cron job starts at much the same time.


def compact_lake(project: Project) -> dict[str, int]:
    lake, n_merged = project.lake, 0
    for table in catalog().values():
        if table.kind == "raw":
            # `forget` holds this lock too, so no merge can carry a forgotten row into a new file.
            with project.exclusive(publication.LOCK):
                lake.refresh()
                lake.vacuum(table.name)
                n_merged += lake.compact(table.name)
    return {"files_merged": n_merged, "builds_dropped": lake.storage.builds.prune()}


def prune_own_runs(scope: Scope, instance: dg.DagsterInstance, now: datetime) -> int:
    """The limit on age is the same for every policy, so each may prune the others' runs."""
    by_sensor = {scope.own(each.JOB_NAME): _SENSOR_RUNS_KEPT for each in (decisions, report)}
    return prune_runs(instance, lambda job: now - by_sensor.get(job, _OTHER_RUNS_KEPT))


def is_due(scope: Scope, instance: dg.DagsterInstance, now: datetime) -> bool:
    """Whether a day has passed since the first daily run, with no upkeep in it."""
    since = now - _DUE_AFTER
    old_runs = dg.RunsFilter(job_name=scope.own(daily.JOB_NAME), updated_before=since)
    upkeep = dg.RunsFilter(job_name=scope.own(JOB_NAME), updated_after=since)
    return bool(instance.get_run_records(old_runs, 1)) and not instance.get_run_records(upkeep, 1)


def definitions(scope: Scope) -> dg.Definitions:
    @dg.op(name=scope.own("goldgate_compact_lake"), required_resource_keys={scope.prefix})
    @explaining
    def compact(context: dg.OpExecutionContext) -> None:
        """Merges small files. Those replaced go at the next upkeep, when no job can need them."""
        context.add_output_metadata(compact_lake(scope.project(context)))

    @dg.op(name=scope.own("goldgate_prune_runs"))
    @explaining
    def prune(context: dg.OpExecutionContext) -> None:
        """Deletes old runs from Dagster's history. Other projects' runs are left alone."""
        n_deleted = prune_own_runs(scope, context.instance, datetime.now(UTC))
        context.add_output_metadata({"runs_deleted": n_deleted})

    about = "Compacts and vacuums the lake, and drops stale builds and old runs."
    job = scope.op_job(JOB_NAME, about, compact, prune)
    schedule = scope.schedule(
        "goldgate_maintenance_schedule", job, "30 3 * * *", "Does the upkeep every night."
    )
    return dg.Definitions(jobs=[job], schedules=[schedule])
