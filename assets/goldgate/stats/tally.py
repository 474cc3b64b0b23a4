"""Ratings counted by item and value: all that an agreement coefficient needs to know."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from goldgate.stats.arrays import Codes, Floats, sum_by


@dataclass(frozen=True)
class Tally:
    """The non-empty cells of the item-by-value table, ordered by item and then by value.

    The dense table would take 2.5 TB for a million continuous scores. Items with the same ratings
    are tallied as one: three reviewers can rate on five points in only 35 ways.
    """

    item: Codes
    """Each cell's item, numbered from zero without gaps."""
    code: Codes
    """Each cell's position in `values`."""
    count: Floats
    """How many ratings each cell holds."""
    values: Floats
    """The distinct values, ascending."""
    sizes: Floats
    """How many ratings each item has."""
    weights: Floats
    """How many of the given items each item stands for."""
    stand_ins: Codes
    """For each given item, the item that stands for it."""

    @classmethod
    def of(cls, items: Codes, values: Floats) -> Self:
        """`items` are numbered from zero without gaps."""
        codes, distinct = pd.factorize(values, sort=True)
        # A sum of random 64-bit numbers, one for each value, is a hash that ignores their order.
        parts = np.random.default_rng(0).integers(2**64, size=len(distinct), dtype=np.uint64)
        hashes = np.zeros(items.max() + 1, np.uint64)
        np.add.at(hashes, items, parts[codes])
        stand_ins, _ = pd.factorize(hashes)
        is_first = np.diff(np.maximum.accumulate(stand_ins), prepend=-1) > 0
        kept = np.flatnonzero(is_first[items])
        cells, counts = np.unique(
            stand_ins[items[kept]] * len(distinct) + codes[kept], return_counts=True
        )
        item, code = np.divmod(cells, len(distinct))
        count, weights = counts.astype(np.float64), np.bincount(stand_ins).astype(np.float64)
        return cls(item, code, count, distinct, sum_by(item, count), weights, stand_ins)

    def per_item(self, of_cell: Floats) -> Floats:
        """For each item, the total over its ratings of a quantity given for each cell."""
        return sum_by(self.item, self.count * of_cell)

    def per_value(self, of_cell: Floats | float = 1) -> Floats:
        """For each value, the total over its ratings of a quantity given for each cell."""
        return sum_by(self.code, self.weights[self.item] * self.count * of_cell, len(self.values))

    def mean_over_pairs(self, of_cell: Floats) -> float:
        """The average item's mean over its pairs of ratings.

        `of_cell` is the total, for one rating in the cell, over the item's other ratings.
        """
        means = self.per_item(of_cell) / (self.sizes * (self.sizes - 1))
        return float(np.average(means, weights=self.weights))

    def deviations(self, positions: Floats, /) -> Floats:
        """How far each cell lies from its item's mean, when the values sit at `positions`."""
        at = positions[self.code]
        return at - (self.per_item(at) / self.sizes)[self.item]
