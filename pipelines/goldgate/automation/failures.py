"""Sensors that tell people when a job fails under the daemon, and when it succeeds again."""

import dagster as dg

from goldgate.automation import audit, daily, decisions, judge, maintenance, regression, report
from goldgate.orchestration.days import is_backfill
from goldgate.orchestration.scope import Scope, explaining
from goldgate.report.alerting import report_run

_WATCHED = [
    each.JOB_NAME for each in (audit, daily, decisions, judge, maintenance, regression, report)
]
_ABOUT = {
    dg.DagsterRunStatus.FAILURE: "Tells `alerts.to` that a job has failed, once until it recovers.",
    dg.DagsterRunStatus.SUCCESS: "Tells `alerts.to` that a job which had failed has succeeded.",
}


def definitions(scope: Scope) -> dg.Definitions:
    return dg.Definitions(
        sensors=[_sensor(scope, status) for status in _ABOUT if scope.policy.alerts.to]
    )


def _sensor(scope: Scope, status: dg.DagsterRunStatus) -> dg.SensorDefinition:
    @explaining
    def tell(context: dg.RunStatusSensorContext, **_: object) -> dg.SkipReason:
        """Dagster passes the resource by name too, when a sensor is called directly."""
        run = context.dagster_run
        if run.job_name not in map(scope.own, _WATCHED) or is_backfill(context.instance, run):
            return dg.SkipReason(f"Run {run.run_id:.8} is a backfill, or not one of these jobs.")
        has_failed = status == dg.DagsterRunStatus.FAILURE
        report_run(scope.project(context), run.job_name, run.run_id, has_failed=has_failed)
        return dg.SkipReason(f"Saw run {run.run_id:.8} of {run.job_name}, and sent any alert due.")

    return dg.RunStatusSensorDefinition(
        name=scope.own(f"goldgate_alert_on_{status.value.lower()}"),
        run_status=status,
        run_status_sensor_fn=tell,
        description=_ABOUT[status],
        default_status=dg.DefaultSensorStatus.RUNNING,
        required_resource_keys={scope.prefix},
    )
