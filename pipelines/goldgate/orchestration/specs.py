"""Describes each step and table to Dagster. An asset's group is the folder of its subject."""

from datetime import timedelta
from typing import Any

import dagster as dg

from goldgate.graph import is_built, is_internal, needs, steps, writers_of
from goldgate.orchestration.days import daily_partitions
from goldgate.orchestration.scope import Scope
from goldgate.tables.catalog import Table, catalog

ON_DEMAND = {"goldgate/on_demand": ""}
"""Tags an asset that the daily job leaves out."""

# One missed daily run warns, and two fail.
_DAILY = dg.FreshnessPolicy.time_window(timedelta(hours=50), warn_window=timedelta(hours=26))


def asset_spec(scope: Scope, name: str) -> dg.AssetSpec:
    step, table = steps().get(name), catalog().get(name)
    # An internal table is built, and reported, when something reads it and finds it stale.
    is_on_demand = step.on_demand if step else is_internal(name)
    is_daily = not is_on_demand and (step or is_built(name))
    return dg.AssetSpec(
        scope.key(name),
        deps=map(scope.key, sorted(needs(name))),
        description=(step and step.about) or catalog()[name].about,
        group_name=scope.qualified((step or catalog()[name]).subject),
        metadata=_documentation(table) if table else {},
        kinds={"deltalake" if table.kind == "raw" else "duckdb"} if table else None,
        tags=ON_DEMAND if is_on_demand else None,
        freshness_policy=_DAILY if is_daily else None,
        partitions_def=daily_partitions(scope.policy) if step and step.by_day else None,
    )


def check_specs(scope: Scope, name: str) -> list[dg.AssetCheckSpec]:
    """A table's key is checked as part of each build, and reported only then."""
    key = scope.key(name)
    if is_built(name):
        return [
            dg.AssetCheckSpec(each, asset=key, description=check.about, blocking=check.blocking)
            for each, check in catalog()[name].checks.items()
        ]
    checks = steps()[name].checks
    return [dg.AssetCheckSpec(each, asset=key, description=checks[each]) for each in checks]


def lake_specs(scope: Scope) -> list[dg.AssetSpec]:
    """Lake tables with no step of their own. They cannot be launched, but show every write."""
    lake = (table.name for table in catalog().values() if table.kind == "raw")
    return [asset_spec(scope, name) for name in lake if name not in steps()]


def _documentation(table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(name, c.type, c.about) for name, c in table.columns.items()]
    metadata: dict[str, Any] = {"dagster/column_schema": dg.TableSchema(columns)}
    if table.kind == "public":
        metadata["dagster/table_name"] = f"warehouse.main.{table.name}"
    if writers := writers_of(table.name):
        metadata["written_by"] = ", ".join(each.name for each in writers)
    return metadata
