"""Records on their way to the lake, kept as JSON text until DuckDB parses them all at once."""

import time
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from math import ceil
from typing import Any

import duckdb
import orjson
import pyarrow as pa

from goldgate.jsontext import MAX_DEPTH, json_array
from goldgate.lake.parsing import parsing_sql
from goldgate.tables.catalog import Table

Record = Mapping[str, Any]

# DuckDB parses a chunk at a time. Each costs it a third of a millisecond, and several times its
# size in memory.
_CHUNK_BYTES = 2**19


class Batch:
    def __init__(self, table: Table, max_record_mb: float) -> None:
        self.records_read = 0
        self.bytes = 0
        self.rejections: list[Record] = []
        """A row of `raw_rejections` for each record that cannot be stored."""
        self._table = table
        self._max_record_bytes = max_record_mb * 1e6
        self._observed_at: list[int] = []
        self._chunks: list[pa.Array] = []
        self._loose: list[bytes] = []

    def add(self, page: Iterable[Record]) -> None:
        if records := list(page):
            self.records_read += len(records)
            self._keep(records, observed_at=time.time_ns() // 1000)

    def parse(self, database: duckdb.DuckDBPyConnection) -> None:
        """Moves the records into the table `batch`, where the rejected ones have a `problem`."""
        self._close_chunk()
        pieces = pa.table(
            {
                "records": pa.chunked_array(self._chunks),
                "piece": pa.arange(0, len(self._observed_at)),
                "observed_at": pa.array(self._observed_at, pa.timestamp("us", "UTC")),
            }
        )
        self._chunks.clear()
        database.register("pieces", pieces)
        database.execute(f"create or replace table batch as {parsing_sql(self._table, 'pieces')}")
        database.unregister("pieces")
        malformed = database.execute(
            "select position.piece, list((position.place, problem) order by position) "
            "from batch where problem is not null group by all order by all"
        )
        for piece, problems in malformed.fetchall():
            records = orjson.loads(pieces["records"][piece].as_py())
            for place, problem in problems:
                self.reject(records[place], problem)

    def _keep(self, records: Sequence[Record], observed_at: int) -> None:
        """As one piece, a JSON array, or else in parts, down to a record at fault."""
        problem, size = None, 0
        try:
            text = json_array(records)
        except orjson.JSONEncodeError as error:
            is_deep = "ecursion" in str(error)
            problem = f"nested over {MAX_DEPTH} levels" if is_deep else "not valid Unicode"
        else:
            if (size := len(text) - len("[]")) > self._max_record_bytes:
                problem = f"{size / 1e6:.1f} MB is over ingest.max_record_mb"
        if len(records) > 1 and (problem or size > _CHUNK_BYTES):
            step = ceil(len(records) / (2 + size // _CHUNK_BYTES))
            for at in range(0, len(records), step):
                self._keep(records[at : at + step], observed_at)
        elif problem:
            self.reject(records[0], problem)
        else:
            self._loose.append(text)
            self._observed_at.append(observed_at)
            if self.bytes // _CHUNK_BYTES < (self.bytes + size) // _CHUNK_BYTES:
                self._close_chunk()
            self.bytes += size

    def _close_chunk(self) -> None:
        # Arrow's own allocator would keep this memory from DuckDB and Delta, which need it next.
        texts = pa.array(self._loose, pa.large_string(), memory_pool=pa.system_memory_pool())
        self._chunks.append(texts)
        self._loose = []

    def reject(self, record: object, reason: str) -> None:
        def field(*path: str) -> str | None:
            value = record
            for name in path:
                value = value.get(name) if isinstance(value, Mapping) else None
            return value[:200] if isinstance(value, str) and value.isprintable() else None

        record_id = field("id") or sha256(ascii(record).encode()).hexdigest()[:16]
        self.rejections.append(
            {
                "id": f"{self._table.name}:{record_id}",
                "source": self._table.name,
                "record_id": record_id,
                "run_id": field("run_id") or field("trace_id"),
                "thread_id": field("feedback_thread_id"),
                "key": field("key"),
                "source_type": field("feedback_source", "type"),
                "run_type": field("run_type"),
                "reason": reason,
            }
        )
