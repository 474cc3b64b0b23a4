"""The array types that the statistics take and give."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer]
"""Whole numbers that stand for runs, reviewers or values, or that count them."""
Flags = NDArray[np.bool_]


def sum_by(groups: Codes, values: Floats | Codes | Flags, n_groups: int = 0) -> Floats:
    """The total of `values` in each group, for groups numbered from zero."""
    return np.bincount(groups, weights=values, minlength=n_groups).astype(np.float64, copy=False)


def renumber(labels: Codes) -> Codes:
    """The same grouping, numbered from zero without gaps."""
    # Labels usually come sorted, and on those a stable sort is one pass.
    order = np.argsort(labels, kind="stable")
    ascending, codes = labels[order], np.zeros(len(labels), np.int64)
    codes[order[1:]] = np.cumsum(ascending[1:] != ascending[:-1])
    return codes


def centred(table: Floats, groups: Codes, weights: Floats) -> Floats:
    """Each row less the weighted mean of the rows in its group."""
    totals = np.column_stack([sum_by(groups, weights * column) for column in table.T])
    return table - totals[groups] / sum_by(groups, weights)[groups, None]
