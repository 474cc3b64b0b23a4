"""How often the promotion rule promotes, on simulated pass/fail judges.

Run: python benchmarks/promotion.py [--sets N]
"""

import argparse
from collections.abc import Iterator

import numpy as np
from scipy.stats import binomtest

from goldgate.judge.promotion import Graded, decide
from goldgate.judge.questions import Question
from goldgate.policy.judge import Judge
from goldgate.policy.rubric import RubricKey

KEY = "correct"
PASS_RATE = 0.8
PRODUCTION_ACCURACY = 0.85
DISCORDANT = 0.15

CASES = (  # held-out runs, the candidate's accuracy, candidates tried on the one set
    (30, 0.85, 1),
    (200, 0.85, 1),
    (500, 0.85, 1),
    (200, 0.85, 10),
    (200, 0.90, 1),
    (500, 0.90, 1),
)


def trials(rng: np.random.Generator, n_runs: int, accuracy: float) -> Iterator[list[Graded]]:
    """One held-out set and one production judge, against one new candidate after another."""
    human = rng.random(n_runs) < PASS_RATE
    production_is_right = rng.random(n_runs) < PRODUCTION_ACCURACY
    gain = accuracy - PRODUCTION_ACCURACY
    spoils = (DISCORDANT - gain) / 2 / PRODUCTION_ACCURACY
    mends = (DISCORDANT + gain) / 2 / (1 - PRODUCTION_ACCURACY)
    production = human == production_is_right
    while True:
        candidate = production ^ (rng.random(n_runs) < np.where(production_is_right, spoils, mends))
        rows = np.column_stack([human, production, candidate]).astype(float).tolist()
        yield [Graded(str(i), {KEY: h}, {KEY: p}, {KEY: c}) for i, (h, p, c) in enumerate(rows)]


def promotions(n_sets: int, n_runs: int, accuracy: float, n_trials: int) -> tuple[int, int]:
    """On how many sets some candidate is promoted: by Goldgate, and by "higher score wins"."""
    rng = np.random.default_rng([n_runs, round(100 * accuracy), n_trials])
    questions, max_drop = [Question(KEY, RubricKey(scale="binary"))], Judge().max_rate_drop
    ours = higher_wins = 0
    for _ in range(n_sets):
        numbered = zip(range(1, n_trials + 1), trials(rng, n_runs, accuracy), strict=False)
        decisions = [decide(r, questions, trial=k, max_rate_drop=max_drop) for k, r in numbered]
        ours += any(decision.verdict == "promote" for decision in decisions)
        higher_wins += any(decision.gain > 0 for decision in decisions)
    return ours, higher_wins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=4000, help="simulated held-out sets per row")
    n_sets = parser.parse_args().sets
    print("| Held-out runs | Candidate | Trials | Promoted (95% interval) | Higher score wins |")
    print("|---|---|---|---|---|")
    for n_runs, accuracy, n_trials in CASES:
        ours, higher_wins = promotions(n_sets, n_runs, accuracy, n_trials)
        low, high = binomtest(ours, n_sets).proportion_ci(method="wilson")
        promoted = f"{ours / n_sets:.1%} ({low:.1%} to {high:.1%})"
        print(
            f"| {n_runs} | {accuracy:.0%} | {n_trials} | {promoted} | {higher_wins / n_sets:.0%} |"
        )


if __name__ == "__main__":
    main()
