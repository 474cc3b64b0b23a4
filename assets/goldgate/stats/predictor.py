"""Predicts a reviewer's verdict from what else is known of a run, by ridge regression.

It is linear, so the mean prediction over a million runs needs only the totals of their features.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from goldgate.stats.arrays import Codes, Flags, Floats, centred, renumber
from goldgate.stats.sample import Sample

_FOLDS = 10
_PENALTIES = 4.0 ** np.arange(1, 8)
"""Each is a number of runs that show no link. Features should have a spread of about one."""
_INDIRECT = 0.4
"""How much less is expected of a signal that is about something else than the key."""


@dataclass(frozen=True)
class Encoding:
    """Turns signals, such as one judge's scores on one key, into features.

    It takes an array of rows by signals by three: how many runs have the signal, the total of their
    scores, and how many pass. A row may be one run or many. A missing signal counts as its mean,
    and its absence is a feature too, so judges may come and go.
    """

    means: Floats
    scales: Floats

    @classmethod
    def of(cls, sampled: Floats, is_direct: Flags) -> Self:
        present = sampled[:, :, :1]
        counts = np.maximum(present.sum(axis=0), 1)
        means = sampled.sum(axis=0) / counts * [0, 1, 1]
        spreads = np.sqrt(((sampled - present * means) ** 2).sum(axis=0) / counts)
        scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-9)
        scales[:, 0] = present[:, :, 0].std(axis=0) > 0
        return cls(means, scales * np.where(is_direct, 1, _INDIRECT)[:, None])

    def __call__(self, signals: Floats) -> Floats:
        features: Floats = (signals - signals[:, :, :1] * self.means) * self.scales
        return features[:, self.scales > 0]


@dataclass(frozen=True)
class Predictor:
    intercept: float
    slopes: Floats
    out_of_fold: Floats
    """For each run that it learned from, a prediction from slopes that never saw its thread."""

    def predict(self, features: Floats, n_runs: Floats | float = 1.0) -> Floats:
        """For a row that totals the features of `n_runs`, the total of their predictions."""
        return self.intercept * n_runs + features @ self.slopes


def fit(sample: Sample, features: Floats, passes: Floats, groups: Codes | None = None) -> Predictor:
    """Slopes are learned within `groups`, as a judge errs by a different amount on each version."""
    groups = np.zeros(len(passes), np.int64) if groups is None else renumber(groups)
    weights = sample.weights / sample.weights.mean()
    # Cycling through the threads spreads each fold over time, when they come in order.
    folds = sample.clusters % _FOLDS
    both = np.column_stack([features, passes])
    penalties = _PENALTIES[:, None, None] * np.eye(features.shape[1])
    centre = np.average(features, axis=0, weights=weights)

    slopes = np.zeros((_FOLDS, len(_PENALTIES), features.shape[1]))
    shifts = np.zeros((len(passes), len(_PENALTIES)))
    for fold in range(_FOLDS):
        seen = folds != fold
        within = centred(both[seen], groups[seen], weights[seen])
        products = within.T @ (within * weights[seen, None])
        slopes[fold] = np.linalg.solve(products[:-1, :-1] + penalties, products[:-1, -1])
        shifts[~seen] = (features[~seen] - centre) @ slopes[fold].T

    best = np.argmin(weights @ centred(passes[:, None] - shifts, groups, weights) ** 2)
    level, chosen = sample.average(passes), slopes[:, best].mean(axis=0)
    return Predictor(level - centre @ chosen, chosen, level + shifts[:, best])
