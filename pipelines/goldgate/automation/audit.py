"""The weekly audit of the dataset."""

import dagster as dg

from goldgate.orchestration.scope import Scope

JOB_NAME = "goldgate_audit"

_STEPS = ("dataset_audit", "audit_findings", "audit_alert", "exports", "warehouse", "report")


def definitions(scope: Scope) -> dg.Definitions:
    job = scope.asset_job(
        JOB_NAME,
        scope.assets(_STEPS),
        "Compares every live example with freshly read feedback, and repairs what differs.",
    )
    schedule = scope.schedule(
        "goldgate_audit_schedule",
        job,
        scope.policy.dataset.audit_schedule,
        "Audits the dataset, at the times in the policy's `dataset.audit_schedule`.",
    )
    return dg.Definitions(jobs=[job], schedules=[schedule])
