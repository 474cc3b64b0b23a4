"""Records on their way to the lake, kept as JSON text until DuckDB parses them all at once."""

import time
from collections.abc import Callable, Mapping, Sequence
from math import ceil
from typing import Any

import duckdb
import orjson
import pyarrow as pa

from goldgate.lake.parsing import parsing_sql
from goldgate.nesting import MAX_DEPTH, json_array
from goldgate.tables.catalog import Table

Record = Mapping[str, Any]

# DuckDB parses a chunk at a time. Each costs it a third of a millisecond, and several times its
# size in memory.
_CHUNK_BYTES = 2**19
_PIECES = pa.schema(
    {"records": pa.large_string(), "piece": pa.int32(), "observed_at": pa.timestamp("us", "UTC")}
)


class Batch:
    """A record that cannot be stored is passed to `reject`, with the reason."""

    def __init__(self, max_record_mb: float, reject: Callable[[Record, str], None]) -> None:
        self.bytes = 0
        self._max_record_bytes = max_record_mb * 1e6
        self._reject = reject
        self._count = 0
        self._chunks: list[pa.RecordBatch] = []
        self._loose: list[tuple[bytes, int, int]] = []
        self._chunked_bytes = 0

    def add(self, records: Sequence[Record], observed_at: int | None = None) -> None:
        """Keeps them as one piece, a JSON array, or else in parts, down to a record at fault."""
        observed_at = observed_at or time.time_ns() // 1000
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
                self.add(records[at : at + step], observed_at)
        elif problem:
            self._reject(records[0], problem)
        else:
            self._loose.append((text, self._count, observed_at))
            self._count += 1
            self.bytes += size
            if self.bytes - self._chunked_bytes > _CHUNK_BYTES:
                self._close_chunk()

    def parse(self, database: duckdb.DuckDBPyConnection, table: Table) -> None:
        """Creates the table `batch`, in which the rejected records have a `problem`."""
        self._close_chunk()
        pieces = pa.Table.from_batches(self._chunks)
        self._chunks.clear()
        database.register("pieces", pieces)
        database.execute(f"create or replace table batch as {parsing_sql(table, 'pieces')}")
        database.unregister("pieces")
        malformed = database.execute(
            "select position.piece, list((position.place, problem) order by position) "
            "from batch where problem is not null group by all order by all"
        )
        for piece, problems in malformed.fetchall():
            records = orjson.loads(pieces["records"][piece].as_py())
            for place, problem in problems:
                self._reject(records[place], problem)

    def _close_chunk(self) -> None:
        if self._loose:
            self._chunks.append(pa.record_batch(list(zip(*self._loose, strict=True)), _PIECES))
        self._loose, self._chunked_bytes = [], self.bytes
