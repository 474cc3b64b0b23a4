"""The judge's refresh: every week, and when its agreement with people drifts."""

import dagster as dg

from goldgate.judge.roster import has_judge
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.stages import switched_on

JOB_NAME = "goldgate_judge_refresh"

STEPS = (
    *("raw_judge_versions", "raw_judge_sets", "judge_sets", "judge_exports", "judge_dataset"),
    *("raw_judge_trials", "judge_history", "judge_guidelines", "judge_refusals", "warehouse"),
)
# A drift that lasts alarms again and again. A trial each time would use up the held-out set's error
# rate within days, and then no candidate could win.
_NEW_DRIFT = """
    select max(day) from (
        from {}
        qualify is_alarm
            and not lag(is_drifting, 1, false) over (partition by key, judge_version order by day)
    )
    where day >= current_date - 14
"""


def definitions(scope: Scope) -> dg.Definitions:
    job = scope.asset_job(
        JOB_NAME,
        scope.assets(STEPS),
        "Chooses the judge's sets again, commits a candidate, and tries it against production.",
        config=switched_on(scope, "choose_again"),
    )
    schedule = scope.schedule(
        "goldgate_judge_schedule",
        job,
        scope.policy.judge.schedule,
        should_execute=lambda context: has_judge(scope.project(context)),
        required_resource_keys={scope.prefix},
    )

    @scope.sensor(job, seconds=600)
    def goldgate_judge_drift_sensor(
        context: dg.SensorEvaluationContext,
    ) -> dg.RunRequest | dg.SkipReason:
        """Refreshes once when a judge starts to drift. It builds no table and calls no API."""
        tables = scope.project(context).tables
        day = tables.value(_NEW_DRIFT.format(tables.last_built("judge_drift")))
        return dg.RunRequest(f"drift-{day}") if day else dg.SkipReason("No recent drift alarm.")

    return dg.Definitions(jobs=[job], schedules=[schedule], sensors=[goldgate_judge_drift_sensor])
