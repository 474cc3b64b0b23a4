"""How often a 95% interval holds the truth. Target: 93% to 98%."""

from collections import Counter
from itertools import product

import numpy as np
from benchmarks.simulations.study import Rows
from scipy.special import ndtri

from goldgate.policy.calibration import Calibration
from goldgate.stats.agreement import Agreement, measure_agreement
from goldgate.stats.alpha import Level
from goldgate.stats.arrays import Floats
from goldgate.stats.association import cohen_kappa, spearman
from goldgate.stats.intervals import Estimate
from goldgate.stats.sample import Sample
from goldgate.stats.verdicts import rubric_verdict

# Each scale is a normal score, cut where these shares of the runs lie below.
SCALES: dict[str, tuple[Level, list[float]]] = {
    "Binary, balanced": ("nominal", [0.5]),
    "Binary, 90% pass": ("nominal", [0.1]),
    "Five-point, balanced": ("ordinal", [0.1, 0.25, 0.5, 0.8]),
    "Five-point, 90% pass": ("ordinal", [0.02, 0.05, 0.1, 0.5]),
    "Continuous": ("interval", []),
}
POPULATION = 1_000_000
"""So many runs that a figure measured on them stands for the truth."""


def scores(rng: np.random.Generator, shape: tuple[int, int], scale: str, shared: float) -> Floats:
    """A run-by-rater table in which `shared` of the variance belongs to the run."""
    quality, noise = rng.normal(size=(shape[0], 1)), rng.normal(size=shape)
    latent = np.sqrt(shared) * quality + np.sqrt(1 - shared) * noise
    cuts = SCALES[scale][1]
    return np.searchsorted(ndtri(cuts), latent).astype(float) if cuts else latent


def agreement(table: Floats, scale: str) -> Agreement:
    items = np.repeat(np.arange(len(table)), table.shape[1])
    return measure_agreement(items, table.ravel(), SCALES[scale][0])


def is_honest(rates: list[float]) -> bool:
    return all(0.93 <= rate <= 0.98 for rate in rates)


def alpha_coverage(rng: np.random.Generator, trials: int) -> Rows:
    for scale, n_reviewers in product(SCALES, (2, 3)):
        cells, rates = {"Scale": scale, "Reviewers": str(n_reviewers)}, []
        for name, shared in {"Weak": 0.5, "Strong": 0.9}.items():
            truth = agreement(scores(rng, (POPULATION, n_reviewers), scale, shared), scale).alpha
            for n_runs in (100, 1000):
                tables = (scores(rng, (n_runs, n_reviewers), scale, shared) for _ in range(trials))
                found = [agreement(table, scale) for table in tables]
                rates.append(np.mean([a.alpha_low <= truth <= a.alpha_high for a in found]))
                cells[f"{name}, {n_runs} runs"] = f"{rates[-1]:.1%}"
        yield cells, is_honest(rates)


def verdicts(rng: np.random.Generator, trials: int) -> Rows:
    scale, min_runs = "Binary, balanced", Calibration().min_runs
    for (name, shared), n_runs in product({"Coin flips": 0, "Strong": 0.9}.items(), (30, 50, 100)):
        found = Counter(
            rubric_verdict(agreement(scores(rng, (n_runs, 2), scale, shared), scale), 0.4, min_runs)
            for _ in range(trials)
        )
        cells = {"Reviewers": name, "Runs": str(n_runs)}
        for verdict in ("reliable", "unclear_rubric", "too_few_runs"):
            cells[verdict] = f"{found[verdict] / trials:.1%}"
        yield cells, n_runs > 30 or found["too_few_runs"] == trials


def judge_figures(
    rng: np.random.Generator, n_runs: int, scale: str, is_weighted: bool
) -> dict[str, Estimate | None]:
    judge, human = scores(rng, (n_runs, 2), scale, 0.85).T
    sample = Sample(rng.choice([1.0, 3.0 if is_weighted else 1.0], n_runs), np.arange(n_runs))
    pass_at = 1 if SCALES[scale][0] == "nominal" else 3
    judge_passes, human_passes = judge >= pass_at, human >= pass_at
    classes = np.eye(2)
    return {
        "Agreement": sample.share(judge_passes == human_passes),
        "Kappa": cohen_kappa(sample, classes[judge_passes * 1], classes[human_passes * 1]),
        "TPR": sample.share(judge_passes, among=human_passes),
        "TNR": sample.share(~judge_passes, among=~human_passes),
        "Spearman": spearman(sample, judge, human),
        "Difference": sample.mean(judge - human),
    }


def judge_coverage(rng: np.random.Generator, trials: int) -> Rows:
    for scale in list(SCALES)[:4]:
        truths = judge_figures(rng, POPULATION, scale, False)
        for n_runs, is_weighted in ((100, False), (100, True), (1000, True)):
            found = [judge_figures(rng, n_runs, scale, is_weighted) for _ in range(trials)]
            rates = {
                name: np.mean(
                    [f[name].low <= truth.value <= f[name].high for f in found if f[name]]
                )
                for name, truth in truths.items()
            }
            cells = {"Scale": scale, "Runs": f"{n_runs}{', weighted' * is_weighted}"}
            yield cells | {k: f"{v:.1%}" for k, v in rates.items()}, is_honest([*rates.values()])
