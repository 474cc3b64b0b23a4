"""Writes the report for evaluation leads."""

import dagster as dg

from goldgate.graph import AT_HOME, ProjectResource, asset_options, explaining


@dg.asset(**asset_options("report", "publishing", ["warehouse"]), op_tags=AT_HOME)
@explaining
def report(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """`report.html`: one file that opens offline, and starts with what needs attention."""
    from goldgate.report.page import write_report  # Altair is slow to import.

    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(write_report(goldgate))})
