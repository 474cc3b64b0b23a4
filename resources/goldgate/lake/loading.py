"""Appends API records to the lake: in batches, only what is new, and bad records set aside."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import asdict, astuple, dataclass
from datetime import UTC, datetime
from hashlib import sha256
from types import TracebackType
from typing import Any, Self
from uuid import uuid4

import pyarrow as pa

from goldgate.lake.batch import Batch
from goldgate.lake.forgotten import FORGOTTEN, is_forgotten_sql
from goldgate.lake.parsing import record_columns
from goldgate.tables.catalog import catalog
from goldgate.tables.session import Tables

_BATCH_BYTES = 32 * 2**20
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

    def __init__(self, tables: Tables, name: str) -> None:
        self.counts = Counts()
        self.seen = f"seen_{uuid4().hex}"
        """A DuckDB table of the ids added so far. It lasts as long as the `with` block."""
        self._tables = tables
        self._table = catalog()[name]
        self._batch = self._new_batch()
        self._rejections: list[dict[str, str | None]] = []

    def __enter__(self) -> Self:
        self._tables.database.execute(f"create table {self.seen} (id text)")
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if kind is None:
            self.flush()
            self._tables.database.execute(f"drop table {self.seen}")

    def add(self, records: Iterable[Mapping[str, Any]]) -> None:
        """One page. Its records are stored in one transaction."""
        if page := list(records):
            self.counts.read += len(page)
            self._batch.add(page)
        if self._batch.bytes > _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._batch.bytes:
            self._store_batch()
        if self._rejections and self._table.name != _REJECTIONS:
            store(self._tables, _REJECTIONS, self._rejections)
        self._batch, self._rejections = self._new_batch(), []

    def _new_batch(self) -> Batch:
        return Batch(self._tables.policy.ingest.max_record_mb, self._reject)

    def _store_batch(self) -> None:
        database = self._tables.database
        self._batch.parse(database, self._table)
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
        columns = [f'"{name}"' for name in record_columns(self._table)]
        differs = " or ".join(f"new.{c}::text is distinct from old.{c}::text" for c in columns)
        nearby, span = "", {}
        if column := self._table.time:
            [span] = self._tables.rows(
                f"select min({column}) as low, max({column}) as high from batch"
            )
            nearby = f"where {column} between $low and $high"
        return self._tables.arrow(
            f"""
            with old as (
                select * from {self._table.name} semi join batch using (id) {nearby}
                qualify row_number() over (partition by id order by observed_at desc) = 1
            )
            select {", ".join(f"new.{c}" for c in columns)}, new.observed_at, false as is_deleted
            from batch as new left join old using (id)
            where new.position in (select max(position) from batch group by id)
                and (old.id is null or old.is_deleted or {differs})
            """,
            **span,
        )

    def _reject(self, record: object, reason: str) -> None:
        def field(*path: str) -> str | None:
            value = record
            for name in path:
                value = value.get(name) if isinstance(value, Mapping) else None
            return value[:200] if isinstance(value, str) and value.isprintable() else None

        record_id = field("id") or sha256(ascii(record).encode()).hexdigest()[:16]
        self.counts.rejected += 1
        self._rejections.append(
            {
                "id": f"{self._table.name}:{record_id}",
                "source": self._table.name,
                "record_id": record_id,
                "run_id": field("run_id") or field("trace_id"),
                "thread_id": field("feedback_thread_id"),
                "key": field("key"),
                "source_type": field("feedback_source", "type"),
                "reason": reason,
            }
        )


def load(tables: Tables, name: str, pages: Iterable[Iterable[Mapping[str, Any]]]) -> Counts:
    with Load(tables, name) as loading:
        for page in pages:
            loading.add(page)
    return loading.counts


def store(tables: Tables, name: str, records: Iterable[Mapping[str, Any]]) -> Counts:
    return load(tables, name, [records])


def store_snapshot(tables: Tables, name: str, records: Iterable[Mapping[str, Any]]) -> Counts:
    """`records` is a whole collection, so whatever it lacks has been deleted."""
    with Load(tables, name) as loading:
        loading.add(records)
        loading.flush()
        gone = tables.value(
            f"select list(id) from live({name}) anti join {loading.seen} using (id)"
        )
        tombstone(tables, name, gone or [])
    return loading.counts + Counts(deleted=len(gone or []))


def tombstone(tables: Tables, name: str, ids: list[str]) -> None:
    if ids:
        last_versions = tables.arrow(
            f"select * replace ($now as observed_at, true as is_deleted) from live({name}) "
            "where id in (select unnest($ids))",
            ids=ids,
            now=datetime.now(UTC),
        )
        tables.lake.append(name, last_versions)
