"""Alarms at 30 runs a day after a four-week baseline, over all three charts of a binary key.

Target: at most 0.25 false alarms a year, and a fall from 85% to 70% caught in a median of 4 days.
"""

import numpy as np
from benchmarks.simulations.study import Rows

from goldgate.policy.calibration import Drift
from goldgate.stats.arrays import Flags, Floats
from goldgate.stats.drift import agreement_evidence, cusum, shift_evidence

POLICY = Drift()
RUNS_A_DAY = 30

# The shares of runs that the judge wrongly fails and wrongly passes, before and after a change.
CHANGES = {
    "85% to 70%, errors both ways": ((0.075, 0.075), (0.15, 0.15)),
    "85% to 70%, turning lenient": ((0.03, 0.12), (0.03, 0.27)),
    "85% throughout, turning harsh": ((0.0, 0.15), (0.15, 0.0)),
    "97% to 82%, turning harsh": ((0.015, 0.015), (0.165, 0.015)),
}


def errors(rng: np.random.Generator, shares: tuple[float, float], n_days: int) -> Floats:
    return rng.multinomial(RUNS_A_DAY, [*shares, 1 - sum(shares)], n_days)[:, :2].astype(float)


def cusum_alarms(days: Floats) -> Flags:
    n_runs = np.full(len(days), float(RUNS_A_DAY))
    is_baseline = np.arange(len(days)) < POLICY.baseline_days
    n_wrong, totals = days.sum(axis=1), days[:, 1] - days[:, 0]
    charts = [
        agreement_evidence(n_runs, n_runs - n_wrong, is_baseline, POLICY.agreement_drop),
        shift_evidence(n_runs, totals, n_wrong, is_baseline, POLICY.score_shift),
        shift_evidence(n_runs, totals, n_wrong, is_baseline, -POLICY.score_shift),
    ]
    is_alarm = np.any([cusum(chart, POLICY.threshold).is_alarm for chart in charts], axis=0)
    return is_alarm[POLICY.baseline_days :]


def window_alarms(days: Floats) -> Flags:
    """The usual rule: a week's agreement is five points under the baseline's. A spell is one."""
    wrong = days.sum(axis=1) / RUNS_A_DAY
    weekly = np.convolve(wrong, np.ones(7) / 7)[POLICY.baseline_days : len(days)]
    return np.diff(weekly > wrong[: POLICY.baseline_days].mean() + 0.05, prepend=0) > 0


def alarms(rng: np.random.Generator, trials: int) -> Rows:
    for name, (before, after) in CHANGES.items():
        cells, is_met = {"Change in agreement": name}, True
        for rule, detect in {"CUSUM": cusum_alarms, "7-day window": window_alarms}.items():
            false_alarms, delays = [], []
            for _ in range(trials):
                year = errors(rng, before, POLICY.baseline_days + 365)
                false_alarms.append(detect(year).sum())
                changed = np.vstack([year[: POLICY.baseline_days], errors(rng, after, 60)])
                delays.append(np.argmax(np.append(detect(changed), True)) + 1)
            median, late = np.quantile(delays, [0.5, 0.9], method="higher")
            cells[f"{rule}: false alarms a year"] = f"{np.mean(false_alarms):.2f}"
            cells[f"{rule}: median days (90th percentile)"] = (
                f"{median} ({late})" if median <= 60 else "not caught"
            )
            if detect is cusum_alarms:
                is_met = np.mean(false_alarms) <= 0.25 and median <= 4
        yield cells, is_met
