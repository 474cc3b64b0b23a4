"""Outliers on a five-point scale with noise of SD 0.7, at about 100 shared runs a reviewer.

Target: one who is half a point harsh is found 9 times in 10, and a fair team has someone accused
at most 1 time in 20.
"""

import numpy as np
from benchmarks.simulations.study import Rows

from goldgate.policy.calibration import Calibration
from goldgate.stats.arrays import Flags
from goldgate.stats.harshness import measure_harshness

MARGIN = Calibration().outlier_margin


def outliers(
    rng: np.random.Generator,
    team: tuple[int, int],
    harshness: float = 0,
    queue_difficulty: float = 0,
    is_binary: bool = False,
    n_keys: int = 1,
) -> Flags:
    """Reviewer 0 is the harsh one, or the one whose runs are worse."""
    n_reviewers, per_run = team
    n_runs = 100 * n_reviewers // per_run
    reviewers = rng.random((n_runs, n_reviewers)).argsort(axis=1)[:, :per_run]
    is_first = reviewers == 0
    quality = rng.normal(3.3, 0.8, n_runs) - queue_difficulty * is_first.any(axis=1)
    scores = quality[:, None] + rng.normal(0, 0.7, reviewers.shape) - harshness * is_first
    values = (scores > 1.94) * 1.0 if is_binary else scores.round().clip(1, 5)
    items = np.repeat(np.arange(n_runs), per_run)
    margin = MARGIN * (1 if is_binary else 4)
    found = measure_harshness(
        items, reviewers.ravel(), values.ravel(), margin=margin, n_keys=n_keys
    )
    return found.is_outlier


def accusations(rng: np.random.Generator, trials: int) -> Rows:
    for team in ((3, 3), (4, 2), (5, 3), (8, 2), (8, 3), (20, 3)):
        found = np.mean([outliers(rng, team, harshness=0.5)[0] for _ in range(trials)])
        among_keys = np.mean([outliers(rng, team, 0.5, n_keys=4)[0] for _ in range(trials)])
        accused = {
            name: np.mean([outliers(rng, team, **case).any() for _ in range(trials)])
            for name, case in {
                "Fair team accused": {},
                "... when one has the hard queue": {"queue_difficulty": 1},
                "... on a binary key, 90% pass": {"is_binary": True},
            }.items()
        }
        cells = {"Reviewers": str(team[0]), "Per run": str(team[1]), "Found": f"{found:.1%}"}
        cells["... on one key of four"] = f"{among_keys:.1%}"
        cells |= {name: f"{rate:.1%}" for name, rate in accused.items()}
        yield cells, found >= 0.9 and max(accused.values()) <= 0.05
