"""Builds tables on demand, as `make` builds files.

Whoever reads a table gets it current and checked: it is rebuilt first if its fingerprint has
changed since its last build.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path
from pkgutil import resolve_name
from threading import Lock
from typing import Any, cast

import duckdb
import pyarrow as pa

from goldgate.errors.explaining import explained
from goldgate.jsontext import loads
from goldgate.policy import Policy
from goldgate.redaction import Redactor
from goldgate.tables.catalog import Table, catalog, needs_of, tables_named_in
from goldgate.tables.checks import CheckResult, ChecksFailed, run_checks
from goldgate.tables.checksums import is_sealed, seal
from goldgate.tables.computing import Computed, write_computed
from goldgate.tables.confinement import DeclaredSettings, require_declared
from goldgate.tables.crew import Crew
from goldgate.tables.database import bind_policy, connect
from goldgate.tables.fingerprints import Fingerprints, lineage
from goldgate.tables.interrupts import interruptible
from goldgate.tables.limits import within_limits
from goldgate.tables.references import References, references
from goldgate.tables.source import Source
from goldgate.tables.sql import literal, read_parquet, typed_columns
from goldgate.tables.streaming import ROW_GROUP_ROWS, Spool, scan

Row = dict[str, Any]
Query = str | Path
"""SQL, or a file of it. Tables are named bare, and values bound as `$name`."""
Compute = Callable[[pa.Table, "Tables"], Computed]

_FORMAT = f"format parquet, parquet_version v2, row_group_size {ROW_GROUP_ROWS}"


class Tables:
    """For one thread. Those that `building` starts each have a copy, with a cursor of its own."""

    def __init__(self, policy: Policy, lake: Source, redactor: Redactor) -> None:
        self.policy = self._whole_policy = policy
        self.lake = lake
        self._redactor = redactor
        self.store = lake.storage.builds
        # The project's first name, so that renaming it draws no other sample.
        seed = lake.storage.set_once("draw_seed", policy.project)
        self.database = connect(policy, lake.scratch(), redactor, seed)
        self.on_build: Callable[[Table], None] | None = None
        """Called, in this thread, when a table that it asked for has been built."""
        self._fingerprints = Fingerprints(policy, redactor, lake.version)
        self._exposed: dict[str, str] = {}
        self._builds: dict[str, Path] = {}
        self._computing: Table | None = None
        self._unannounced: dict[str, Table] = {}
        self._exposing = defaultdict[str, Lock](Lock)
        self._crew = Crew([])

    @property
    def redactor(self) -> Redactor:
        if self._computing:
            require_declared(self._computing, References(settings={"redaction"}))
        return self._redactor

    def close(self) -> None:
        self.stop_building()
        self.database.close()

    def query(self, query: Query, /, **values: Any) -> duckdb.DuckDBPyConnection:
        """Runs the query. Fetch from the result before running another."""
        with within_limits(self._whole_policy, "A query"):
            return self.database.execute(self._prepared(query), values)

    def rows(self, query: Query, /, **values: Any) -> list[Row]:
        """The result as dicts, with JSON columns parsed."""
        return list(_as_dicts(self.query(query, **values)))

    def arrow(self, query: Query, /, **values: Any) -> pa.Table:
        with within_limits(self._whole_policy, "A query"):
            return self.database.sql(self._prepared(query), params=values).to_arrow_table()

    def stream(self, query: Query, /, **values: Any) -> Iterator[Row]:
        """As `rows`, in bounded memory. Other queries may run meanwhile."""
        sql = self._prepared(query)
        with interruptible(self.database.cursor()) as cursor:
            yield from _as_dicts(bind_policy(cursor, self._whole_policy).execute(sql, values))

    def scan(
        self, name: str, columns: Sequence[str], key: str, wanted: Iterable[str]
    ) -> Iterator[Row]:
        """Those rows of a stored table, in bounded memory whatever they hold. JSON stays text."""
        for batch in scan(self.files(name), columns, key, wanted):
            # A lake's older files lack its newer columns.
            yield from (dict.fromkeys(columns) | row for row in batch.to_pylist())

    def spool(self, name: str, columns: Sequence[str], key: str, wanted: Iterable[str]) -> Spool:
        """As `scan`, for rows that are needed in another order."""
        return Spool(self.lake.scratch().parent, self.scan(name, columns, key, wanted), key)

    def files(self, name: str) -> list[Path]:
        self.ensure(name)
        if catalog()[name].kind == "raw":
            return self.lake.files(name)
        return [self._builds[name]]

    def value(self, query: Query, /, **values: Any) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.query(query, **values).fetchall()), None)

    def ensure(self, name: str) -> None:
        """Makes `name` queryable and current. If a check fails, the last good build stays."""
        if self._computing:
            # Its inputs were made current before it began, and must stay as they were then.
            require_declared(self._computing, References(tables={name}))
            return
        try:
            self._crew.lead(self._make_current, lineage(name))
            self._make_current(name)
        finally:
            for each in [*self._unannounced]:
                # What was built ahead waits for its turn, so that events come in the graph's order.
                if self.on_build and each in lineage(name) and each in self._unannounced:
                    self.on_build(self._unannounced.pop(each))

    @contextmanager
    def building(self, names: Iterable[str]) -> Iterator[None]:
        """Other threads build those tables until the block ends. It must not write the lake."""
        stale, seen = list[str](), set[str]()
        # This parses source files, which some Python 3.11 releases cannot do beside another thread.
        for name in names:
            with suppress(Exception), explained():  # It is raised to whoever needs that table.
                stale += self._stale([name], seen)
        crew = self._crew = Crew(stale)
        try:
            for _ in range(crew.n_threads):
                builder = copy(self)
                builder.database = bind_policy(self.database.cursor(), self._whole_policy)
                crew.hire(builder._make_current, builder.database.interrupt)
            yield
        except BaseException:
            crew.stop(at_once=True)
            raise
        crew.stop()

    def stop_building(self) -> None:
        """For a `building` block in a generator that was dropped, as Dagster drops a failed op."""
        self._crew.stop(at_once=True)

    @contextmanager
    def unchanged(self, name: str, *, by: str) -> Iterator[None]:
        """Carries a build over a write to the lake table `by` that only notes what it holds."""
        [build], others = self.files(name), self._fingerprints.content(name, but_for=by)
        yield
        path = self._path(name)
        if path != build and self._fingerprints.content(name, but_for=by) == others:
            os.link(build, draft := self.store.draft(name))
            try:
                self.store.accept(draft, path)
            finally:
                draft.unlink(missing_ok=True)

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
        return self._fingerprints.content(name)

    def _path(self, name: str) -> Path:
        return self.store.path(name, self._fingerprints.recipe(name), self.version(name))

    def _stale(self, names: Iterable[str], seen: set[str]) -> Iterator[str]:
        """What `ensure` would build, in its order."""
        for name in names:
            table = catalog()[name]
            if name in seen or table.kind == "raw":
                continue
            seen.add(name)
            if table.kind == "view" or not self.store.claim(self._path(name)):
                yield from self._stale(sorted(needs_of(table).tables), seen)
                if table.kind != "view":
                    yield name

    def _make_current(self, name: str) -> None:
        table, version = catalog()[name], self.version(name)
        with self._exposing[name]:
            if self._exposed.get(name) == version:
                return
            if table.kind == "raw":
                source = self.lake.select_sql(table)
            elif table.kind == "view":
                self._ensure_inputs(table)
                source = table.sql
            else:
                path = self.store.path(name, self._fingerprints.recipe(name), version)
                if not (self.store.claim(path) and _kept_if_intact(path)):
                    self._ensure_inputs(table)
                    with within_limits(self._whole_policy, f"Building {name}"):
                        self._build(table, path)
                    if self.on_build:
                        self._unannounced[name] = table
                self._builds[name] = path
                source = f"from {read_parquet([path])}"
            self.database.execute(f"create or replace view {name} as {source}")
            self._exposed[name] = version

    def _ensure_inputs(self, table: Table) -> None:
        for upstream in sorted(needs_of(table).tables):
            self._make_current(upstream)

    def _prepared(self, query: Query) -> str:
        sql = query.read_text("utf-8") if isinstance(query, Path) else query
        if self._computing:
            require_declared(self._computing, references(sql))
        for name in tables_named_in(sql):
            self.ensure(name)
        return sql

    def _confined_to(self, table: Table) -> "Tables":
        """What the table's `compute` is given: only the tables and settings that it declares."""
        confined = copy(self)
        confined._computing = table
        confined.policy = cast(Policy, DeclaredSettings(table, self.policy))
        return confined

    def _build(self, table: Table, path: Path) -> None:
        draft = self.store.draft(table.name)
        try:
            self._write(table, draft)
            results = run_checks(self.database, table, read_parquet([draft]), blocking=True)
            if any(result.failing_count for result in results):
                raise ChecksFailed(table, results)
            seal(draft)
            self.store.accept(draft, path)
        finally:
            draft.unlink(missing_ok=True)

    def _write(self, table: Table, draft: Path) -> None:
        if table.compute:
            compute: Compute = resolve_name(table.compute)
            recipe, given = self._fingerprints.recipe(table.name), self._confined_to(table)
            previous = self.store.newest(table.name, recipe) if table.reuse_by else None
            previous = previous and _kept_if_intact(previous)
            write_computed(self.database, table, lambda rows: compute(rows, given), previous, draft)
        else:
            typed = typed_columns({name: column.type for name, column in table.columns.items()})
            self.database.execute(
                f"copy (select {typed} from ({table.sql}\n)) to {literal(draft)} ({_FORMAT})"
            )


def _kept_if_intact(build: Path) -> Path | None:
    """An altered build is deleted, and so made again."""
    with suppress(FileNotFoundError):
        if is_sealed(build):
            return build
        build.unlink()
    return None


def _as_dicts(result: duckdb.DuckDBPyConnection) -> Iterator[Row]:
    names = [column[0] for column in result.description]
    json_names = [column[0] for column in result.description if str(column[1]) == "JSON"]
    while batch := result.fetchmany(256):
        for values in batch:
            row = dict(zip(names, values, strict=True))
            yield row | {name: loads(row[name] or "null") for name in json_names}
