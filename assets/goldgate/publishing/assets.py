"""Publishes the public tables for analysts."""

import dagster as dg

from goldgate.graph import AT_HOME, ProjectResource, asset_options, explaining
from goldgate.warehouse import public_tables, publish


@dg.asset(
    **asset_options("warehouse", "publishing", (table.name for table in public_tables())),
    op_tags=AT_HOME,
)
@explaining
def warehouse(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """`warehouse.duckdb`, with every public table. Analysts may keep the old one open meanwhile."""
    path = publish(goldgate.tables)
    size = {"size_mb": round(path.stat().st_size / 1e6, 1)}
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path), **size})
