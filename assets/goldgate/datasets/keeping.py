"""Keeps examples as they were published, where the lake's reviews cannot stand behind them."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from pathlib import Path

import pyarrow.parquet as pq

from goldgate.api.datasets import Example
from goldgate.datasets.examples import CONTENT
from goldgate.errors import GoldgateError
from goldgate.jsontext import loads
from goldgate.lake.loading import load
from goldgate.project import Project
from goldgate.tables.session import Row
from goldgate.tables.streaming import scan
from goldgate.traces.history import split_history
from goldgate.traces.identity import identity

KEPT = "raw_kept_examples"


def keep(project: Project, examples: Iterable[Row], as_of: datetime) -> int:
    """Takes rows like those of `examples`. Only decisions after `as_of` overrule them."""
    rows = (
        row
        | {"id": row["source_run_id"], "as_of": as_of, "is_removed": False}
        | {"example_hash": identity(*split_history(row["inputs"]))}
        for row in examples
    )
    counts = load(project.tables, KEPT, ([row] for row in rows))
    if counts.rejected:
        raise GoldgateError(
            f"{counts.rejected} examples could not be kept in the lake. `rejected_records` says "
            "why; for their size, raise ingest.max_record_mb. Then run this again."
        )
    return counts.read


def from_dataset(run_id: str, example: Example) -> Row:
    content = {"inputs": example.inputs, "reference_outputs": example.outputs}
    return example.metadata | content | {"source_run_id": run_id, "splits": sorted(example.splits)}


def from_file(examples: Path, run_ids: Collection[str]) -> Iterator[Row]:
    """`examples` is a build of that table, or its export."""
    for batch in scan([examples], pq.read_schema(examples).names, "source_run_id", run_ids):
        for row in batch.to_pylist():
            yield row | {name: loads(row.get(name) or "null") for name in CONTENT}
