"""What Dagster shows of a table. Its event log keeps that for good, so it has no trace content."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from math import isfinite
from typing import Any

import dagster as dg

from goldgate.steps import Checked, Result, listing
from goldgate.tables.catalog import Table
from goldgate.tables.checks import CheckResult
from goldgate.tables.session import Tables

PREVIEW_ROWS = 10


def describe(tables: Tables, table: Table) -> Result:
    """The check of its key is left out, as only a build that passed it can be described."""
    checks = as_checked(each for each in tables.check(table.name) if each.name in table.checks)
    this = f"with this as (from {table.name})"
    n_rows = tables.value(f"select count(*) from {table.name}")
    metadata: dict[str, Any] = {"dagster/row_count": n_rows}
    if n_rows and table.preview:
        rows = tables.rows(f"{this} from ({table.preview}\n) limit {PREVIEW_ROWS + 1}")
        metadata |= listing("preview", rows, PREVIEW_ROWS, table.name)
    if table.metrics:
        numbers = f"{this} from ({table.metrics}\n) as m(name, number) where number is not null"
        metadata |= {name: _cell(number) for name, number in tables.query(numbers).fetchall()}
    return Result(metadata, checks)


def as_checked(results: Iterable[CheckResult]) -> dict[str, Checked]:
    return {
        each.name: Checked(
            passed=not each.failing_count,
            is_error=each.check.blocking,
            description=each.failure,
            metadata={"failing_rows": each.failing_count, "failing_ids": list(each.failing_ids)},
        )
        for each in results
    }


def displayed(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """A list of rows becomes a table. An empty list is left out."""
    return {
        name: _table(value) if isinstance(value, list) and isinstance(value[0], dict) else value
        for name, value in metadata.items()
        if value != []
    }


def _table(rows: Sequence[Mapping[str, Any]]) -> dg.TableMetadataValue:
    records = [dg.TableRecord({name: _cell(cell) for name, cell in row.items()}) for row in rows]
    return dg.MetadataValue.table(records, dg.TableSchema([*map(dg.TableColumn, rows[0])]))


def _cell(value: Any) -> str | float | None:
    match value:
        case None | int():
            return value
        case float() | Decimal() if isfinite(value):
            return round(float(value), 3) or float(f"{value:.1e}")  # A tiny p-value is not zero.
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
        case list():
            return ", ".join(map(str, value))
    return str(value)
