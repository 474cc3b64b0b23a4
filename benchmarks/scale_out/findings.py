"""What is compared and counted once the backfills have run."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import dagster as dg
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable
from obstore.store import ObjectStore

from goldgate.tables.sql import OFFLINE, literal
from goldgate.tables.warehouse import FILE_NAME, public_tables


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


def lake_size(url: str, objects: ObjectStore) -> tuple[int, int]:
    """The files and the rows in all of the lake's tables."""
    names = [name for name in objects.list_with_delimiter()["common_prefixes"] if "raw_" in name]
    tables = [DeltaTable(f"{url}/{name}") for name in names]
    rows = sum(table.to_pyarrow_table(engine="datafusion").num_rows for table in tables)
    return sum(len(table.file_uris()) for table in tables), rows


def leaks(
    secrets: Mapping[str, str], instance: dg.DagsterInstance, logs: Iterable[Path]
) -> list[str]:
    """The names of the secrets that are in a log, or in Dagster's record of a run."""
    records = [
        record
        for run in instance.get_runs()
        for record in (
            run,
            instance.get_job_snapshot(str(run.job_snapshot_id)),
            *instance.all_logs(run.run_id),
        )
    ]
    text = "".join([*map(dg.serialize_value, records), *(log.read_text("utf-8") for log in logs)])
    return [name for name, secret in secrets.items() if secret in text]
