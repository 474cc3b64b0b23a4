"""Trajectory matching against agentevals: `python benchmarks/trajectories.py [RUNS]`.

Each side is given the same recorded conversations as OpenAI messages, and so does its own
parsing. The runs are GPT-4o's 200 on tau-bench's airline tasks, repeated.
"""

import gzip
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
from agentevals.trajectory.match import create_trajectory_match_evaluator

from goldgate.policy.trajectories import Trajectories
from goldgate.trajectories.extraction import calls_in
from goldgate.trajectories.matching import mismatch

SOURCE = Path(__file__).parents[2] / "shared/data/tau_airline/trajectories.jsonl.gz"
# On whole conversations agentevals' `strict` stops at the message count, and compares no calls.
MODES = ("unordered", "subset", "superset")
POLICY = Trajectories()
EVALUATORS = {mode: create_trajectory_match_evaluator(trajectory_match_mode=mode) for mode in MODES}


def with_goldgate(run: dict[str, Any], mode: str) -> bool:
    calls = calls_in(run["messages"], POLICY)
    reference = calls_in(run["reference_messages"], POLICY)
    return mismatch(calls, reference, mode, POLICY) is None


def with_agentevals(run: dict[str, Any], mode: str) -> bool:
    result = EVALUATORS[mode](outputs=run["messages"], reference_outputs=run["reference_messages"])
    return bool(result["score"])


def timed(match: Callable[[dict[str, Any], str], bool], count: int) -> tuple[float, list[bool]]:
    runs = [orjson.loads(line) for line in gzip.decompress(SOURCE.read_bytes()).splitlines()]
    started = time.process_time()
    verdicts = [match(runs[at % len(runs)], MODES[at % len(MODES)]) for at in range(count)]
    return time.process_time() - started, verdicts


def main(count: int = 10_000) -> None:
    if not SOURCE.exists():
        sys.exit(f"{SOURCE} is absent.")
    os.environ["LANGSMITH_TRACING"] = "false"
    ours, our_verdicts = timed(with_goldgate, count)
    theirs, their_verdicts = timed(with_agentevals, count)
    if our_verdicts != their_verdicts:
        sys.exit("The verdicts differ.")
    print(f"{count:,} runs, {sum(our_verdicts):,} matches, the same on both sides")
    print(f"goldgate {ours:.2f} s, agentevals {theirs:.2f} s of CPU: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
