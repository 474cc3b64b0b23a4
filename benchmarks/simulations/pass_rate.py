"""Estimates of a true pass rate of 80% from 200 random reviews and 400 of flagged runs.

The judge passes 95% of good runs and 40% of bad ones. Target: the corrected rate is unbiased.
"""

from collections import defaultdict

import numpy as np
from benchmarks.simulations.study import Rows

from goldgate.stats.arrays import Flags
from goldgate.stats.intervals import Estimate
from goldgate.stats.pass_rate import overall_rate
from goldgate.stats.predictor import fit
from goldgate.stats.sample import Sample

TRUE_RATE, N_RUNS, N_RANDOM = 0.8, 20_000, 200
CORRECTED = "Corrected"


def corrected_pass_rate(
    sample: Sample, judge: Flags, human: Flags, judge_rate: float, n_runs: int
) -> Estimate:
    predictor = fit(sample, 3.0 * judge[:, None], 1.0 * human)
    totals = np.array([3 * judge_rate * n_runs])
    return overall_rate(sample, 1.0 * human, predictor, n_runs, totals)


def estimators(rng: np.random.Generator, trials: int) -> Rows:
    found = defaultdict(list)
    for _ in range(trials):
        human = rng.random(N_RUNS) < TRUE_RATE
        judge = rng.random(N_RUNS) < np.where(human, 0.95, 0.4)
        drawn = rng.choice(N_RUNS, N_RANDOM, replace=False)
        flagged = rng.choice(np.flatnonzero(~judge), 2 * N_RANDOM, replace=False)
        corrected = corrected_pass_rate(
            Sample.simple(N_RANDOM), judge[drawn], human[drawn], judge.mean(), N_RUNS
        )
        found["The judge's raw rate"].append(judge.mean())
        found["All reviews pooled"].append(human[np.union1d(drawn, flagged)].mean())
        found["Random reviews alone"].append(human[drawn].mean())
        found[CORRECTED].append(corrected.value)
    for name, rates in found.items():
        mean, spread = np.mean(rates), np.std(rates)
        is_unbiased = abs(mean - TRUE_RATE) < 3 * spread / np.sqrt(trials)
        cells = {"Estimator": name, "Mean": f"{mean:.3f}", "SD": f"{spread:.3f}"}
        yield cells, is_unbiased or name != CORRECTED
