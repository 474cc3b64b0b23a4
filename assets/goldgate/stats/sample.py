"""Means and shares over runs that were drawn with unequal probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from goldgate.stats.arrays import Codes, Flags, Floats, renumber, sum_by
from goldgate.stats.intervals import Estimate, clustered_variance, t_reach, wilson_limits


@dataclass(frozen=True)
class Sample:
    """How some runs were drawn. Its methods take one value for each run."""

    weights: Floats
    """The inverse of each run's inclusion probability."""
    threads: Codes
    """Runs of one thread are one draw. Numbered from zero without gaps."""

    @classmethod
    def simple(cls, n_runs: int) -> Self:
        """Independent runs, all equally likely to be drawn."""
        return cls(np.ones(n_runs), np.arange(n_runs))

    def where(self, kept: Flags | Codes) -> Self:
        return type(self)(self.weights[kept], renumber(self.threads[kept]))

    @property
    def clusters(self) -> Codes:
        """The threads, unless all runs share one: that id is taken to be hard-coded."""
        return self.threads if self.threads.any() else np.arange(len(self.threads))

    @property
    def effective_size(self) -> float:
        """Kish's: the size of an equally weighted sample that is as precise."""
        return float(self.weights.sum() ** 2 / (self.weights @ self.weights))

    def average(self, values: Floats | Flags) -> float:
        return float(np.average(values, weights=self.weights))

    def variance(self, values: Floats) -> tuple[float, int]:
        """The sampling variance of `average(values)`, and its degrees of freedom."""
        parts = self.weights * (values - self.average(values)) / self.weights.sum()
        return clustered_variance(parts, self.threads)

    def mean(self, values: Floats) -> Estimate | None:
        """The mean with a t interval, given two runs or more."""
        if len(values) < 2:
            return None
        centre, reach = self.average(values), t_reach(*self.variance(values))
        return Estimate(centre, centre - reach, centre + reach)

    def share(self, hits: Floats | Flags, among: Floats | Flags | None = None) -> Estimate | None:
        """The share of hits, with Wilson's interval on the effective sample size.

        Either array may hold fractions: a run on which reviewers tie is half a pass.
        """
        weights = self.weights if among is None else self.weights * among
        if not weights.any():
            return None
        share = float(np.average(hits, weights=weights))
        parts = weights * (hits - share)
        of_threads = sum_by(self.threads, parts)
        clustering = max(of_threads @ of_threads / (parts @ parts), 1) if parts.any() else 1
        size = weights.sum() ** 2 / (weights @ self.weights) / clustering
        low, high = wilson_limits(share, size)
        return Estimate(share, float(low), float(high))
