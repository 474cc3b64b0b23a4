"""The judge against people, slice by slice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.calibration import readings
from goldgate.calibration.sampled import numbers, sample_of, slice_columns, with_limits, with_slices
from goldgate.stats.arrays import Floats
from goldgate.stats.favour import favour
from goldgate.stats.sample import Sample
from goldgate.tables.session import Row, Tables

_ERROR = 0.01
"""For all of a judge's slices together. It is strict, as they are looked at every day."""


def judge_slices(comparisons: pa.Table, tables: Tables) -> Iterator[Row]:
    if not len(comparisons):
        return
    compared = with_slices(comparisons)
    values = slice_columns(compared).drop(columns="day")
    lengths = _lengths(tables, set(compared["run_id"]))
    values["output_length"] = compared["run_id"].map(lengths).astype("str")
    for (key, version), runs in compared.groupby(["key", "judge_version"]):
        own = values.loc[runs.index].fillna("unknown")
        own = own.loc[:, own.nunique() > 1]
        sample, judge, human = (
            sample_of(runs),
            *(numbers(runs, f"{s}_passes") for s in ("judge", "human")),
        )
        error = _ERROR / max(own.nunique().sum(), 1)
        for dimension, slices in own.items():
            codes, names = pd.factorize(slices, sort=True)
            for code, name in enumerate(names):
                is_in = codes == code
                gap = favour(sample, judge, human, is_in, error)
                row = {"key": key, "judge_version": version, "dimension": dimension, "slice": name}
                row |= with_limits(favour=gap)
                row |= _agreement(sample.where(is_in), judge[is_in], human[is_in])
                is_sure = gap and not gap.low <= 0 <= gap.high
                leaning = "favoured" if gap and gap.value > 0 else "penalised"
                row |= {"n_items": is_in.sum(), "verdict": leaning if is_sure else "unclear"}
                yield row | {"reading": readings.of_judge_slice(row)}


def _agreement(sample: Sample, judge: Floats, human: Floats) -> Row:
    return with_limits(
        agreement=sample.share(1 - np.abs(judge - human)),
        tpr=sample.share(judge, among=human),
        tnr=sample.share(1 - judge, among=1 - human),
    )


def _lengths(tables: Tables, run_ids: set[str]) -> pd.Series:
    outputs = tables.scan("reviewed_content", ["run_id", "outputs"], "run_id", run_ids)
    sizes = pd.Series(
        {row["run_id"]: len(row["outputs"]) for row in outputs if row["outputs"]}, dtype=float
    )
    return pd.cut(
        sizes.rank(pct=True), [0, 1 / 3, 2 / 3, 1], labels=["short", "medium", "long"]
    ).astype(str)
