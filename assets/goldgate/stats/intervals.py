"""A figure with its 95% interval, and the interval for a share."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from goldgate.stats.arrays import Floats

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
