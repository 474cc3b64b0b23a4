"""The corrected pass rate of every slice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.quality import readings
from goldgate.quality.slices import dated, dimensions, tallies_of
from goldgate.stats.pass_rate import rates
from goldgate.tables.session import Row, Tables

_SUMMED = ["n_runs", "n_judged", "n_judge_passed", "tally"]


def quality(tallies: pa.Table, tables: Tables) -> Iterator[Row]:
    for key, dimension, slices in dimensions(tallies):
        if dimension != "day":
            yield from _rows(key, dimension, slices)
            continue
        yield from _rows(key, "all", _merged(slices.assign(slice="all")))
        if len(days := dated(slices)):
            weeks = days.assign(slice=days["monday"].dt.strftime("%Y-%m-%d"))
            yield from _rows(key, "week", _merged(weeks))


def _merged(days: pd.DataFrame) -> pd.DataFrame:
    return days.groupby("slice", as_index=False)[_SUMMED].sum()


def _rows(key: str, dimension: str, slices: pd.DataFrame) -> Iterator[Row]:
    found = rates(tallies_of(slices))
    low, high = found.limits()
    figures = slices[["slice", "n_runs"]].assign(
        position=np.arange(len(slices)) + 1,
        n_reviewed=found.n_reviewed.round().astype(int),
        judge_rate=slices["n_judge_passed"] / slices["n_judged"].where(slices["n_judged"] > 0),
        rate=found.value.round(9),
        rate_low=low.round(9),
        rate_high=high.round(9),
        effective_reviews=found.effective_size.round(6),
        covered_share=(found.n_runs / slices["n_runs"]).round(9),
    )
    for row in pa.Table.from_pandas(figures, preserve_index=False).to_pylist():
        yield row | {"key": key, "dimension": dimension, "reading": readings.of_rate(row)}
