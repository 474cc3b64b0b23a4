"""Builds a table whose rows come from Python, writing them as they come."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import duckdb
import orjson
import pyarrow as pa

from goldgate.jsontext import dumps
from goldgate.tables.catalog import Table
from goldgate.tables.sql import from_json, read_parquet, typed_columns
from goldgate.tables.streaming import portions, scan, write_parquet

if TYPE_CHECKING:
    import pandas as pd

Computed: TypeAlias = "pd.DataFrame | Iterable[Mapping[str, Any]]"


def write_computed(
    database: duckdb.DuckDBPyConnection,
    table: Table,
    compute: Callable[[pa.Table], Computed],
    previous: Path | None,
    draft: Path,
) -> None:
    """Rows of the `previous` build are kept wherever the query gives their `reuse_by` again."""
    work, kept = database.sql(table.sql).to_arrow_table(), iter(())
    if previous and table.reuse_by:
        built = read_parquet([previous])
        known = database.sql(
            f"select {table.reuse_by} from {built} semi join work using ({table.reuse_by})"
        )
        hashes = [value for (value,) in known.fetchall()]
        work = database.sql(
            f"from work anti join {built} using ({table.reuse_by})"
        ).to_arrow_table()
        batches = scan([previous], list(table.columns), table.reuse_by, hashes)
        kept = (pa.Table.from_batches([batch]) for batch in batches)
    parts = chain(kept, _typed(database, table, compute(work)))
    write_parquet(draft, _schema(database, table), parts)


def _typed(database: duckdb.DuckDBPyConnection, table: Table, rows: Computed) -> Iterator[pa.Table]:
    import pandas as pd  # Commands that build no table need not wait for it.

    types = {name: column.type for name, column in table.columns.items()}
    if isinstance(rows, pd.DataFrame):
        if not rows.empty:
            yield database.from_df(rows[list(types)]).select(typed_columns(types)).to_arrow_table()
        return
    lines = (dumps(row, orjson.OPT_SERIALIZE_NUMPY) for row in rows)
    for portion in portions(lines, len):
        texts = pa.table({"line": pa.array(portion, pa.large_binary()).view(pa.large_string())})
        yield (
            database.from_arrow(texts)
            .select(f"unnest({from_json('line', types)})")
            .to_arrow_table()
        )


def _schema(database: duckdb.DuckDBPyConnection, table: Table) -> pa.Schema:
    return pa.schema(
        field.with_type(pa.json_()) if table.columns[field.name].type == "json" else field
        for field in database.sql(table.empty_sql).to_arrow_table().schema
    )
