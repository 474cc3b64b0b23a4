"""Krippendorff's alpha and its interval, from one pass over the tally."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from goldgate.stats.arrays import Codes, Floats, sum_by
from goldgate.stats.intervals import clustered_variance, t_reach
from goldgate.stats.tally import Tally

Level = Literal["nominal", "ordinal", "interval"]
Metric = Level | Floats
"""A level of measurement, or the distance between each two of the tally's values."""

_PRIOR_ITEMS = 3.0
"""Divided by the number of distinct values: fine scales have no empty cells to smooth."""
_MAX_PRIOR_VALUES = 10


def jaccard(label_sets: Sequence[frozenset[str]]) -> Floats:
    """For each two sets, the share of their labels that only one of them has."""
    labels = sorted(frozenset().union(*label_sets))
    has = np.array([[label in each for label in labels] for each in label_sets], dtype=np.float64)
    shared, sizes = has @ has.T, has.sum(axis=1)
    distances: Floats = 1 - shared / (np.add.outer(sizes, sizes) - shared)
    return distances


def krippendorff_alpha(tally: Tally, level: Metric) -> float:
    """Alpha, for a tally with two distinct values or more and two ratings or more on each item."""
    return _alpha_and_influence(tally, level)[0]


def alpha_interval(tally: Tally, level: Metric, threads: Codes) -> tuple[float, float]:
    """A 95% interval from the infinitesimal jackknife, on Fisher's scale for an intraclass r.

    `threads` numbers, from zero, the independent unit that each given item belongs to.

    A sample with no disagreement, or with no agreement on the rare class, has almost no variance
    to resample and would get an interval of almost no width. So, as Agresti and Coull do for a
    proportion, the interval is taken after adding a little of each kind of item.
    """
    smoothed = _with_prior_items(tally)
    (alpha, influence), weights = _alpha_and_influence(smoothed, level), smoothed.weights
    influence -= weights @ influence / weights.sum()
    n_items = len(tally.sizes)
    variance, degrees = clustered_variance(influence[tally.stand_ins], threads)
    variance += float(weights[n_items:] @ influence[n_items:] ** 2)

    # With m ratings an item, alpha runs from -1 / (m - 1) to 1; uneven items can take it lower.
    floor = max(1 / (float(np.average(tally.sizes, weights=tally.weights)) - 1), 0.1 - alpha)
    odds = (floor + alpha) / (1 - alpha)
    error = np.sqrt(variance) * (1 + floor) / ((floor + alpha) * (1 - alpha))
    t = t_reach(1, degrees)
    # An error over 1 means that under one item's worth of disagreement was seen. A logarithm
    # overstates how much more there may be, so the limit stays at what one item would allow.
    down = t * error if error < 1 else t + 2 * np.log(error)
    low, high = 1 - (1 + floor) / (1 + odds * np.exp(np.clip([-down, t * error], -50, 50)))
    return max(float(low), -1.0), float(high)


def _with_prior_items(tally: Tally) -> Tally:
    """Adds light pairs of ratings: each value agreed on, and disputed against the commonest."""
    n_values, n_items = len(tally.values), len(tally.sizes)
    agreed = np.linspace(0, n_values - 1, min(n_values, _MAX_PRIOR_VALUES)).astype(np.int64)
    commonest = np.argmax(tally.per_value())
    disputed = agreed[agreed != commonest]
    n_added = len(agreed) + len(disputed)
    added = n_items + np.arange(n_added)
    return replace(
        tally,
        item=np.concatenate([tally.item, added, added[len(agreed) :]]),
        code=np.concatenate([tally.code, agreed, disputed, np.full(len(disputed), commonest)]),
        count=np.concatenate([tally.count, np.full(len(agreed), 2), np.ones(2 * len(disputed))]),
        sizes=np.concatenate([tally.sizes, np.full(n_added, 2)]),
        weights=np.concatenate(
            [tally.weights, np.full(n_added, _PRIOR_ITEMS / n_values / n_added)]
        ),
    )


def _alpha_and_influence(tally: Tally, level: Metric) -> tuple[float, Floats]:
    """Alpha over weighted items, and its derivative by each item's weight."""
    sizes, weights, totals = tally.sizes, tally.weights, tally.per_value()
    n = totals.sum()

    # `within` is each item's distance among its own ratings; `across`, to all the ratings.
    if not isinstance(level, str):
        within = _distance_within(tally, level) / (sizes - 1)
        across = tally.per_item((level @ totals)[tally.code])
    elif level == "nominal":
        within = tally.per_item(sizes[tally.item] - tally.count) / (sizes - 1)
        across = tally.per_item((n - totals)[tally.code])
    else:
        positions = np.cumsum(totals) - totals / 2 if level == "ordinal" else tally.values
        positions = positions - totals @ positions / n
        deviations = tally.deviations(positions)
        within = 2 * sizes / (sizes - 1) * tally.per_item(deviations**2)
        across = tally.per_item((n * positions**2 + totals @ positions**2)[tally.code])

    observed, expected = weights @ within, weights @ across
    ratio = observed / expected
    change = within + observed * sizes / (n - 1) - 2 * ratio * across
    if isinstance(level, str) and level == "ordinal":
        # An item also pushes up the mid-rank of every value above its own, and of its own by half.
        pull = tally.per_value((sizes / (sizes - 1))[tally.item] * deviations)
        slopes = 4 * (pull - ratio * n * totals * positions)
        change += tally.per_item((slopes.sum() - np.cumsum(slopes) + slopes / 2)[tally.code])
    return float(1 - (n - 1) * ratio), -(n - 1) / expected * change


def _distance_within(tally: Tally, distances: Floats) -> Floats:
    """Each item's total distance over its ordered pairs of ratings."""
    order = np.argsort(tally.item, kind="stable")
    item, code, count = tally.item[order], tally.code[order], tally.count[order]
    total = np.zeros(len(tally.sizes))
    for gap in range(1, np.bincount(item).max()):
        first = np.flatnonzero(item[:-gap] == item[gap:])
        pairs = 2 * count[first] * count[first + gap] * distances[code[first], code[first + gap]]
        total += sum_by(item[first], pairs, len(total))
    return total
