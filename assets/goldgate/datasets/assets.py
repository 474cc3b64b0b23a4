"""The assets that take approved examples out of the lake."""

import dagster as dg

from goldgate.datasets.exports import write_exports
from goldgate.graph import ProjectResource, asset_options


@dg.asset(**asset_options("exports", "datasets", ["examples"]))
def exports(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """The approved examples, tagged by split, as Parquet and JSON Lines."""
    folder = write_exports(goldgate)
    rows = goldgate.tables.value("select count(*) from examples")
    return dg.MaterializeResult(
        metadata={"dagster/row_count": rows, "path": dg.MetadataValue.path(folder)}
    )
