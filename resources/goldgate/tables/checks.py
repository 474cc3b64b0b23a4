"""Runs a table's declared checks."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb
import numpy as np

from goldgate.errors import GoldgateError
from goldgate.tables.catalog import KEY_CHECK, Check, Table

_IDS_SHOWN, _CULPRITS_NAMED = 20, 5


def blame(culprits: Sequence[str], advice: str, count: int | None = None) -> str:
    """What a failed check says. `count` is how many there are, if not all are given."""
    named = culprits[:_CULPRITS_NAMED]
    n_more = (count or len(culprits)) - len(named)
    listed = ", ".join(named) + (f" and {n_more:,} more" if n_more else "")
    return f"Fails for {listed}. {advice.replace('{culprit}', shlex.quote(named[0]))}"


@dataclass(frozen=True)
class CheckResult:
    name: str
    check: Check
    failing_count: int = 0
    failing_ids: tuple[str, ...] = ()

    @property
    def failure(self) -> str | None:
        if not self.failing_count:
            return None
        return blame(self.failing_ids, self.check.advice, self.failing_count)


class ChecksFailed(GoldgateError):  # noqa: N818
    def __init__(self, table: Table, results: list[CheckResult]) -> None:
        first = next(result for result in results if result.failing_count)
        super().__init__(
            f"Table {table.name} failed its check {first.name} on {first.failing_count} rows, "
            f"so the last good one stays. {first.check.about} {first.failure}"
        )
        self.table = table
        self.results = results


def run_checks(
    database: duckdb.DuckDBPyConnection, table: Table, source: str, *, blocking: bool
) -> list[CheckResult]:
    results = []
    for name, check in table.all_checks.items():
        if check.blocking != blocking:
            continue
        if name == KEY_CHECK and _has_sound_keys(database, table, source):
            results.append(CheckResult(name, check))
            continue
        [(count, ids)] = database.execute(
            f"with this as not materialized (from {source}) "
            f"select count(*), min(coalesce(id::text, 'null'), {_IDS_SHOWN}) "
            f"from ({check.failing}\n) as failing(id)"
        ).fetchall()
        results.append(CheckResult(name, check, count, tuple(ids or ())))
    return results


def _has_sound_keys(database: duckdb.DuckDBPyConnection, table: Table, source: str) -> bool:
    """Sorting their hashes takes a third of the time of naming the faulty, and little memory."""
    key, has_null = table.key_sql
    query = f"select hash({key}) as hash, {has_null} as has_null from {source}"
    found = database.execute(query).fetchnumpy()
    hashes = np.sort(found["hash"])
    return not (np.any(found["has_null"]) or np.any(hashes[1:] == hashes[:-1]))
