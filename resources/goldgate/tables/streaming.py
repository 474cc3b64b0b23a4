"""Moves rows that hold trace content in portions of a few megabytes.

DuckDB works on 2,048 rows at a time, which is over a gigabyte if each holds a photo. So such
columns are never joined or sorted in SQL: they are scanned, or looked up by key, from here.
"""

import gc
import os
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self, TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

PORTION_BYTES = 4 * 2**20
# DuckDB gives each row group to one thread, and most tables would fit in one of the usual size.
ROW_GROUP_ROWS = 40_960
_ROWS_PER_READ = 256
_DUCKDB_ROWS = 2_048

Item = TypeVar("Item")


def portions(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    portion, total = [], 0
    for item in items:
        portion.append(item)
        total += size(item)
        if total >= PORTION_BYTES or len(portion) >= ROW_GROUP_ROWS:
            yield portion
            portion, total = [], 0
    if portion:
        yield portion


def scan(
    files: Iterable[Path], columns: Sequence[str], key: str, wanted: Iterable[str]
) -> Iterator[pa.RecordBatch]:
    """The rows whose key is wanted. A row group with none of them is not opened."""
    keys = pa.array(list(wanted), pa.string())
    for path in files if len(keys) else ():
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            is_wanted, at = (
                pc.is_in(file.read([key])[key].cast(pa.string()), keys).combine_chunks(),
                0,
            )
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                mask, at = is_wanted[at : at + group.num_rows], at + group.num_rows
                if not mask.true_count:
                    continue
                fitting = PORTION_BYTES * group.num_rows // max(group.total_byte_size, 1)
                size = max(1, min(fitting, _ROWS_PER_READ))
                for batch in file.iter_batches(size, [number], columns, use_threads=False):
                    chosen, mask = mask[: len(batch)], mask[len(batch) :]
                    if chosen.true_count:
                        yield _without_views(batch).filter(chosen)


def _without_views(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Delta rewrites text as string views, which Arrow cannot filter."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_list(kind):
            return pa.list_(plain(kind.value_type))
        return pa.string() if pa.types.is_string_view(kind) else kind

    return batch.cast(pa.schema(field.with_type(plain(field.type)) for field in batch.schema))


def is_bulky(path: Path) -> bool:
    """Whether the file is large, and its rows are wide enough for DuckDB's 2,048 to matter."""
    file = pq.read_metadata(path)
    groups = list(map(file.row_group, range(file.num_row_groups)))
    wide = [group.total_byte_size for group in groups if group.num_rows < _DUCKDB_ROWS]
    return bool(sum(wide) > 8 * PORTION_BYTES)


def row_groups(path: Path) -> Iterator[pa.Table]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        yield from map(file.read_row_group, range(file.num_row_groups))


def release_memory() -> None:
    """Allocators keep what is freed, and the next step's allocator may be another."""
    gc.collect(1)  # The SDK leaves each request's body in a reference cycle.
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def write_parquet(path: Path, schema: pa.Schema, parts: Iterable[pa.Table]) -> None:
    """In row groups that are small enough for any reader to take whole."""
    is_json = [isinstance(field.type, pa.JsonType) for field in schema]
    plain = [field.name for field, large in zip(schema, is_json, strict=True) if not large]
    with pq.ParquetWriter(path, schema, use_dictionary=plain, write_statistics=plain) as writer:
        for portion in portions(parts, lambda part: part.nbytes):
            rows = pa.concat_tables(part.cast(schema) for part in portion)
            writer.write_table(rows, row_group_size=ROW_GROUP_ROWS)


class Spool:
    """Rows in a scratch file, to be fetched by key in any order."""

    def __init__(self, folder: Path, rows: Iterable[dict[str, Any]], key: str) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        offset = 0
        for row in rows:
            size = self._file.write(pickle.dumps(row))
            self._places[row[key]].append((size, offset))
            offset += size
        self._file.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __getitem__(self, key: str) -> list[dict[str, Any]]:
        places = self._places.get(key, ())
        return [pickle.loads(os.pread(self._file.fileno(), *place)) for place in places]
