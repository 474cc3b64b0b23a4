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
_ALARM_IS_NEWS_FOR_DAYS = 14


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
        """Refreshes once for each day with a drift alarm. It builds no table and calls no API."""
        day = goldgate.tables.value(
            f"select max(day) from {goldgate.tables.last_built('judge_drift')} "
            f"where is_alarm and day >= current_date - {_ALARM_IS_NEWS_FOR_DAYS}"
        )
        return dg.RunRequest(f"drift-{day}") if day else dg.SkipReason("No recent drift alarm.")

    return dg.Definitions(jobs=[job], schedules=[schedule], sensors=[goldgate_judge_drift_sensor])
