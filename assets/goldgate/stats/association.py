"""Cohen's kappa and Spearman's correlation between two raters, on a weighted sample."""

import numpy as np

from goldgate.stats.arrays import Floats, sum_by
from goldgate.stats.intervals import Estimate, clustered_variance, t_reach
from goldgate.stats.sample import Sample

_PRIOR_RUNS = 4.0
"""Divided by the number of values, and spread over the corners of the table for the interval.

Without it, a sample whose raters never differ, or never share the rare value, has no variance.
"""


def cohen_kappa(sample: Sample, first: Floats, second: Floats) -> Estimate | None:
    """Kappa for two run-by-class tables whose rows sum to one. None if one class has it all."""
    used = (first + second).any(axis=0)
    n_classes = int(used.sum())
    if n_classes < 2 or len(first) < 2:
        return None
    first, second, classes = first[:, used], second[:, used], np.eye(n_classes)
    kappa, _ = _kappa(sample.weights, first, second)
    weights = _with_prior(sample, n_classes**2, n_classes)
    first = np.vstack([first, np.repeat(classes, n_classes, axis=0)])
    second = np.vstack([second, np.tile(classes, (n_classes, 1))])
    return _fisher_interval(kappa, sample, weights, *_kappa(weights, first, second))


def spearman(sample: Sample, first: Floats, second: Floats) -> Estimate | None:
    """The correlation of weighted mid-ranks. None if either rater never varies."""
    n_values = min(len(np.unique(first)), len(np.unique(second)))
    if n_values < 2:
        return None
    correlation, _ = _spearman(sample.weights, first, second)
    weights = _with_prior(sample, 4, n_values)
    first = np.append(first, np.repeat([first.min(), first.max()], 2))
    second = np.append(second, np.tile([second.min(), second.max()], 2))
    return _fisher_interval(correlation, sample, weights, *_spearman(weights, first, second))


def _with_prior(sample: Sample, n_added: int, n_values: int) -> Floats:
    """Weights in units of an effective run, followed by those of the added runs."""
    weights = sample.weights * sample.effective_size / sample.weights.sum()
    return np.append(weights, np.full(n_added, _PRIOR_RUNS / n_values / n_added))


def _kappa(weights: Floats, first: Floats, second: Floats) -> tuple[float, Floats]:
    """Kappa, and each run's influence on it."""
    shares = weights / weights.sum()
    agrees = (first * second).sum(axis=1)
    of_first, of_second = shares @ first, shares @ second
    chance = of_first @ of_second
    kappa = (shares @ agrees - chance) / (1 - chance)
    influence = agrees - (1 - kappa) * (first @ of_second + second @ of_first)
    return float(kappa), influence / (1 - chance)


def _spearman(weights: Floats, first: Floats, second: Floats) -> tuple[float, Floats]:
    """The correlation, and each run's influence on it, through the others' ranks too."""
    shares = weights / weights.sum()
    x, y = _total_below(first, shares) - 0.5, _total_below(second, shares) - 0.5
    x_spread, y_spread = np.sqrt(shares @ x**2), np.sqrt(shares @ y**2)
    x, y = x / x_spread, y / y_spread
    correlation = float(np.clip(shares @ (x * y), -1, 1))
    influence = (
        x * y
        - correlation * (x**2 + y**2) / 2
        - _total_below(first, shares * (y - correlation * x)) / x_spread
        - _total_below(second, shares * (x - correlation * y)) / y_spread
    )
    return correlation, influence


def _total_below(values: Floats, amounts: Floats) -> Floats:
    """For each value, the total of `amounts` over smaller values and half of it over equal ones."""
    codes = np.unique(values, return_inverse=True)[1]
    totals = sum_by(codes, amounts)
    return (np.cumsum(totals) - totals / 2)[codes]


def _fisher_interval(
    value: float, sample: Sample, weights: Floats, smoothed: float, influence: Floats
) -> Estimate:
    n_runs = len(sample.weights)
    influence = (influence - np.average(influence, weights=weights)) / weights.sum()
    variance, degrees = clustered_variance((weights * influence)[:n_runs], sample.threads)
    reach = t_reach(variance + (weights * influence**2)[n_runs:].sum(), degrees)
    smoothed = float(np.clip(smoothed, -1 + 1e-12, 1 - 1e-12))
    low, high = np.tanh(np.arctanh(smoothed) + np.array([-reach, reach]) / (1 - smoothed**2))
    return Estimate(value, min(float(low), value), max(float(high), value))
