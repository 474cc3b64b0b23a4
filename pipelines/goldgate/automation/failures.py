"""Sensors that tell people when a job fails under the daemon, and when it succeeds again."""

import dagster as dg

from goldgate.graph import ProjectResource, explaining
from goldgate.policy import Policy
from goldgate.queues.alerting import report_run


def definitions(policy: Policy) -> dg.Definitions:
    statuses = (dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.SUCCESS)
    return dg.Definitions(sensors=[_sensor(status) for status in statuses if policy.alerts.to])


def _sensor(status: dg.DagsterRunStatus) -> dg.SensorDefinition:
    @dg.run_status_sensor(
        run_status=status,
        name=f"goldgate_alert_on_{status.value.lower()}",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    @explaining
    def report(context: dg.RunStatusSensorContext, goldgate: ProjectResource) -> None:
        """Sends `failed_run`, or clears it."""
        run = context.dagster_run
        if run.job_name.startswith("goldgate_"):
            has_failed = status == dg.DagsterRunStatus.FAILURE
            report_run(goldgate, run.job_name, run.run_id, run.tags, has_failed=has_failed)

    return report
