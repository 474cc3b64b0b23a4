"""The pass rate that reviewers would give a slice of production.

It is the mean prediction over the slice's runs, plus the mean error on its own sampled reviews. So
a poor predictor costs precision, and adds no bias. Runs are tallied in cells, such as a version in
a week. Tallies add up, and the tally of any slice is the sum of its cells'.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaincinv

from goldgate.stats.arrays import Codes, Flags, Floats, sum_by
from goldgate.stats.intervals import Estimate
from goldgate.stats.predictor import Predictor
from goldgate.stats.sample import Sample

TALLY_WIDTH = 13

_PRIOR_ERRORS = 1.0
"""Without it, a small slice on which the predictor happened to be right would seem exact."""


@dataclass(frozen=True)
class Rates:
    """One entry for each slice. With no review, its figures are NaN."""

    value: Floats
    effective_size: Floats
    """How many independent reviews would be as precise, with no predictor."""
    n_reviewed: Floats
    n_runs: Floats

    def __getitem__(self, which: Codes | Flags) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))

    def limits(self, error: Floats | float = 0.05) -> tuple[Floats, Floats]:
        """Jeffreys' limits, which unlike Wilson's hold far out in the tails of a rate near 1."""
        passed = self.effective_size * self.value + 0.5
        failed = self.effective_size * (1 - self.value) + 0.5
        low, high = (betaincinv(passed, failed, tail) for tail in (error / 2, 1 - error / 2))
        return np.minimum(low, self.value), np.maximum(high, self.value)


def tally(
    sample: Sample,
    passes: Floats,
    predictor: Predictor,
    cells: Codes,
    n_runs: Floats,
    feature_totals: Floats,
) -> Floats:
    """A row for each cell. `cells` places the sampled runs; the last two are over all runs."""
    weights, n_cells = sample.weights, len(n_runs)
    columns = [n_runs, predictor.predict(feature_totals, n_runs)]
    columns += [sum_by(cells, weights**power, n_cells) for power in range(3)]
    pairs = _pairs_in_threads(sample, cells, n_cells)
    for values in (passes - predictor.out_of_fold, passes):
        parts = (weights * values, weights**2 * values, (weights * values) ** 2)
        columns += [sum_by(cells, part, n_cells) for part in parts]
        columns.append(pairs * _likeness_in_threads(sample, values))
    return np.column_stack(columns)


def rates(tallies: Floats) -> Rates:
    """The rate of each row. Its interval is for the app that made the runs, not just those runs."""
    n_runs, predicted, n_reviewed, weight, squared_weight = tallies.T[:5]
    is_known = n_reviewed > 0.5
    weight, squared_weight = (np.where(is_known, each, np.nan) for each in (weight, squared_weight))
    n_runs = np.where(is_known, np.maximum(n_runs, 1e-9), np.nan)
    size = weight**2 / squared_weight

    def mean_and_variance(columns: Floats) -> tuple[Floats, Floats, Floats]:
        total, cross, squares, likeness = columns
        mean = total / weight
        spread = np.maximum((squares - 2 * mean * cross) / squared_weight + mean**2, 0)
        return mean, spread, 1 + likeness / squared_weight

    error, of_errors, error_clustering = mean_and_variance(tallies.T[5:9])
    _, of_passes, pass_clustering = mean_and_variance(tallies.T[9:13])
    rate = np.clip(predicted / n_runs + error, 0, 1)

    # The predictor can only stand in for runs that nobody reviewed.
    reviewed = np.minimum(n_reviewed / n_runs, 1)
    spread = (1 - reviewed) * of_errors + reviewed * of_passes
    clustering = (1 - reviewed) * error_clustering + reviewed * pass_clustering
    gain = (size * rate * (1 - rate) + _PRIOR_ERRORS) / (size * spread + _PRIOR_ERRORS)
    return Rates(rate, size * gain / clustering, n_reviewed, tallies[:, 0])


def _pairs_in_threads(sample: Sample, cells: Codes, n_cells: int) -> Floats:
    """The total weight, in each cell, of the pairs of runs that share a thread."""
    _, together = np.unique(sample.clusters * n_cells + cells, return_inverse=True)
    others = sum_by(together, sample.weights)[together] - sample.weights
    return sum_by(cells, sample.weights * others, n_cells)


def _likeness_in_threads(sample: Sample, values: Floats) -> float:
    """The correlation within threads. It is measured over all cells, as one has too few threads."""
    deviations, threads = values - values.mean(), sample.clusters
    n_pairs = np.sum(np.bincount(threads) ** 2) - len(values)
    if not n_pairs or not deviations.any():
        return 1.0
    products = np.sum(sum_by(threads, deviations) ** 2) - deviations @ deviations
    return float(np.clip(products / n_pairs / deviations.var(), 0, 1))


def overall_rate(
    sample: Sample, passes: Floats, predictor: Predictor, n_runs: float, feature_totals: Floats
) -> Estimate:
    """For runs that are all one slice."""
    cells = np.zeros(len(passes), np.int64)
    found = rates(tally(sample, passes, predictor, cells, np.array([n_runs]), feature_totals[None]))
    return Estimate(*(float(each[0]) for each in (found.value, *found.limits())))
