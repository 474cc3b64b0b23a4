"""Scores each reviewer on the checks that they have had."""

from collections.abc import Iterator

import pyarrow as pa

from goldgate.stats.intervals import wilson_limits
from goldgate.tables.session import Row, Tables


def with_limits(counts: pa.Table, tables: Tables) -> Iterator[Row]:
    for row in counts.to_pylist():
        accuracy = row["n_right"] / row["n_runs"]
        low, high = wilson_limits(accuracy, row["n_runs"])
        yield row | {"accuracy": accuracy, "accuracy_low": low, "accuracy_high": high}
