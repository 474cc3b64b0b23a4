"""python -m benchmarks.simulations [STUDY ...] [--trials N]

Prints a Markdown table for each study, and exits with 1 if a figure misses its target.
"""

import argparse
import sys

import numpy as np
from benchmarks.simulations import coverage, drift, harshness, pass_rate
from benchmarks.simulations.study import Study

STUDIES: dict[str, Study] = {
    "alpha": coverage.alpha_coverage,
    "judge": coverage.judge_coverage,
    "verdicts": coverage.verdicts,
    "drift": drift.alarms,
    "pass-rate": pass_rate.estimators,
    "harshness": harshness.accusations,
}


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("studies", nargs="*", help=", ".join(STUDIES))
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.studies) - set(STUDIES):
        parser.error(f"no study is named {unknown.pop()!r}; choose from {', '.join(STUDIES)}")

    n_missed = 0
    for name in options.studies or STUDIES:
        print(f"\n## {name}\n")
        rows = STUDIES[name](np.random.default_rng(options.seed), options.trials)
        for index, (cells, is_met) in enumerate(rows):
            if index == 0:
                print("|", " | ".join(cells), "|\n" + "|---" * len(cells) + "|")
            print("|", " | ".join(cells.values()), "|" if is_met else "| MISSED", flush=True)
            n_missed += not is_met
    return int(n_missed > 0)


if __name__ == "__main__":
    sys.exit(main())
