"""Describes each step and table to Dagster. An asset's group is the folder of its subject."""

from datetime import timedelta
from typing import Any

import dagster as dg

from goldgate.graph import ancestors, is_built, is_internal, needs, steps, writers_of
from goldgate.orchestration.days import daily_partitions
from goldgate.orchestration.scope import Scope
from goldgate.steps import Phase
from goldgate.tables.catalog import Table, catalog

ON_DEMAND = {"goldgate/on_demand": ""}
"""Tags an asset that the daily job leaves out."""
SOURCE = "langsmith"

# One missed daily run warns, and two fail.
_DAILY = dg.FreshnessPolicy.time_window(timedelta(hours=50), warn_window=timedelta(hours=26))


def is_launchable(name: str) -> bool:
    """An internal table is not. It is built, and reported, when a reader finds it stale."""
    return name in steps() or (is_built(name) and not is_internal(name))


def asset_spec(scope: Scope, name: str) -> dg.AssetSpec:
    step, table = steps().get(name), catalog().get(name)
    is_daily = is_launchable(name) and not _is_on_demand(name)
    needed = needs(name) | _bridges(name) if is_launchable(name) else needs(name)
    # Dagster asks for confirmation of a launch that needs a launchable asset that has never run.
    optional = {each for each in needed if is_daily and _is_on_demand(each)}
    deps = sorted(needed - optional)
    if step and step.phase == Phase.READ and not step.is_local and scope.policy.langsmith:
        deps.append(SOURCE)
    metadata = _documentation(table) if table else {}
    if optional:
        metadata["also_follows"] = ", ".join(sorted(optional))
    return dg.AssetSpec(
        scope.key(name),
        deps=map(scope.key, deps),
        description=(step and step.about) or catalog()[name].about,
        group_name=scope.qualified((step or catalog()[name]).subject),
        metadata=metadata,
        kinds={"deltalake" if table.kind == "raw" else "duckdb"} if table else None,
        tags=ON_DEMAND if _is_on_demand(name) else None,
        freshness_policy=_DAILY if is_daily else None,
        partitions_def=daily_partitions(scope.policy) if step and step.by_day else None,
    )


def check_specs(scope: Scope, name: str) -> list[dg.AssetCheckSpec]:
    """A table's key is checked as part of each build, and reported only if that fails."""
    key = scope.key(name)
    if is_built(name):
        return [
            dg.AssetCheckSpec(each, asset=key, description=check.about, blocking=check.blocking)
            for each, check in catalog()[name].checks.items()
        ]
    checks = steps()[name].checks
    return [dg.AssetCheckSpec(each, asset=key, description=checks[each]) for each in checks]


def unlaunchable_specs(scope: Scope) -> list[dg.AssetSpec]:
    """LangSmith, and the tables that only others fill. Those show every write and build."""
    stored = (table.name for table in catalog().values() if table.kind != "view")
    specs = [asset_spec(scope, name) for name in stored if not is_launchable(name)]
    source = dg.AssetSpec(
        scope.key(SOURCE),
        description="The LangSmith workspace: its runs, feedback, queues, prompts and experiments.",
        group_name=scope.qualified("ingest"),
        metadata={"project": scope.policy.project},
    )
    return [*specs, source] if scope.policy.langsmith else specs


def _bridges(name: str) -> set[str]:
    """The fewest more dependencies that order a backfill, which sees only launchable assets."""
    behind = {each for each in ancestors(name) if is_launchable(each)}
    return behind.difference(*(ancestors(each) for each in behind if not _is_on_demand(each)))


def _is_on_demand(name: str) -> bool:
    return name in steps() and steps()[name].on_demand


def _documentation(table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(name, c.type, c.about) for name, c in table.columns.items()]
    metadata: dict[str, Any] = {"dagster/column_schema": dg.TableSchema(columns)}
    if table.kind == "public":
        metadata["dagster/table_name"] = f"warehouse.main.{table.name}"
    if writers := writers_of(table.name):
        metadata["written_by"] = ", ".join(each.name for each in writers)
    return metadata
