"""Brings the warehouse and the report up to date after the decisions job.

It is a job of its own so that the next final need not wait for every table to be built.
"""

from datetime import timedelta

import dagster as dg

from goldgate.automation import decisions
from goldgate.orchestration.history import FINISHED
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.ticks import launch, recent_runs, retry, seconds_since

JOB_NAME = "goldgate_report"

_SECONDS_OF_REST = 120  # While reviews keep arriving, one run covers several.
_BEHIND_OTHER_RUNS = {"dagster/priority": "-1"}


def definitions(scope: Scope) -> dg.Definitions:
    job = scope.asset_job(
        JOB_NAME,
        scope.assets(["warehouse", "report"]),
        "Writes the warehouse and the report from what has already been read.",
        limit=timedelta(hours=1),
    )

    @scope.sensor(job, seconds=30)
    def goldgate_report_sensor(
        context: dg.SensorEvaluationContext,
    ) -> dg.RunRequest | dg.SkipReason:
        """Rewrites the warehouse and the report once new finals and reviews have been read."""
        recent = recent_runs(context.instance, job.name)
        if recent and not recent[0].dagster_run.is_finished:
            return dg.SkipReason("The last run is still going.")
        since_last = dg.RunsFilter(
            job_name=scope.own(decisions.JOB_NAME),
            statuses=FINISHED,
            updated_after=recent[0].create_timestamp if recent else None,
        )
        if not (news := context.instance.get_run_ids(since_last, limit=1)):
            return retry(recent) or dg.SkipReason(
                "No final or review has been read since the last."
            )
        if recent and (rest := _SECONDS_OF_REST - seconds_since(recent[0])) > 0:
            return dg.SkipReason(f"New decisions follow in {rest:.0f} seconds, with any others.")
        return launch(f"Run {news[0][:8]} read new decisions.", _BEHIND_OTHER_RUNS)

    return dg.Definitions(jobs=[job], sensors=[goldgate_report_sensor])
