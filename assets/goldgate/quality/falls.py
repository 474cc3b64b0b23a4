"""What the sampled reviews alone say of a fall: where it is, which runs show it, if it is over."""

from collections.abc import Iterator
from datetime import date, timedelta
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from goldgate.calibration.sampled import slice_columns
from goldgate.stats.changes import BASELINE_DAYS
from goldgate.tables.session import Row

NO_EVIDENCE: Row = {"concentrated_in": None, "places": [], "failing_run_ids": []}

_ERROR = 0.005
"""The chance, for each value, of being blamed for a fall that is even."""
_MOST_VALUES = 3
_LATEST_REVIEWS = 30


class _Place(NamedTuple):
    clearness: float
    dimension: str
    values: list[str]

    def __str__(self) -> str:
        *others, last = self.values
        return f"{self.dimension} {', '.join(others)}{' and ' * bool(others)}{last}"


def evidence(change: Row, reviews: pd.DataFrame) -> Row:
    reviews = reviews[reviews["key"] == change["key"]]
    values = slice_columns(reviews)
    is_own, is_baseline = _sides(change, values)
    fails, found = 1 - reviews["human_passes"], {}
    parts = values.drop(columns=["day", "version"])
    if is_baseline is not None and (
        place := max(_places(fails, parts, is_own, is_baseline), default=None)
    ):
        is_there = parts[place.dimension].isin(place.values)
        is_own &= is_there
        found = {
            "concentrated_in": str(place),
            "places": [(place.dimension, value) for value in place.values],
            "rate_there": _pass_rate(reviews[is_own]),
            "baseline_rate_there": _pass_rate(reviews[is_baseline & is_there]),
        }
    failing = reviews.loc[is_own & (fails == 1), "run_id"]
    return found | {"failing_run_ids": failing.to_list()[:-4:-1]}


def has_recovered(change: Row, reviews: pd.DataFrame) -> bool:
    """Whether a slice has made up half of its gap to the rest, in the last four weeks.

    A slice with few reviews in those weeks is judged on its latest thirty.
    """
    reviews = reviews[reviews["key"] == change["key"]]
    is_own, _ = _sides(change, slice_columns(reviews))
    days = pd.to_datetime(reviews["day"])
    start = min(days.max() - timedelta(BASELINE_DAYS), days[is_own].tail(_LATEST_REVIEWS).min())
    own, rest = (_pass_rate(reviews[side & (days >= start)]) for side in (is_own, ~is_own))
    return own is not None and rest is not None and own - rest > change["difference"] / 2


def _pass_rate(reviews: pd.DataFrame) -> float | None:
    if reviews.empty:
        return None
    return round(float(np.average(reviews["human_passes"], weights=reviews["weight"])), 9)


def _sides(change: Row, values: pd.DataFrame) -> tuple[pd.Series, pd.Series | None]:
    """Which reviews are the slice's and, for a change over versions or time, the baseline's."""
    dimension, own = change["dimension"], change["slice"]
    if dimension not in ("week", "since"):
        is_baseline = values[dimension] == change["baseline"] if dimension == "version" else None
        return values[dimension] == own, is_baseline
    start, days = date.fromisoformat(own), values["day"]
    end = start + timedelta(days=7 if dimension == "week" else BASELINE_DAYS)
    earliest = start - timedelta(days=BASELINE_DAYS)
    return days.between(own, str(end), "left"), days.between(str(earliest), own, "left")


def _places(
    fails: pd.Series, parts: pd.DataFrame, is_own: pd.Series, is_baseline: pd.Series
) -> Iterator[_Place]:
    """A few values that hold over half of the added failures, and clearly more than their share."""
    n_own = is_own.sum()
    noise = n_own * fails[is_own].var() + n_own**2 / is_baseline.sum() * fails[is_baseline].var()
    for dimension, values in parts.items():
        now, before = (fails[side].groupby(values[side]) for side in (is_own, is_baseline))
        share = now.count() / n_own
        usual = before.mean().reindex(share.index).fillna(fails[is_baseline].mean())
        added = now.sum() - now.count() * usual
        excess = added - share * added.sum()
        ranked = (excess / np.sqrt(share)).sort_values(ascending=False, kind="stable").index
        for count in range(1, min(_MOST_VALUES + 1, len(ranked))):
            worst = ranked[:count]
            part = share[worst].sum()
            z = excess[worst].sum() / np.sqrt(max(noise * part * (1 - part), 1e-9))
            # There are more ways to pick several values, so they must stand out further.
            bar = -ndtri(_ERROR * len(ranked) / comb(len(ranked), count))
            if z >= bar and added[worst].sum() > added.sum() / 2:
                yield _Place(z - bar, str(dimension), sorted(worst))
