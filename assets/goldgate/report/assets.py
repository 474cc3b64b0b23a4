"""The steps that write the warehouse for analysts, and the report for evaluation leads."""

from goldgate.steps import Result, Run, step
from goldgate.warehouse import public_tables, publish


@step(after=[table.name for table in public_tables()])
def warehouse(run: Run) -> Result:
    """`warehouse.duckdb`, with every public table. Analysts may keep the old one open meanwhile."""
    path = publish(run.project.tables)
    return Result({"path": path, "size_mb": round(path.stat().st_size / 1e6, 1)})


@step(after=["warehouse"])
def report(run: Run) -> Result:
    """`report.html`: one file that opens offline, and starts with what needs attention."""
    from goldgate.report.page import write_report  # Altair is slow to import.

    return Result({"path": write_report(run.project)})
