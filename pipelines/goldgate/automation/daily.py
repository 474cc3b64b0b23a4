"""The daily job, which catches up with LangSmith and rebuilds everything that follows from it."""

from datetime import date
from typing import Any

import dagster as dg

from goldgate.graph import ON_DEMAND, ProjectResource, asset_key, explaining
from goldgate.ingest.assets import DaysConfig
from goldgate.ingest.ledger import first_due_day, today
from goldgate.jobs import GOLDGATE_ASSETS, asset_job
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.queues.backfills import CATCH_UP

JOB_NAME = "goldgate_daily"


def catch_up(project: Project) -> dict[str, Any]:
    """Run arguments for every day that is still due, through today."""
    only_due = DaysConfig(only_due=True)
    steps = (asset_key(name).to_python_identifier() for name in ("raw_runs", "raw_feedback"))
    config = dg.RunConfig(ops=dict.fromkeys(steps, only_due))
    tags = day_range(first_due_day(project), today())["tags"] | CATCH_UP
    return {"tags": tags, "run_config": config.to_config_dict()}


def day_range(first: date, last: date) -> dict[str, Any]:
    """Run arguments that read those days in full."""
    tag = "dagster/asset_partition_range"
    return {"tags": {f"{tag}_start": first.isoformat(), f"{tag}_end": last.isoformat()}}


def definitions(policy: Policy) -> dg.Definitions:
    [on_demand] = ON_DEMAND.items()
    job = asset_job(
        JOB_NAME,
        GOLDGATE_ASSETS - dg.AssetSelection.tag(*on_demand),
        "Reads LangSmith, rebuilds every table, and publishes what the gate lets through.",
    )

    @dg.schedule(
        job=job,
        cron_schedule=policy.daily_schedule,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    @explaining
    def goldgate_daily_schedule(goldgate: ProjectResource) -> dg.RunRequest:
        """Catches up on every day that is due, however long the daemon was down."""
        return dg.RunRequest(**catch_up(goldgate))

    return dg.Definitions(jobs=[job], schedules=[goldgate_daily_schedule])
