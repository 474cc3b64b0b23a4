"""Puts each disagreement's text beside it."""

from collections.abc import Iterator

import pyarrow as pa

from goldgate.tables.session import Row, Tables

_TEXTS = ("inputs", "outputs")
_LONGEST = 2000


def with_text(disagreements: pa.Table, tables: Tables) -> Iterator[Row]:
    run_ids = set(disagreements["run_id"].to_pylist())
    texts = {
        row["run_id"]: {name: row[name] and row[name][:_LONGEST] for name in _TEXTS}
        for row in tables.scan("reviewed_content", ["run_id", *_TEXTS], "run_id", run_ids)
    }
    return (row | texts.get(row["run_id"], {}) for row in disagreements.to_pylist())
