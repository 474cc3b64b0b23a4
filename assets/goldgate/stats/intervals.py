"""A figure with its 95% interval, and the interval for a share."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from goldgate.stats.arrays import Codes, Floats, sum_by

Z_95 = float(ndtri(0.975))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson_limits(share: Floats | float, n: Floats | float) -> tuple[Floats, Floats]:
    """Wilson's limits. `n` may be an effective sample size, and so fractional."""
    centre = n * share + Z_95**2 / 2
    reach = Z_95 * np.sqrt(n * share * (1 - share) + Z_95**2 / 4)
    low, high = (centre - reach) / (n + Z_95**2), (centre + reach) / (n + Z_95**2)
    return np.clip(low, 0, share), np.clip(high, share, 1)


def clustered_variance(parts: Floats, threads: Codes) -> tuple[float, int]:
    """The variance of a sum of centred parts, one for each run, and its degrees of freedom.

    `threads` numbers each run's thread from zero. Clustering never lowers the variance. If all
    runs share one thread id, it is ignored as hard-coded.
    """
    of_threads = sum_by(threads, parts)
    degrees = max((len(of_threads) if len(of_threads) > 1 else len(parts)) - 1, 1)
    return float(max(of_threads @ of_threads, parts @ parts)) * (degrees + 1) / degrees, degrees


def t_reach(variance: float, degrees: int) -> float:
    """Half the width of a t interval."""
    return float(stdtrit(degrees, 0.975) * np.sqrt(variance))
