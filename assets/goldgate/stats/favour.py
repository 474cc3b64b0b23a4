"""Two ways in which a judge can be wrong by rule: whom it favours, and where it draws the line."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from goldgate.stats.arrays import Flags, Floats, centred, sum_by
from goldgate.stats.intervals import Estimate, clustered_variance
from goldgate.stats.sample import Sample

_MIN_RUNS = 20
_FOLDS = 10


def favour(
    sample: Sample, judge: Floats, human: Floats, is_in: Flags, error: float
) -> Estimate | None:
    """How much more often the judge passes a slice's runs than others that people rate the same.

    Plain leniency would blame the judge wherever runs are worse, as there is more to miss.
    """
    if min(is_in.sum(), (~is_in).sum()) < _MIN_RUNS:
        return None
    verdicts = np.unique(human, return_inverse=True)[1]
    inside, passes = centred(np.column_stack([is_in, judge]), verdicts, sample.weights).T
    if (spread := sample.weights @ inside**2) < 1e-9:
        return None
    gap = float(sample.weights @ (inside * passes) / spread)
    leverage = sample.weights * inside / spread
    variance, degrees = clustered_variance(leverage * (passes - gap * inside), sample.threads)
    # A small slice on which the judge happened to make no mistake would otherwise seem exact.
    variance = max(variance, float(leverage @ leverage * sample.average(passes**2)))
    reach = float(stdtrit(degrees, 1 - error / 2) * np.sqrt(variance))
    return Estimate(gap, gap - reach, gap + reach)


class CutOff(NamedTuple):
    score: float
    agreement: float
    """Out of fold."""


def better_cut_off(sample: Sample, scores: Floats, judge: Floats, human: Floats) -> CutOff | None:
    """The lowest score that should pass, if on unseen runs that surely beats the judge's verdicts.

    It must also gain with passes and failures weighted equally, or it might just pass nearly all.
    """
    levels, codes = np.unique(scores, return_inverse=True)
    if len(levels) < 3 or len(scores) < 2 * _MIN_RUNS or not 0 < human.mean() < 1:
        return None

    def best(among: Flags) -> int:
        gains = sum_by(codes, among * sample.weights * (2 * human - 1), len(levels))
        return int(np.argmax(np.cumsum(gains[::-1])[::-1][1:])) + 1

    folds = sample.clusters % _FOLDS
    passes = codes >= np.array([best(folds != fold) for fold in range(_FOLDS)])[folds]
    gains = np.abs(judge - human) - np.abs(passes - human)
    rate = sample.average(human)
    balanced = gains * (human / rate + (1 - human) / (1 - rate))
    if not all((gain := sample.mean(each)) and gain.low > 0 for each in (gains, balanced / 2)):
        return None
    return CutOff(float(levels[best(folds >= 0)]), sample.average(1 - np.abs(passes - human)))
