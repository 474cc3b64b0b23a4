"""Ratings counted by item and value: all that an agreement coefficient needs to know."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from goldgate.stats.arrays import Codes, Floats, sum_by


@dataclass(frozen=True)
class Tally:
    """The non-empty cells of the item-by-value table, ordered by item and then by value.

    The dense table would take 2.5 TB for a million continuous scores.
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

    @classmethod
    def of(cls, items: Codes, values: Floats) -> Self:
        distinct = np.unique(values)
        codes = np.searchsorted(distinct, values)
        cells, counts = np.unique(
            items.astype(np.int64) * len(distinct) + codes, return_counts=True
        )
        labels, code = np.divmod(cells, len(distinct))
        item = np.cumsum(np.diff(labels, prepend=labels[:1]) > 0, dtype=np.int64)
        count = counts.astype(np.float64)
        return cls(item, code, count, distinct, sum_by(item, count))

    def per_item(self, of_cell: Floats) -> Floats:
        """For each item, the total over its ratings of a quantity given for each cell."""
        return sum_by(self.item, self.count * of_cell)

    def per_value(self, of_cell: Floats) -> Floats:
        """For each value, the total over its ratings of a quantity given for each cell."""
        return sum_by(self.code, self.count * of_cell, len(self.values))

    def mean_over_pairs(self, of_cell: Floats) -> float:
        """The average item's mean over its pairs of ratings.

        `of_cell` is the total, for one rating in the cell, over the item's other ratings.
        """
        return float(np.mean(self.per_item(of_cell) / (self.sizes * (self.sizes - 1))))

    def deviations(self, positions: Floats, /) -> Floats:
        """How far each cell lies from its item's mean, when the values sit at `positions`."""
        at = positions[self.code]
        return at - (self.per_item(at) / self.sizes)[self.item]
