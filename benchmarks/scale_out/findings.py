"""What is compared and counted once the backfills have run."""

import time
from bisect import bisect_left
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from obstore.store import ObjectStore

from goldgate.api.budget import DOCUMENTED_LIMITS
from goldgate.sandbox import Request
from goldgate.tables.sql import OFFLINE, literal
from goldgate.warehouse import FILE_NAME, public_tables

# The budget counts a request as it is sent, and the sandbox as it arrives, which on a busy
# machine can be over a second later.
TRANSIT_SECONDS = 2


class TimedLog(list[Request]):
    """The sandbox's request log, with the arrival times under each rate limit."""

    def __init__(self) -> None:
        super().__init__()
        self.times: dict[str, list[float]] = {name: [] for name in DOCUMENTED_LIMITS}

    def append(self, request: Request) -> None:
        super().append(request)
        limit = next(name for name, each in DOCUMENTED_LIMITS.items() if each[0] in request.path)
        self.times[limit].append(time.monotonic())

    def busiest_window(self, limit: str) -> int:
        times, seconds = self.times[limit], DOCUMENTED_LIMITS[limit][2] - TRANSIT_SECONDS
        return max((bisect_left(times, at + seconds) - n for n, at in enumerate(times)), default=0)


def compare(one: Path, other: Path) -> tuple[int, list[str]]:
    """The rows in the first `data_dir`'s warehouse, and the tables where the second's differs."""
    rows, differing = 0, []
    with duckdb.connect(config=OFFLINE) as database:
        for alias, folder in (("one", one), ("other", other)):
            database.execute(f"attach {literal(folder / FILE_NAME)} as {alias} (read_only)")
        for table in public_tables():
            columns = [
                f'round("{name}", 9)' if column.type == "double" else f'"{name}"'
                for name, column in table.columns.items()
            ]
            ours, theirs = (
                database.sql(
                    f"select ({', '.join(columns)})::text from {alias}.{table.name} order by all"
                ).fetchall()
                for alias in ("one", "other")
            )
            rows += len(ours)
            differing += [table.name] if ours != theirs else []
    return rows, differing


def objects_holding(objects: ObjectStore, text: str) -> list[str]:
    """The Parquet files in the bucket with that text in any cell."""
    names = [each["path"] for each in objects.list().collect() if each["path"].endswith(".parquet")]
    return [
        name
        for name in names
        if text in str(pq.read_table(pa.BufferReader(objects.get(name).bytes())).to_pydict())
    ]
