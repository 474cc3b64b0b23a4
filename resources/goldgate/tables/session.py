"""Builds tables on demand, as `make` builds files.

Whoever reads a table gets it current and checked: it is rebuilt first if the lake, the policy,
the code or the date has changed since its last build.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cache, cached_property
from hashlib import sha256
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import duckdb
import orjson
import pandas as pd
import pyarrow as pa

from goldgate.lake.delta import Lake
from goldgate.policy import Policy
from goldgate.redaction import Redactor
from goldgate.tables.catalog import Table, catalog, code_digest, inputs_of, tables_named_in
from goldgate.tables.checks import CheckResult, ChecksFailed, run_checks
from goldgate.tables.database import bind_policy, connect, json_lines
from goldgate.tables.limits import within_limits
from goldgate.tables.sql import from_json, literal, read_parquet

Row = dict[str, Any]
Query = str | Path
"""SQL, or a file of it. Tables are named bare, and values bound as `$name`."""
Compute = Callable[[pa.Table, "Tables"], pd.DataFrame | Iterable[Mapping[str, Any]]]

_ROWS_PER_INSERT = 2_000
# DuckDB gives each row group to one thread, and most tables would fit in one of the usual size.
_FORMAT = "format parquet, parquet_version v2, row_group_size 40960"


class Tables:
    """For one thread."""

    def __init__(self, policy: Policy, lake: Lake, redactor: Redactor) -> None:
        self.policy = policy
        self.lake = lake
        self.redactor = redactor
        self.store = lake.storage.builds
        self.database = connect(policy, lake.scratch(), redactor)
        self._exposed: dict[str, str] = {}

    def close(self) -> None:
        self.database.close()

    def query(self, query: Query, /, **values: Any) -> duckdb.DuckDBPyConnection:
        """Runs the query. Fetch from the result before running another."""
        with within_limits(self.policy, "A query"):
            return self.database.execute(self._prepared(query), values)

    def rows(self, query: Query, /, **values: Any) -> list[Row]:
        """The result as dicts, with JSON columns parsed."""
        return list(_as_dicts(self.query(query, **values)))

    def arrow(self, query: Query, /, **values: Any) -> pa.Table:
        with within_limits(self.policy, "A query"):
            return self.database.sql(self._prepared(query), params=values).to_arrow_table()

    def stream(self, query: Query, /, **values: Any) -> Iterator[Row]:
        """As `rows`, in bounded memory. Other queries may run meanwhile."""
        sql = self._prepared(query)
        with self.database.cursor() as cursor:
            yield from _as_dicts(bind_policy(cursor, self.policy).execute(sql, values))

    def value(self, query: Query, /, **values: Any) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.query(query, **values).fetchall()), None)

    def ensure(self, name: str) -> None:
        """Makes `name` queryable and current. If a check fails, the last good build stays."""
        table, version = catalog()[name], self.version(name)
        if self._exposed.get(name) == version:
            return
        if table.kind == "raw":
            source = self.lake.select_sql(table)
        elif table.kind == "view":
            self._ensure_inputs(table)
            source = table.sql
        else:
            path = self.store.path(name, self._recipe, version)
            if not self.store.claim(path):
                self._ensure_inputs(table)
                with within_limits(self.policy, f"Building {name}"):
                    self._build(table, path)
            source = f"from {read_parquet([path])}"
        self.database.execute(f"create or replace view {name} as {source}")
        self._exposed[name] = version

    def discard_builds(self) -> None:
        """Deletes every stored build, with whatever it holds that the lake no longer does."""
        self.store.discard()
        self._exposed.clear()

    def check(self, name: str) -> list[CheckResult]:
        """Builds the table and reports all its checks. A stored build passed the blocking ones."""
        self.ensure(name)
        table = catalog()[name]
        for check in table.checks.values():
            if not check.blocking:
                self._prepared(check.failing)
        passed = [
            CheckResult(key, check) for key, check in table.all_checks.items() if check.blocking
        ]
        return passed + run_checks(self.database, table, name, blocking=False)

    def last_built(self, name: str) -> str:
        """SQL for a table as it was last built, however stale, or for an empty one."""
        path = self.store.newest(name)
        return read_parquet([path]) if path else f"({catalog()[name].empty_sql})"

    def version(self, name: str) -> str:
        """Changes whenever the table's content may have."""
        lake_versions = [self.lake.version(raw) for raw in lake_tables_behind(name)]
        return _digest(datetime.now(UTC).date(), *lake_versions)

    def _ensure_inputs(self, table: Table) -> None:
        for upstream in inputs_of(table):
            self.ensure(upstream)

    def _prepared(self, query: Query) -> str:
        sql = query.read_text("utf-8") if isinstance(query, Path) else query
        for name in tables_named_in(sql):
            self.ensure(name)
        return sql

    @cached_property
    def _recipe(self) -> str:
        return _digest(code_digest(), self.policy.digest, self.redactor.fingerprint)

    def _build(self, table: Table, path: Path) -> None:
        source = self._computed(table) if table.compute else f"({table.sql}\n)"
        typed = ", ".join(f'"{name}"::{c.type} as "{name}"' for name, c in table.columns.items())
        draft = self.store.draft(table.name)
        try:
            self.database.execute(
                f"copy (select {typed} from {source}) to {literal(draft)} ({_FORMAT})"
            )
            results = run_checks(self.database, table, read_parquet([draft]), blocking=True)
            if any(result.failing_count for result in results):
                raise ChecksFailed(table, results)
            self.store.accept(draft, path)
        finally:
            draft.unlink(missing_ok=True)
            self.database.execute(f"drop table if exists computed_{table.name}")

    def _computed(self, table: Table) -> str:
        database, target = self.database, f"computed_{table.name}"
        database.execute(f"create or replace table {target} as {table.empty_sql}")
        work = database.sql(table.sql).to_arrow_table()
        if table.reuse_by and (previous := self.store.newest(table.name, self._recipe)):
            same = f"using ({', '.join(table.reuse_by)})"
            database.execute(
                f"insert into {target} from {read_parquet([previous])} semi join work {same}"
            )
            work = database.sql(f"from work anti join {target} {same}").to_arrow_table()
        compute: Compute = resolve_name(str(table.compute))
        result = compute(work, self)
        if isinstance(result, pd.DataFrame):
            if not result.empty:
                database.append(target, result[list(table.columns)], by_name=True)
            return target
        parsed = from_json("line", {name: column.type for name, column in table.columns.items()})
        lines = (orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY) for row in result)
        while batch := list(islice(lines, _ROWS_PER_INSERT)):
            rows = database.from_arrow(pa.table({"line": json_lines(batch)}))
            rows.select(f"unnest({parsed})").insert_into(target)
        return target


@cache
def lake_tables_behind(name: str) -> tuple[str, ...]:
    table = catalog()[name]
    if table.kind == "raw":
        return (name,)
    return tuple(sorted({raw for each in inputs_of(table) for raw in lake_tables_behind(each)}))


def _as_dicts(result: duckdb.DuckDBPyConnection) -> Iterator[Row]:
    names = [column[0] for column in result.description]
    json_names = [column[0] for column in result.description if str(column[1]) == "JSON"]
    while batch := result.fetchmany(256):
        for values in batch:
            row = dict(zip(names, values, strict=True))
            yield row | {name: orjson.loads(row[name] or "null") for name in json_names}


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
