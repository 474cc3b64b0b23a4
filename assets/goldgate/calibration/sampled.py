"""Rows about sampled runs, in the terms that the statistics take."""

import pandas as pd
import pyarrow as pa

from goldgate.stats.arrays import Floats
from goldgate.stats.intervals import Estimate
from goldgate.stats.sample import Sample
from goldgate.tables.session import Row


def numbers(runs: pd.DataFrame, column: str) -> Floats:
    return runs[column].to_numpy(float)


def sample_of(runs: pd.DataFrame) -> Sample:
    return Sample(numbers(runs, "weight"), pd.factorize(runs["cluster_id"])[0])


def with_limits(**estimates: Estimate | None) -> Row:
    """The columns `x`, `x_low` and `x_high` for each estimate `x`."""
    return {
        name + suffix: figure
        for name, estimate in estimates.items()
        for suffix, figure in zip(("", "_low", "_high"), estimate or (None,) * 3, strict=True)
    }


def with_slices(runs: pa.Table) -> pd.DataFrame:
    """Their `slices` stay in Arrow, as a dict for each would cost more than the statistics."""
    kind = runs["slices"].type
    frame: pd.DataFrame = runs.to_pandas(types_mapper={kind: pd.ArrowDtype(kind)}.get)
    return frame


def slice_columns(runs: pd.DataFrame) -> pd.DataFrame:
    """Their `slices`, with a column for each dimension. All list the same ones, in one order."""
    slices = runs["slices"]
    return pd.DataFrame(
        {
            first["dimension"]: slices.list[at].struct.field("slice").astype(str).array
            for at, first in enumerate(slices.iloc[0])
        },
        index=runs.index,
    )
