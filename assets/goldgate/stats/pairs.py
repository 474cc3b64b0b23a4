"""Agreement between every two reviewers, and between each reviewer and the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from goldgate.stats.agreement import ROUNDING
from goldgate.stats.arrays import Codes, Flags, Floats, renumber, sum_by


@dataclass(frozen=True)
class Pairs:
    """One entry for each two reviewers who share an item."""

    first: Codes
    second: Codes
    """Always greater than `first`."""
    n_items: Codes
    agreement: Floats
    """The share of items on which they are within the tolerance and on one side of passing."""
    kappa: Floats
    """Cohen's, with quadratic weights on an ordered scale. NaN if all their answers are equal."""
    mean_difference: Floats
    """First minus second. Meaningless on a nominal scale."""


def compare_pairs(
    items: Codes,
    reviewers: Codes,
    values: Floats,
    passes: Flags,
    *,
    is_ordered: bool,
    tolerance: float = 0,
) -> Pairs:
    """Compares reviewers, numbered from zero, who each rate an item at most once."""
    n_reviewers = int(reviewers.max(initial=0)) + 1
    order = np.argsort(renumber(items) * n_reviewers + reviewers, kind="stable")
    items, reviewers, values, passes = items[order], reviewers[order], values[order], passes[order]
    empty = np.empty(0, np.int64)
    left, right = map(np.concatenate, zip((empty, empty), *_on_one_item(items), strict=True))
    x, y = values[left], values[right]
    both_codes = reviewers[left].astype(np.int64) * n_reviewers + reviewers[right]
    pair, labels = pd.factorize(both_codes, sort=True)
    n = np.bincount(pair)

    agrees = (np.abs(x - y) <= tolerance + ROUNDING) & (passes[left] == passes[right])
    x_mean, y_mean = sum_by(pair, x) / n, sum_by(pair, y) / n
    if is_ordered:
        observed = sum_by(pair, (x - y) ** 2) / n
        spreads = sum_by(pair, (x - x_mean[pair]) ** 2 + (y - y_mean[pair]) ** 2) / n
        expected = spreads + (x_mean - y_mean) ** 2
    else:
        observed = sum_by(pair, x != y) / n
        both = (sum_by(pair, x == value) * sum_by(pair, y == value) for value in np.unique(values))
        expected = 1 - sum(both, np.zeros(len(n))) / n**2
    kappa = 1 - observed / np.where(expected > ROUNDING**2, expected, np.nan)
    first, second = np.divmod(labels, n_reviewers)
    return Pairs(first, second, n, sum_by(pair, agrees) / n, kappa, x_mean - y_mean)


def _on_one_item(items: Codes) -> Iterator[tuple[Codes, Codes]]:
    """The positions of every two equal entries of a sorted array, nearest neighbours first."""
    left: Codes = np.arange(len(items))
    gap = 0
    while len(left):
        gap += 1
        left = left[left + gap < len(items)]
        left = left[items[left] == items[left + gap]]
        yield left, left + gap
