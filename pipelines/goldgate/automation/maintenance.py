"""Daily upkeep, so that a year of small runs neither slows Goldgate nor fills the disk."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg

from goldgate.automation import decisions
from goldgate.datasets import publication
from goldgate.graph import ProjectResource, explaining
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.catalog import catalog

JOB_NAME = "goldgate_maintenance"

_SENSOR_RUNS_KEPT = timedelta(days=7)
_OTHER_RUNS_KEPT = timedelta(days=400)  # Dagster's record of which days were read goes with them.
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


@dg.op
@explaining
def goldgate_compact_lake(context: dg.OpExecutionContext, goldgate: ProjectResource) -> None:
    """Merges small files. Those replaced go at the next upkeep, when no job can be reading them."""
    context.add_output_metadata(compact_lake(goldgate))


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


@dg.op
@explaining
def goldgate_prune_runs(context: dg.OpExecutionContext) -> None:
    """Deletes Goldgate's old runs from Dagster's history. Other projects' runs are left alone."""
    context.add_output_metadata({"runs_deleted": prune_runs(context.instance, datetime.now(UTC))})


def prune_runs(instance: dg.DagsterInstance, now: datetime) -> int:
    old = [
        record.dagster_run
        for job_name, kept in ((decisions.JOB_NAME, _SENSOR_RUNS_KEPT), (None, _OTHER_RUNS_KEPT))
        for record in instance.get_run_records(
            dg.RunsFilter(job_name=job_name, statuses=_FINISHED, updated_before=now - kept)
        )
    ]
    run_ids = {run.run_id for run in old if run.job_name.startswith("goldgate_")}
    for run_id in run_ids:
        instance.delete_run(run_id)
        instance.compute_log_manager.delete_logs(prefix=[run_id])
        # The SQLite event log has a file for each run, which Dagster empties and leaves behind.
        for shard in Path(instance.root_directory, "history", "runs").glob(f"{run_id}.db*"):
            shard.unlink(missing_ok=True)
    return len(run_ids)


def definitions(policy: Policy) -> dg.Definitions:
    @dg.job(name=JOB_NAME, executor_def=dg.in_process_executor)
    def job() -> None:
        """Compacts and vacuums the lake, and drops stale builds and old runs."""
        goldgate_compact_lake()
        goldgate_prune_runs()

    schedule = dg.ScheduleDefinition(
        name="goldgate_maintenance_schedule",
        job=job,
        cron_schedule="30 3 * * *",
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    return dg.Definitions(jobs=[job], schedules=[schedule])
