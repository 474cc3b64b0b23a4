"""python -m benchmarks.simulations [STUDY ...] [--trials N]

Prints a Markdown table for each study, and exits with 1 if a figure misses its target.
"""

import argparse
import sys

import numpy as np
from benchmarks.simulations import coverage, drift, harshness, pass_rate, public_ratings, quality
from benchmarks.simulations.study import Study

STUDIES: dict[str, Study] = {
    "alpha": coverage.alpha_coverage,
    "judge": coverage.judge_coverage,
    "verdicts": coverage.verdicts,
    "drift": drift.alarms,
    "pass-rate": pass_rate.estimators,
    "harshness": harshness.accusations,
    "slices": quality.coverage,
    "false-findings": quality.false_findings,
    "falls": quality.delays,
}
# These need the public ratings or `cje-eval`, and run only by name.
NAMED_STUDIES: dict[str, Study] = {
    "real-errors": public_ratings.errors,
    "real-coverage": public_ratings.coverage,
    "speed": public_ratings.speed,
    "second-opinions": public_ratings.second_opinions,
}


def main() -> int:
    known = STUDIES | NAMED_STUDIES
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("studies", nargs="*", help=", ".join(known))
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.studies) - set(known):
        parser.error(f"no study is named {unknown.pop()!r}; choose from {', '.join(known)}")

    n_missed = 0
    for name in options.studies or STUDIES:
        print(f"\n## {name}\n")
        rows = known[name](np.random.default_rng(options.seed), options.trials)
        for index, (cells, is_met) in enumerate(rows):
            if index == 0:
                print("|", " | ".join(cells), "|\n" + "|---" * len(cells) + "|")
            print("|", " | ".join(cells.values()), "|" if is_met else "| MISSED", flush=True)
            n_missed += not is_met
    return int(n_missed > 0)


if __name__ == "__main__":
    sys.exit(main())
