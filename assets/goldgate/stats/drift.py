"""Likelihood-ratio CUSUMs that compare each day with a frozen baseline."""

from dataclasses import dataclass

import numpy as np

from goldgate.stats.arrays import Codes, Flags, Floats


@dataclass(frozen=True)
class Chart:
    """One entry for each day."""

    evidence: Floats
    """The cumulative sum. It starts again from zero on the day after an alarm."""
    is_alarm: Flags
    is_drifting: Flags
    """From an alarm until later days have given as much evidence of a return to the baseline."""


def baseline_length(days: Codes, n_runs: Floats, min_days: int, min_runs: int) -> int:
    """How many of the ascending day numbers it takes to span `min_days` and hold `min_runs`."""
    is_complete = (days - days[:1] >= min_days) & (np.cumsum(n_runs) - n_runs >= min_runs)
    return int(np.sum(~is_complete))


def agreement_evidence(n_runs: Floats, n_agreed: Floats, is_baseline: Flags, drop: float) -> Floats:
    """Each later day's log likelihood ratio for agreement having fallen by `drop`."""
    usual = (n_agreed[is_baseline].sum() + 1) / (n_runs[is_baseline].sum() + 2)
    fallen = max(usual - drop, usual / 2)
    of_agreed, of_differed = np.log(fallen / usual), np.log((1 - fallen) / (1 - usual))
    return np.where(is_baseline, 0.0, n_agreed * of_agreed + (n_runs - n_agreed) * of_differed)


def shift_evidence(
    n_runs: Floats, totals: Floats, squares: Floats, is_baseline: Flags, shift: float
) -> Floats:
    """The same for the mean of a difference having moved by `shift`, which may be negative.

    `totals` and `squares` are each day's sum of the differences and of their squares.
    """
    n = max(n_runs[is_baseline].sum(), 1)
    mean = totals[is_baseline].sum() / n
    # The floor keeps one stray run from raising an alarm on a judge that had been exact.
    variance = max(squares[is_baseline].sum() / n - mean**2, 4 * shift**2)
    # The baseline is itself a sample. Starting from the edge of its error leaves most of the
    # allowance for false alarms to the agreement chart.
    usual = mean + np.sign(shift) * 2 * np.sqrt(variance / n)
    return np.where(is_baseline, 0.0, shift * (totals - n_runs * (usual + shift / 2)) / variance)


def cusum(daily_evidence: Floats, threshold: float) -> Chart:
    sums, is_drifting = np.zeros(len(daily_evidence)), np.zeros(len(daily_evidence), dtype=bool)
    total = doubt = 0.0
    for day, evidence in enumerate(daily_evidence.tolist()):
        sums[day] = total = max(total + evidence, 0)
        if total >= threshold:
            total, doubt = 0, threshold
        elif doubt > 0:
            doubt = min(doubt + evidence, threshold)
        is_drifting[day] = doubt > 0
    return Chart(sums, sums >= threshold, is_drifting)
