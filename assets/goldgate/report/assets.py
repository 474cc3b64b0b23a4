"""The steps that send alerts, and write the warehouse and the report."""

from goldgate.queues.assets import SIGNALS
from goldgate.report.alerting import report_findings
from goldgate.report.page import write_report
from goldgate.steps import Result, Run, backfill, step
from goldgate.tables.warehouse import public_tables, write_warehouse

_FINDINGS = ("quality_changes", "queue_health", "queue_status", "judge_status", "audit_findings")


def _nobody_to_tell(run: Run) -> str | None:
    return None if run.project.policy.alerts.to else "The policy has no `alerts.to`."


@step(
    after=[*SIGNALS, *_FINDINGS, "review_outcomes"],
    writes=["raw_alerts"],
    skip_if=[_nobody_to_tell, backfill],
)
def alerts(run: Run) -> Result:
    """Messages about what has started or cleared since the last run."""
    return Result(vars(report_findings(run.project)))


@step(
    after=["dataset_audit", "audit_findings"],
    writes=["raw_alerts"],
    skip_if=[_nobody_to_tell],
    on_demand=True,
)
def audit_alert(run: Run) -> Result:
    """Messages about an audit's findings. Other alerts need the daily job's fresh runs."""
    return Result(vars(report_findings(run.project, ["audit_findings"])))


@step(after=[table.name for table in public_tables()])
def warehouse(run: Run) -> Result:
    """`warehouse.duckdb`, with every public table. Analysts may keep the old one open meanwhile."""
    path = write_warehouse(run.project.tables)
    return Result({"path": path, "size_mb": round(path.stat().st_size / 1e6, 1)})


@step(after=["warehouse"])
def report(run: Run) -> Result:
    """`report.html`, which says where quality is going and what to do, and `conversations.html`."""
    return Result({"path": write_report(run.project)})
