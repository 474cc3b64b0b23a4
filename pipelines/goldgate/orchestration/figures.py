"""What Dagster shows of a built table. Its event log keeps that for good, so it has no text."""

from collections.abc import Iterable
from typing import Any

import dagster as dg

from goldgate.steps import Checked, Result
from goldgate.tables.catalog import Table
from goldgate.tables.checks import CheckResult
from goldgate.tables.session import Tables

_WORDY_TYPES = ("text", "json", "struct", "map")
_STATE_COLUMNS = {"key", "role", "state", "hold_reason", "verdict", "status", "kind", "split"}


def describe(tables: Tables, table: Table) -> Result:
    checks = as_checked(tables.check(table.name))
    metadata: dict[str, Any] = {
        "dagster/row_count": tables.value(f"select count(*) from {table.name}")
    }
    if table.kind == "public":
        metadata["preview"] = _preview(tables, table)
    if table.metrics:
        numbers = f"with this as (from {table.name}) from ({table.metrics}\n) as m(name, number)"
        metadata |= tables.query(f"{numbers} where number is not null").fetchall()
    return Result(metadata, checks)


def as_checked(results: Iterable[CheckResult]) -> dict[str, Checked]:
    return {
        each.name: Checked(
            passed=not each.failing_count,
            is_error=each.check.blocking,
            description=each.check.about if each.failing_count else None,
            metadata={"failing_rows": each.failing_count, "failing_ids": list(each.failing_ids)},
        )
        for each in results
    }


def _preview(tables: Tables, table: Table) -> dg.TableMetadataValue:
    """Figures, keys and states only."""
    shown = [
        f'"{name}"::text as "{name}"'
        for name, column in table.columns.items()
        if name in table.key or name in _STATE_COLUMNS or not column.type.startswith(_WORDY_TYPES)
    ]
    rows = tables.rows(f"select {', '.join(shown[:10])} from {table.name} limit 5")
    schema = None if rows else dg.TableSchema([dg.TableColumn(name) for name in table.key])
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema)
