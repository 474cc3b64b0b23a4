"""The judge's refresh: every week, and when its agreement with people drifts."""

import dagster as dg

from goldgate.judge.roster import has_judge
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.stages import switched_on
from goldgate.orchestration.ticks import launch, launch_once
from goldgate.project import Project

JOB_NAME = "goldgate_judge_refresh"

STEPS = (
    *("raw_judge_versions", "raw_judge_sets", "judge_sets", "judge_exports", "judge_dataset"),
    *("raw_judge_trials", "judge_history", "judge_guidelines", "judge_refusals", "warehouse"),
    "report",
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


def _if_there_is_a_judge(project: Project) -> dg.RunRequest | dg.SkipReason:
    if has_judge(project):
        return launch("It is the scheduled time.")
    return dg.SkipReason("There is no judge to refresh. Name its prompt in `judge.prompt`.")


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
        "Refreshes the judges, at the times in the policy's `judge.schedule`.",
        _if_there_is_a_judge,
    )

    @scope.sensor(job, seconds=600)
    def goldgate_judge_drift_sensor(
        context: dg.SensorEvaluationContext,
    ) -> dg.RunRequest | dg.SkipReason:
        """Refreshes once when a judge starts to drift. It builds no table and calls no API."""
        tables = scope.project(context).tables
        day = tables.value(_NEW_DRIFT.format(tables.last_built("judge_drift")))
        if not day:
            return dg.SkipReason("No judge has begun to drift in the last 14 days.")
        return launch_once(context, f"drift-{day}", f"A judge began to drift on {day}.")

    return dg.Definitions(jobs=[job], schedules=[schedule], sensors=[goldgate_judge_drift_sensor])
