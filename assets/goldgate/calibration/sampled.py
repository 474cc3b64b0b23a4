"""Rows about sampled runs, in the terms that the statistics take."""

import pandas as pd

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


def slice_columns(runs: pd.DataFrame) -> pd.DataFrame:
    """Their `slices`, with a column for each dimension."""
    named = [{each["dimension"]: each["slice"] for each in run} for run in runs["slices"]]
    return pd.DataFrame(named, index=runs.index)
