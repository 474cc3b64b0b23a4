"""Which reviewers score lower or higher than their peers on the same runs."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from goldgate.stats.arrays import Codes, Flags, Floats, renumber, sum_by
from goldgate.stats.intervals import Z_95

MIN_SHARED_RUNS = 10
"""With fewer, a reviewer neither helps to set the median nor can be an outlier."""
FALSE_ACCUSATIONS = 0.04
"""The chance of naming anyone in a fair team: 1 in 20, less room for the normal approximation."""

_N_DRAWS = 4000


@dataclass(frozen=True)
class Harshness:
    """One entry for each reviewer. Figures are NaN for one who shares no run."""

    n_shared: Codes
    offset: Floats
    """Score minus the median reviewer's on the same run. Negative is harsh on most scales."""
    low: Floats
    high: Floats
    bias: Floats
    """The offset, shrunk towards zero as far as it could be noise."""
    p_value: Floats
    """Corrected for the number of reviewers and keys. NaN for one who cannot be tested."""
    is_outlier: Flags


def measure_harshness(
    items: Codes, reviewers: Codes, values: Floats, *, margin: float, n_keys: int = 1
) -> Harshness:
    """Fits run and reviewer effects together, so that a hard queue is not read as harshness.

    Reviewers are numbered from zero. An outlier's bias is significant and at least `margin`.
    `n_keys` is the number of keys on which the same team is tested.
    """
    n_reviewers = int(reviewers.max(initial=-1)) + 1
    items = renumber(items)
    is_shared = np.bincount(items)[items] > 1
    items, reviewers, values = items[is_shared], reviewers[is_shared], values[is_shared]
    n_shared = np.bincount(reviewers, minlength=n_reviewers)
    offset, error, p_value = np.full((3, n_reviewers), np.nan)

    if len(items):
        sizes = np.bincount(items)[items]
        rated = csr_array((sizes**-0.5, (items, reviewers)), (int(items.max()) + 1, n_reviewers))
        overlap = rated.T @ rated
        information = np.diag(n_shared) - overlap.toarray()
        # Reviewers with no chain of shared runs between them cannot be compared.
        _, team_of = connected_components(overlap, directed=False)
        for team in np.unique(team_of[n_shared > 0]):
            members, rows = np.flatnonzero(team_of == team), (team_of == team)[reviewers]
            effects, noise, degrees = _fit(
                items[rows],
                (np.cumsum(team_of == team) - 1)[reviewers[rows]],
                values[rows],
                information[np.ix_(members, members)],
            )
            offset[members], error[members], p_value[members] = _against_median(
                effects, noise, degrees, n_shared[members] >= MIN_SHARED_RUNS
            )
        n_tested_teams = len(np.unique(team_of[~np.isnan(p_value)]))
        p_value = np.minimum(p_value * n_keys * n_tested_teams, 1)

    # Thompson's shrinkage. A normal prior fitted to a mostly fair team would also flatten the one
    # real outlier.
    bias = offset**3 / np.maximum(offset**2 + error**2, np.finfo(float).tiny)
    is_outlier = (p_value <= FALSE_ACCUSATIONS) & (np.abs(bias) >= margin)
    low, high = offset - Z_95 * error, offset + Z_95 * error
    return Harshness(n_shared, offset, low, high, bias, p_value, is_outlier)


def _fit(
    items: Codes, reviewers: Codes, values: Floats, information: Floats
) -> tuple[Floats, Floats, int]:
    """Least-squares reviewer effects, a square root of their covariance, and its degrees."""
    sizes = np.bincount(items)[items]

    def within_item(scores: Floats) -> Floats:
        return scores - sum_by(items, scores)[items] / sizes

    # The first eigenvector moves every reviewer alike, which the runs' own effects absorb.
    strengths, directions = np.linalg.eigh(information)
    root = directions[:, 1:] / np.sqrt(strengths[1:]) @ directions[:, 1:].T
    effects = root @ (root.T @ sum_by(reviewers, within_item(values)))

    squares = sum_by(reviewers, within_item(values - effects[reviewers]) ** 2)
    room = np.diag(information)
    degrees = round(room.sum()) - (len(effects) - 1)
    pooled = squares.sum() / degrees if degrees else np.nan
    # A reviewer whose scores scatter more than the team's needs more evidence, never less.
    spreads = np.sqrt(np.maximum(squares / room, pooled))
    return effects, spreads[:, None] * root, degrees


def _against_median(
    effects: Floats, noise: Floats, degrees: int, is_regular: Flags
) -> tuple[Floats, Floats, Floats]:
    """Offsets from the median reviewer, their standard errors, and max-t corrected p-values.

    A median's error has no formula here, so it comes from simulated fair teams of the same shape.
    """
    reference = is_regular if is_regular.sum() > 1 else np.ones_like(is_regular)
    offsets = effects - np.median(effects[reference])
    untested = np.full(len(effects), np.nan)
    if not degrees:
        return offsets, untested, untested
    rng = np.random.default_rng(0)
    fair = rng.standard_normal((_N_DRAWS, noise.shape[1])) @ noise.T
    fair *= np.sqrt(degrees / rng.chisquare(degrees, (_N_DRAWS, 1)))

    def off_median(teams: Floats) -> Floats:
        return teams - np.median(teams[:, reference], axis=1, keepdims=True)

    # An outlier does not move the median, so their offset from it has a larger standard error.
    fair, apart = off_median(fair), off_median(fair + offsets) - offsets
    if_fair = np.maximum(np.sqrt(np.mean(fair**2, axis=0)), 1e-12)
    errors = np.maximum(np.sqrt(np.mean(apart**2, axis=0)), if_fair)
    # With only two reviewers, neither can be called the outlier.
    if is_regular.sum() < 3:
        return offsets, errors, untested
    largest = np.sort(np.max(np.abs(fair / if_fair)[:, is_regular], axis=1))
    exceeded = _N_DRAWS - np.searchsorted(largest, np.abs(offsets) / if_fair)
    return offsets, errors, np.where(is_regular, (exceeded + 1) / (_N_DRAWS + 1), np.nan)
