"""The weekly audit of the dataset."""

from typing import Any

import dagster as dg

from goldgate.graph import asset_key
from goldgate.jobs import asset_job
from goldgate.policy import Policy

JOB_NAME = "goldgate_audit"

_STEPS = ("dataset_audit", "audit_findings", "audit_alert", "exports", "warehouse")


def run_config(*, confirm_removals: bool) -> dict[str, Any]:
    step = asset_key("dataset_audit").to_python_identifier()
    return {"ops": {step: {"config": {"confirm_removals": confirm_removals}}}}


def definitions(policy: Policy) -> dg.Definitions:
    job = asset_job(
        JOB_NAME,
        dg.AssetSelection.assets(*map(asset_key, _STEPS)),
        "Compares every live example with freshly read feedback, and repairs what differs.",
    )
    schedule = dg.ScheduleDefinition(
        name="goldgate_audit_schedule",
        job=job,
        cron_schedule=policy.dataset.audit_schedule,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    return dg.Definitions(jobs=[job], schedules=[schedule])
