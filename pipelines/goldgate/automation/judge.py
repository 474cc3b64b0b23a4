"""The judge's refresh: every week, and when its agreement with people drifts."""

import dagster as dg

from goldgate.graph import ProjectResource, asset_key, explaining
from goldgate.jobs import asset_job
from goldgate.judge.assets import SetsConfig
from goldgate.policy import Policy

JOB_NAME = "goldgate_judge_refresh"

_STEPS = (
    *("raw_judge_versions", "raw_judge_sets", "judge_sets", "judge_exports", "judge_dataset"),
    *("raw_judge_trials", "judge_history", "warehouse"),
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


def definitions(policy: Policy) -> dg.Definitions:
    choosing = asset_key("raw_judge_sets").to_python_identifier()
    job = asset_job(
        JOB_NAME,
        dg.AssetSelection.assets(*map(asset_key, _STEPS)),
        "Chooses the judge's sets again, commits a candidate, and tries it against production.",
        config=dg.RunConfig(ops={choosing: SetsConfig(choose_again=True)}),
    )
    schedule = dg.ScheduleDefinition(
        name="goldgate_judge_schedule",
        job=job,
        cron_schedule=policy.judge.schedule,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )

    @dg.sensor(job=job, minimum_interval_seconds=600, default_status=dg.DefaultSensorStatus.RUNNING)
    @explaining
    def goldgate_judge_drift_sensor(goldgate: ProjectResource) -> dg.RunRequest | dg.SkipReason:
        """Refreshes once when a judge starts to drift. It builds no table and calls no API."""
        day = goldgate.tables.value(_NEW_DRIFT.format(goldgate.tables.last_built("judge_drift")))
        return dg.RunRequest(f"drift-{day}") if day else dg.SkipReason("No recent drift alarm.")

    return dg.Definitions(jobs=[job], schedules=[schedule], sensors=[goldgate_judge_drift_sensor])
