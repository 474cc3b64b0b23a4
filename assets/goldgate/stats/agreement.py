"""How far reviewers agree on one key: alpha with its interval, and the figures that explain it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from goldgate.stats.alpha import Level, alpha_interval, jaccard, krippendorff_alpha
from goldgate.stats.arrays import Codes, Floats, renumber, sum_by
from goldgate.stats.tally import Tally

NO_SHARED_RUNS = "no run has two reviews"
NO_VARIATION = "every answer is the same"
ONE_SHARED_RUN = "only one run has two reviews"

ROUNDING = 1e-9
"""Slack on a tolerance, since 0.9 - 0.7 is more than 0.2 in binary floating point."""


@dataclass(frozen=True)
class Agreement:
    """Agreement over the items that have two ratings or more."""

    n_items: int = 0
    n_ratings: int = 0
    raw_agreement: float | None = None
    """The share of an item's pairs of ratings that are equal, averaged over items."""
    within_tolerance: float | None = None
    """The same for pairs no further apart than the tolerance. Ordered scales only."""
    mean_absolute_difference: float | None = None
    """The distance between two ratings of an item, averaged likewise. Ordered scales only."""
    alpha: float | None = None
    alpha_low: float | None = None
    alpha_high: float | None = None
    ac1: float | None = None
    """Gwet's AC1, in which only equal ratings agree. Nominal and ordinal scales."""
    ac2: float | None = None
    """Gwet's AC2 with quadratic weights. Ordinal scales only."""
    class_shares: Mapping[float, float] = field(default_factory=dict)
    """Each declared value's share of the ratings. Empty for an interval scale."""
    rare_class_agreement: float | None = None
    """How often a second reviewer repeats the least used value. Nominal and ordinal scales."""
    undefined_reason: str | None = None
    """Why `alpha` is None."""


def measure_agreement(
    items: Codes,
    values: Floats,
    level: Level,
    categories: Sequence[float] = (),
    *,
    tolerance: float = 0,
    threads: Codes | None = None,
    label_sets: Mapping[float, frozenset[str]] | None = None,
) -> Agreement:
    """Agreement among ratings, given as one item code and one value each, in any order.

    `categories` is every value of the declared scale, used or not, since chance in AC1 and AC2
    depends on their number. An interval scale needs none. `threads` has a code for each rating:
    items of one thread count as one draw in the interval. With `label_sets`, each value stands for
    several labels, and alpha gives partial credit by Jaccard's distance.

    An item with a single rating counts only towards chance in AC1 and AC2, as Gwet defines them.
    """
    if not len(items):
        return Agreement(undefined_reason=NO_SHARED_RUNS)
    items = renumber(items)
    is_shared = (np.bincount(items) > 1)[items]
    if not is_shared.any():
        return Agreement(undefined_reason=NO_SHARED_RUNS)

    items, alone = renumber(items[is_shared]), values[~is_shared]
    tally = Tally.of(items, values[is_shared])
    result = Agreement(len(tally.stand_ins), len(items), tally.mean_over_pairs(tally.count - 1))
    if level != "nominal":
        result = _with_distances(result, tally, tolerance)
    if level != "interval":
        given = np.concatenate([tally.values, alone])
        scale = np.union1d(np.asarray(categories, dtype=np.float64), given)
        parts = np.concatenate([tally.per_value(1 / tally.sizes[tally.item]), np.ones(len(alone))])
        shares = sum_by(np.searchsorted(scale, given), parts)
        result = _with_classes(result, tally, scale)
        result = _with_gwet(result, tally, level, scale, shares / shares.sum())

    if len(tally.values) == 1:
        return replace(result, undefined_reason=NO_VARIATION)
    if result.n_items == 1:
        return replace(result, undefined_reason=ONE_SHARED_RUN)
    units: Codes = np.arange(result.n_items)
    if threads is not None:
        of_item = np.empty(result.n_items, threads.dtype)
        of_item[items] = threads[is_shared]
        units, _ = pd.factorize(of_item)
    metric = jaccard([label_sets[value] for value in tally.values]) if label_sets else level
    alpha = krippendorff_alpha(tally, metric)
    low, high = alpha_interval(tally, metric, units)
    return replace(result, alpha=alpha, alpha_low=min(low, alpha), alpha_high=max(high, alpha))


def _with_distances(result: Agreement, tally: Tally, tolerance: float) -> Agreement:
    # Cells are sorted within an item, so running counts stand in for a loop over pairs.
    before = np.concatenate([[0], np.cumsum(tally.count)])
    first_cell = tally.item * len(tally.values)
    too_far = np.searchsorted(tally.values, tally.values + tolerance + ROUNDING, side="right")
    last_near = np.searchsorted(first_cell + tally.code, first_cell + too_far[tally.code])
    near_above = before[last_near] - before[1:]
    above = np.cumsum(tally.sizes)[tally.item] - before[1:]
    below = tally.sizes[tally.item] - tally.count - above
    distance = 2 * (below - above) * tally.deviations(tally.values)
    return replace(
        result,
        within_tolerance=tally.mean_over_pairs(tally.count - 1 + 2 * near_above),
        mean_absolute_difference=tally.mean_over_pairs(distance),
    )


def _with_classes(result: Agreement, tally: Tally, scale: Floats) -> Agreement:
    totals = tally.per_value()
    shares = dict.fromkeys(scale.tolist(), 0.0)
    shares.update(zip(tally.values.tolist(), (totals / totals.sum()).tolist(), strict=True))
    repeated = tally.per_value((tally.count - 1) / (tally.sizes - 1)[tally.item]) / totals
    rare = float(repeated[np.argmin(totals)]) if len(totals) > 1 else None
    return replace(result, class_shares=shares, rare_class_agreement=rare)


def _with_gwet(
    result: Agreement, tally: Tally, level: Level, scale: Floats, shares: Floats
) -> Agreement:
    if len(scale) < 2 or result.raw_agreement is None:
        return result
    chance = float(shares @ (1 - shares)) / (len(scale) - 1)
    result = replace(result, ac1=(result.raw_agreement - chance) / (1 - chance))
    if level == "nominal":
        return result
    squared_range = float(np.ptp(scale)) ** 2
    squares = 2 * tally.sizes[tally.item] * tally.deviations(tally.values) ** 2
    observed = 1 - tally.mean_over_pairs(squares) / squared_range
    chance *= len(scale) * (1 - 2 * float(np.var(scale)) / squared_range)
    return replace(result, ac2=(observed - chance) / (1 - chance))
