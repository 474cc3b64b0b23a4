"""Sensors that tell people when a job fails under the daemon, and when it succeeds again."""

import dagster as dg

from goldgate.automation import audit, daily, decisions, judge, maintenance, regression
from goldgate.orchestration.days import marks_backfill
from goldgate.orchestration.scope import Scope, explaining
from goldgate.report.alerting import report_run

_WATCHED = [each.JOB_NAME for each in (audit, daily, decisions, judge, maintenance, regression)]


def definitions(scope: Scope) -> dg.Definitions:
    statuses = (dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.SUCCESS)
    return dg.Definitions(
        sensors=[_sensor(scope, status) for status in statuses if scope.policy.alerts.to]
    )


def _sensor(scope: Scope, status: dg.DagsterRunStatus) -> dg.SensorDefinition:
    @explaining
    def report(context: dg.RunStatusSensorContext, **_: object) -> None:
        """Dagster passes the resource by name too, when a sensor is called directly."""
        run = context.dagster_run
        if run.job_name in map(scope.own, _WATCHED) and not marks_backfill(run.tags):
            has_failed = status == dg.DagsterRunStatus.FAILURE
            report_run(scope.project(context), run.job_name, run.run_id, has_failed=has_failed)

    return dg.RunStatusSensorDefinition(
        name=scope.own(f"goldgate_alert_on_{status.value.lower()}"),
        run_status=status,
        run_status_sensor_fn=report,
        description="Sends `failed_run`, or clears it.",
        default_status=dg.DefaultSensorStatus.RUNNING,
        required_resource_keys={scope.prefix},
    )
