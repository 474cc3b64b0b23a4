"""Format 2 identifies an input differently, and stores whole traces.

The examples of format 1 are noted with their sides, so that the new identity cannot move or drop
them. Its payloads, which were roots and tool runs alone, are read again, and so are threads.
"""

from pathlib import Path

import duckdb

from goldgate.errors import GoldgateError
from goldgate.lake.loading import store
from goldgate.migrations.rereads import ask_to_reread
from goldgate.tables.session import Tables
from goldgate.tables.sql import read_parquet


def migrate(tables: Tables) -> None:
    # Under `write: false` nothing is published, so the files are the only record. Where these
    # differ, the last wins: it is the one that people have used.
    files = tables.store.newest("examples"), tables.policy.data_dir / "exports" / "examples.parquet"
    sides: dict[str, bool] = {}
    for file in files:
        if file and file.exists():
            sides |= _sides_in_file(tables, file)
    sides |= _sides(tables, "live(raw_publications)")
    examples = ({"id": run, "is_holdout": is_holdout} for run, is_holdout in sides.items())
    store(tables, "raw_inherited_examples", examples)
    # Format 1 kept no journal, so only this shows that the dataset is this lake's.
    written = tables.rows(
        "select distinct dataset_id as id, setting('project') || '/regression' as owner "
        "from raw_publications"
    )
    store(tables, "raw_datasets", written)
    ask_to_reread(tables, "payloads")
    ask_to_reread(tables, "threads")


def _sides_in_file(tables: Tables, file: Path) -> dict[str, bool]:
    try:
        return _sides(tables, read_parquet([file]))
    except (duckdb.InvalidInputException, duckdb.BinderException):
        raise GoldgateError(
            f"The lake cannot be upgraded, as {file} is not as Goldgate wrote it. Restore it or "
            "move it aside, and run again."
        ) from None


def _sides(tables: Tables, examples: str) -> dict[str, bool]:
    found = tables.query(
        f"select source_run_id, bool_or('holdout' in splits) is true from {examples} "
        "where source_run_id is not null group by source_run_id"
    )
    return dict(found.fetchall())
