"""Sets each slice's sampled reviews beside the predictions for all of its runs."""

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.calibration.sampled import numbers, sample_of, slice_columns
from goldgate.quality.learning import Learned, sampled_reviews, signals_of
from goldgate.stats.arrays import Floats, sum_by
from goldgate.stats.pass_rate import TALLY_WIDTH, tally
from goldgate.tables.session import Tables

_SLICE = ["dimension", "slice"]
_KEYS = "select key from rubric where scale != 'categorical' or len(passing) > 0 order by key"
_MOST_ENRICHMENT = 5
_LEAST_ANSWERED = 0.95


def quality_tallies(sums: pa.Table, tables: Tables) -> pd.DataFrame:
    keys = [row["key"] for row in tables.rows(_KEYS)]
    if not (keys and len(sums)):
        return pd.DataFrame()
    totals = sums.to_pandas()
    totals.index = totals.groupby(_SLICE).ngroup()
    slices = (
        totals[totals["is_all_runs"]]
        .groupby(_SLICE, as_index=False)
        .agg(n_runs=("n", "sum"), first_seen=("first_seen", "min"), last_seen=("last_seen", "max"))
    )
    reviews = sampled_reviews(tables)
    signals = _not_caused_by_review(signals_of(tables, set(reviews["run_id"])), reviews, totals)

    def of_key(key: str) -> pd.DataFrame:
        judged = totals[totals["judged_key"] == key].groupby(level=0)[["n_judged", "n_passed"]]
        counts = judged.sum().reindex(slices.index, fill_value=0)
        own = reviews[reviews["key"] == key]
        usable = signals if len(own) and _applies_to_all(own, reviews) else signals[:0]
        tallied: pd.DataFrame = slices.assign(
            key=key,
            n_judged=counts["n_judged"],
            n_judge_passed=counts["n_passed"],
            tally=_tally(key, slices, totals, own, usable).tolist(),
        )
        return tallied

    return pd.concat(map(of_key, keys), ignore_index=True)


def _applies_to_all(own: pd.DataFrame, reviews: pd.DataFrame) -> bool:
    """A question that reviewers often skip is about only some runs, and no signal says which."""
    later = reviews.loc[own.index[0] :]
    since_asked = later[later["week"].isin(own["week"])]
    return bool(len(own) >= _LEAST_ANSWERED * since_asked["run_id"].nunique())


def _not_caused_by_review(
    signals: pd.DataFrame, reviews: pd.DataFrame, totals: pd.DataFrame
) -> pd.DataFrame:
    """A signal that mostly follows a review, such as a ticket, is no guide to other runs."""
    days = totals[totals["dimension"] == "day"]
    n_runs, n_reviewed = days.loc[days["is_all_runs"], "present"].sum(), reviews["run_id"].nunique()
    in_sample = signals.groupby("signal", observed=True)["present"].sum()
    in_production = days.groupby("signal")["present"].sum().reindex(in_sample.index)
    is_fair = in_sample * n_runs <= _MOST_ENRICHMENT * in_production * n_reviewed
    return signals[signals["signal"].isin(in_sample.index[is_fair])]


def _tally(
    key: str,
    slices: pd.DataFrame,
    totals: pd.DataFrame,
    reviews: pd.DataFrame,
    signals: pd.DataFrame,
) -> Floats:
    tallies = np.zeros((len(slices), TALLY_WIDTH))
    if reviews.empty:
        return tallies
    learned, sample = Learned.of(key, reviews, signals), sample_of(reviews)
    # A key that was added later says nothing about the weeks before it.
    totals = totals[totals["week"].isin(reviews["week"].unique())]
    runs = totals[totals["is_all_runs"]]
    n_runs = sum_by(runs.index.to_numpy(), numbers(runs, "present"), len(slices))
    features = learned.features(totals, slices.index)

    passes = numbers(reviews, "human_passes")
    for dimension, values in slice_columns(reviews).items():
        own = slices[slices["dimension"] == dimension]
        cells = pd.Index(own["slice"]).get_indexer(pd.Index(values))
        at = own.index.to_numpy()
        tallies[at] = tally(sample, passes, learned.predictor, cells, n_runs[at], features[at])
    return tallies
