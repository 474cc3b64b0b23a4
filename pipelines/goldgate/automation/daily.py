"""The daily job, which catches up with LangSmith and rebuilds everything that follows from it."""

from datetime import date
from typing import Any

import dagster as dg

from goldgate.ingest.ledger import first_due_day, today
from goldgate.orchestration.days import CATCH_UP, READ_AGAIN, range_tags
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.specs import ON_DEMAND
from goldgate.orchestration.ticks import launch
from goldgate.project import Project

JOB_NAME = "goldgate_daily"


def catch_up(project: Project) -> dict[str, Any]:
    """Run arguments that read whatever is due. Its partitions are the days to read in full."""
    return {"tags": range_tags(first_due_day(project), today()) | CATCH_UP}


def day_range(first: date, last: date) -> dict[str, Any]:
    """Run arguments that read those days in full."""
    return {"tags": range_tags(first, last) | READ_AGAIN}


def definitions(scope: Scope) -> dg.Definitions:
    [on_demand] = ON_DEMAND.items()
    job = scope.asset_job(
        JOB_NAME,
        dg.AssetSelection.key_prefixes(scope.prefix) - dg.AssetSelection.tag(*on_demand),
        "Reads LangSmith, rebuilds every table, and publishes what the gate lets through. "
        "Pick Latest, which is today, for a normal run. With earlier days it is a backfill, "
        "which reads them again and sends nobody work or alerts.",
    )
    schedule = scope.schedule(
        "goldgate_daily_schedule",
        job,
        scope.policy.daily_schedule,
        "Catches up on every day that is due, however long the daemon was down.",
        lambda project: launch("It is the scheduled time.", **catch_up(project)),
    )
    return dg.Definitions(jobs=[job], schedules=[schedule])
