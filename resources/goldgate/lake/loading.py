"""Appends API records to the lake: in batches, only what is new, and bad records set aside."""

import operator
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType
from typing import Self
from uuid import uuid4

import pyarrow as pa

from goldgate.lake.batch import Batch, Record
from goldgate.lake.forgotten import FORGOTTEN, is_forgotten_sql
from goldgate.tables.catalog import LAKE_COLUMNS, catalog
from goldgate.tables.session import Tables
from goldgate.tables.sql import typed_columns
from goldgate.tables.streaming import PORTION_BYTES, release_memory

# Storing a batch takes several times its size in memory, and most of all for short records.
_BATCH_BYTES = 16 * 2**20
_BATCH_RECORDS = 20_000
_REJECTIONS = "raw_rejections"


@dataclass
class Counts:
    """Records read from LangSmith, and what became of them. The rest were already stored."""

    read: int = 0
    stored: int = 0
    deleted: int = 0
    rejected: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(operator.add, astuple(self), astuple(other)))

    def metadata(self) -> dict[str, int]:
        return {f"records_{outcome}": count for outcome, count in asdict(self).items()}


class Load:
    """Inside `with`, `add` pages of records. Batches already stored survive a failure."""

    def __init__(self, tables: Tables, name: str, *, tracks_ids: bool = True) -> None:
        self.counts = Counts()
        self.seen = f"seen_{uuid4().hex}"
        """A DuckDB table of the ids added so far, if tracked. It ends with the `with` block."""
        self._tracks_ids = tracks_ids
        self._tables = tables
        self._table = catalog()[name]
        self._batch = self._new_batch()

    def __enter__(self) -> Self:
        self._tables.database.execute(f"create table {self.seen} (id text)")
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if kind is None:
            self.flush()
            self._tables.database.execute(f"drop table {self.seen}")

    def add(self, records: Iterable[Record]) -> None:
        """One page. Its records are stored in one transaction."""
        self.add_pages([records])

    def add_pages(self, pages: Iterable[Iterable[Record]]) -> None:
        """Reads on while a full batch is stored, so later pages must not come from the tables."""
        storing: Future[None] | None = None
        with ThreadPoolExecutor(1) as writer:
            for page in pages:
                batch = self._batch
                batch.add(page)
                is_full = batch.bytes > _BATCH_BYTES or batch.records_read >= _BATCH_RECORDS
                if storing and (is_full or storing.done()):
                    storing.result()
                if is_full:
                    storing = writer.submit(self._store, batch)
                    self._batch = self._new_batch()
        if storing:
            storing.result()

    def set_aside(self, record: Record, reason: str) -> None:
        self._batch.reject(record, reason)

    def flush(self) -> None:
        batch, self._batch = self._batch, self._new_batch()
        self._store(batch)

    def _new_batch(self) -> Batch:
        return Batch(self._table, self._tables.policy.ingest.max_record_mb)

    def _store(self, batch: Batch) -> None:
        if batch.bytes:
            self._store_records(batch)
        if batch.bytes > PORTION_BYTES:
            release_memory()
        if batch.rejections and self._table.name != _REJECTIONS:
            store(self._tables, _REJECTIONS, batch.rejections)
        self.counts += Counts(read=batch.records_read, rejected=len(batch.rejections))

    def _store_records(self, batch: Batch) -> None:
        database = self._tables.database
        batch.parse(database)
        if self._tracks_ids:
            database.execute(f"insert into {self.seen} select id from batch")
        database.execute("delete from batch where problem is not null")
        if self._table.name != FORGOTTEN and self._tables.lake.version_now(FORGOTTEN):
            self._tables.query(f"delete from batch where {is_forgotten_sql(self._table)}")

        changed = self._changed_rows()
        self._tables.lake.append(self._table.name, changed)
        self.counts.stored += changed.num_rows
        mended = self._tables.value(
            f"select list(id) from live({_REJECTIONS}) "
            "where source = $source and record_id in (select id from batch)",
            source=self._table.name,
        )
        database.execute("drop table batch")
        tombstone(self._tables, _REJECTIONS, mended or [])

    def _changed_rows(self) -> pa.Table:
        table = self._table
        columns = [f'"{name}"' for name in table.columns if name not in LAKE_COLUMNS]
        differs = " or ".join(f"new.{c}::text is distinct from old.{c}::text" for c in columns)
        # A record's earlier versions share these values, so most files need not be opened.
        fixed = [name for name in (table.time, table.partition and table.partition.column) if name]
        nearby = "".join(f" and {name} between $low_{name} and $high_{name}" for name in fixed)
        bounds = "".join(f", min({n}) as low_{n}, max({n}) as high_{n}" for n in fixed)
        [span] = self._tables.rows(f"select {bounds[1:]} from batch") if fixed else [{}]
        if table.time:
            # A backfill's batches all span the same days. The times alone tell when any version of
            # these records was first stored, and files from before that need no closer look.
            span["since"] = self._tables.value(
                f"select min(observed_at) from (from {table.name} where true {nearby}) "
                f"semi join batch using ({table.time})",
                **span,
            )
            nearby += " and observed_at >= $since"
        return self._tables.arrow(
            f"""
            with old as (
                select * from {table.name} semi join batch using (id) where true {nearby}
                qualify row_number() over (partition by id order by observed_at desc) = 1
            )
            select {", ".join(f"new.{c}" for c in columns)}, new.observed_at, false as is_deleted
            from batch as new left join old using (id)
            where new.position in (select max(position) from batch group by id)
                and (old.id is null or old.is_deleted or {differs})
            """,
            **span,
        )


def load(tables: Tables, name: str, pages: Iterable[Iterable[Record]]) -> Counts:
    with Load(tables, name, tracks_ids=False) as loading:
        loading.add_pages(pages)
    return loading.counts


def store(tables: Tables, name: str, records: Iterable[Record]) -> Counts:
    return load(tables, name, [records])


def store_snapshot(tables: Tables, name: str, records: Iterable[Record]) -> Counts:
    """`records` is a whole collection, so whatever it lacks has been deleted."""
    with Load(tables, name) as loading:
        loading.add(records)
        loading.flush()
        gone = tables.value(
            f"select list(id) from live({name}) anti join {loading.seen} using (id)"
        )
        tombstone(tables, name, gone or [])
    return loading.counts + Counts(deleted=len(gone or []))


def store_table(tables: Tables, name: str, given: pa.Table, query: Path) -> Counts:
    """As `store_snapshot`, for a collection that is already typed.

    `query` full-joins `given` to the live rows, so that the lake is read once. It gives the table's
    columns, with a null id where `given` has no such row, and the live row as the struct `stored`.
    """
    table = catalog()[name]
    types = {n: column.type for n, column in table.columns.items() if n not in LAKE_COLUMNS}
    all_gone = f"select * replace (null as id), stored from live({name}) as stored"
    is_gone = f"id is null or ({is_forgotten_sql(table)}) is true"
    kept = ", ".join(f'if(is_gone, stored."{n}", "{n}") as "{n}"' for n in types)
    differs = " or ".join(f'"{n}" is distinct from stored."{n}"' for n in types)
    tables.database.register("given", given)
    try:
        changes = tables.arrow(
            f"""
            with paired as (
                select {typed_columns(types)}, stored
                from ({query.read_text("utf-8") if given.num_rows else all_gone})
            )
            select {kept}, $now as observed_at, is_gone as is_deleted
            from (select *, {is_gone} as is_gone from paired)
            where if(is_gone, stored.id is not null, {differs})
            """,
            now=datetime.now(UTC),
        )
    finally:
        tables.database.unregister("given")
    tables.lake.append(name, changes)
    n_deleted = int(changes["is_deleted"].to_numpy().sum())
    return Counts(read=given.num_rows, stored=changes.num_rows - n_deleted, deleted=n_deleted)


def tombstone(tables: Tables, name: str, ids: list[str]) -> None:
    if ids:
        last_versions = tables.arrow(
            f"select * replace ($now as observed_at, true as is_deleted) from live({name}) "
            "where id in (select unnest($ids))",
            ids=ids,
            now=datetime.now(UTC),
        )
        tables.lake.append(name, last_versions)
