"""Makes Dagster assets of table declarations, and gives every asset the same conventions."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from inspect import isgeneratorfunction
from typing import Any, TypedDict, TypeVar, cast

import dagster as dg

from goldgate.failures import explained
from goldgate.lake.loading import Counts
from goldgate.project import Project
from goldgate.tables.catalog import Table, catalog, inputs_of
from goldgate.tables.checks import CheckResult, ChecksFailed
from goldgate.tables.session import Tables

ProjectResource = dg.ResourceParam[Project]
"""The annotation of an asset's `goldgate` parameter."""

ON_DEMAND = {"goldgate/on_demand": ""}
"""Tags an asset that the daily job leaves out."""

AT_HOME = {"dagster-celery/queue": "goldgate_home"}
"""The `op_tags` of an asset with files in `data_dir`, which only one of several workers keeps."""

# An asset's group is its subject, except where that would make the groups depend on each other in
# a circle, and the graph would no longer read from left to right.
_REGROUPED = {
    "ingest": ("queue_setup", "decisions", "rubric", "raw_judge_versions", "judge_prompt_versions"),
    "reviews": ("raw_item_finals", "raw_lead_finals", "cases", "judge_scores"),
    "calibration": ("routing",),
    "publishing": ("payload_expiry", "attention"),
}
_GROUPS = {name: group for group, names in _REGROUPED.items() for name in names}
_WORDY_TYPES = ("text", "json", "struct", "map")
_STATE_COLUMNS = {"key", "role", "state", "hold_reason", "verdict", "status", "kind", "split"}

Body = TypeVar("Body", bound=Callable[..., Any])


def explaining(body: Body) -> Body:
    """For every asset, sensor and schedule: Dagster's event log keeps their errors for good."""

    def generate(*arguments: Any, **named: Any) -> Iterator[Any]:
        with explained(dg.Failure):
            yield from body(*arguments, **named)

    if isgeneratorfunction(body):
        return cast(Body, wraps(body)(generate))
    return explained(dg.Failure)(body)


def asset_key(name: str) -> dg.AssetKey:
    """Prefixed, as names like `runs` would clash in a Dagster project that Goldgate is added to."""
    return dg.AssetKey(["goldgate", name])


def assets_behind(names: Iterable[str]) -> set[str]:
    """The assets that produce those tables. A name that is no table is taken as an asset's."""
    found: set[str] = set()
    for name in names:
        table = catalog().get(name)
        if table and table.kind == "view":
            found |= assets_behind(inputs_of(table))
        elif table and table.written_by is not None:
            found.update(table.written_by)
        else:
            found.add(name)
    return found


class AssetOptions(TypedDict):
    key: dg.AssetKey
    group_name: str
    deps: list[dg.AssetKey]
    description: str | None
    metadata: dict[str, Any]
    kinds: set[str] | None


def asset_options(
    name: str, group: str, after: Iterable[str], *, description: str | None = None
) -> AssetOptions:
    """Arguments for `dg.asset`. `after` names assets; a table of the same name adds its docs."""
    table = catalog().get(name)
    return {
        "key": asset_key(name),
        "group_name": _GROUPS.get(name, group),
        "deps": [asset_key(upstream) for upstream in sorted(after)],
        "description": description or (table.about if table else None),
        "metadata": _documentation(table) if table else {},
        "kinds": {"deltalake" if table.kind == "raw" else "duckdb"} if table else None,
    }


def lake_asset(
    name: str,
    group: str,
    read: Callable[[Project], Counts],
    *after: str,
    table: str | None = None,
    description: str | None = None,
) -> dg.AssetsDefinition:
    """An asset that runs `read`, which appends to `table`, or else to its namesake."""

    @dg.asset(**asset_options(name, group, after, description=description))
    @explaining
    def read_into_lake(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
        counts = read(goldgate)
        rows = goldgate.tables.value(f"select count(observed_at) from {table or name}")
        return dg.MaterializeResult(metadata={"dagster/row_count": rows, **counts.metadata()})

    return read_into_lake


def table_assets() -> list[dg.AssetsDefinition]:
    return [_table_asset(t) for t in catalog().values() if t.kind in ("internal", "public")]


def _table_asset(table: Table) -> dg.AssetsDefinition:
    key = asset_key(table.name)
    checks = [
        dg.AssetCheckSpec(name, asset=key, description=check.about, blocking=check.blocking)
        for name, check in table.all_checks.items()
    ]
    options = asset_options(table.name, table.subject, assets_behind(inputs_of(table)))

    @dg.asset(**options, check_specs=checks)
    @explaining
    def build(
        goldgate: ProjectResource,
    ) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        tables = goldgate.tables
        try:
            results = tables.check(table.name)
        except ChecksFailed as failure:
            if failure.table is table:
                yield from map(_check_result, failure.results)
            raise
        metadata = {"dagster/row_count": tables.value(f"select count(*) from {table.name}")}
        if table.kind == "public":
            metadata["preview"] = _preview(tables, table)
        if table.metrics:
            numbers = (
                f"with this as (from {table.name}) from ({table.metrics}\n) as m(name, number)"
            )
            metadata |= tables.query(f"{numbers} where number is not null").fetchall()
        yield dg.MaterializeResult(
            metadata=metadata, check_results=list(map(_check_result, results))
        )

    return build


def _preview(tables: Tables, table: Table) -> dg.TableMetadataValue:
    """Figures, keys and states only. Dagster's event log keeps what it is given for good."""
    shown = [
        f'"{name}"::text as "{name}"'
        for name, column in table.columns.items()
        if name in table.key or name in _STATE_COLUMNS or not column.type.startswith(_WORDY_TYPES)
    ]
    rows = tables.rows(f"select {', '.join(shown[:10])} from {table.name} limit 5")
    schema = None if rows else dg.TableSchema([dg.TableColumn(name) for name in table.key])
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema)


def _check_result(result: CheckResult) -> dg.AssetCheckResult:
    severity = dg.AssetCheckSeverity
    return dg.AssetCheckResult(
        check_name=result.name,
        passed=not result.failing_count,
        severity=severity.ERROR if result.check.blocking else severity.WARN,
        description=result.check.about if result.failing_count else None,
        metadata={"failing_rows": result.failing_count, "failing_ids": list(result.failing_ids)},
    )


def _documentation(table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(name, c.type, c.about) for name, c in table.columns.items()]
    published = {"dagster/table_name": f"warehouse.main.{table.name}"}
    return {"dagster/column_schema": dg.TableSchema(columns)} | (
        published if table.kind == "public" else {}
    )
