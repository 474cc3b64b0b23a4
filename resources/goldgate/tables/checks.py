"""Runs a table's declared checks."""

from dataclasses import dataclass

import duckdb

from goldgate.errors import GoldgateError
from goldgate.tables.catalog import Check, Table

_IDS_SHOWN = 20


@dataclass(frozen=True)
class CheckResult:
    name: str
    check: Check
    failing_count: int = 0
    failing_ids: tuple[str, ...] = ()


class ChecksFailed(GoldgateError):  # noqa: N818
    def __init__(self, table: Table, results: list[CheckResult]) -> None:
        first = next(result for result in results if result.failing_count)
        super().__init__(
            f"Table {table.name} failed its check {first.name} on {first.failing_count} rows "
            f"({', '.join(first.failing_ids[:3])}), so the last good one stays. {first.check.about}"
        )
        self.table = table
        self.results = results


def run_checks(
    database: duckdb.DuckDBPyConnection, table: Table, source: str, *, blocking: bool
) -> list[CheckResult]:
    results = []
    for name, check in table.all_checks.items():
        if check.blocking == blocking:
            [(count, ids)] = database.sql(
                f"with this as not materialized (from {source}) "
                f"select count(*), min(coalesce(id::text, 'null'), {_IDS_SHOWN}) "
                f"from ({check.failing}\n) as failing(id)"
            ).fetchall()
            results.append(CheckResult(name, check, count, tuple(ids or ())))
    return results
