"""Copies built tables, with their docs, into a DuckDB file of their own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from goldgate.tables.catalog import Table
from goldgate.tables.database import connect_frugally
from goldgate.tables.interrupts import interruptible
from goldgate.tables.session import Tables
from goldgate.tables.sql import literal
from goldgate.tables.streaming import ROW_GROUP_ROWS, is_bulky, row_groups

_OLDEST_READER = "v1.4.0"


def write_database(tables: Tables, public: Sequence[Table], path: Path) -> None:
    builds = {table.name: tables.files(table.name)[0] for table in public}
    bulky = {name: build for name, build in builds.items() if is_bulky(build)}
    # To keep a large table's order, DuckDB may hold it in memory and write it twice.
    statements = ["set preserve_insertion_order = false"]
    for table in public:
        target, rows = f"edition.{table.name}", "limit 0" if table.name in bulky else ""
        statements.append(f"create table {target} as from {table.name} {rows}")
        statements.append(f"comment on table {target} is {literal(table.about.strip())}")
        statements += [
            f'comment on column {target}."{name}" is {literal(column.about)}'
            for name, column in table.columns.items()
        ]
    with _attached(tables.database, path), interruptible(tables.database.cursor()) as cursor:
        cursor.execute(";".join(["begin", *statements, "commit", "checkpoint edition"]))
    if bulky:
        with connect_frugally(tables.lake.scratch()) as database, _attached(database, path):
            _fill(database, bulky)


def _fill(database: duckdb.DuckDBPyConnection, builds: dict[str, Path]) -> None:
    """DuckDB holds a whole row group to write it. A checkpoint ends one, if none are merged."""
    database.execute("set max_vacuum_tasks = 0")
    for name, build in builds.items():
        for rows in row_groups(build):
            database.register("portion", rows)
            database.execute(f"insert into edition.{name} from portion; checkpoint edition")


@contextmanager
def _attached(database: duckdb.DuckDBPyConnection, path: Path) -> Iterator[None]:
    # Nobody sees the file until it is whole, so it needs no write-ahead log.
    options = f"storage_version '{_OLDEST_READER}', recovery_mode 'no_wal_writes'"
    options += f", row_group_size {ROW_GROUP_ROWS}"  # As the builds', so that none is regrouped.
    database.execute(f"attach {literal(path)} as edition ({options})")
    try:
        # Trying FSST on columns of ids takes a fifth of the time, for a file no smaller.
        database.execute("set disabled_compression_methods = 'fsst'")
        yield
    finally:
        database.execute("reset preserve_insertion_order; detach edition")
