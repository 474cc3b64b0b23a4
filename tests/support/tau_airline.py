"""GPT-4o's 200 runs on tau-bench's airline tasks (Yao et al., arXiv:2406.12045, MIT)."""

import gzip
import json
from functools import cache
from pathlib import Path

import pytest

from goldgate.policy.trajectories import Trajectories

FOLDER = Path(__file__).parents[3] / "shared" / "data" / "tau_airline"
needs_tau_airline = pytest.mark.skipif(not FOLDER.is_dir(), reason=f"{FOLDER} is absent")


@cache
def runs():
    with gzip.open(FOLDER / "trajectories.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


@cache
def expected():
    return json.loads((FOLDER / "expected.json").read_text())


def policy(args="exact", compare="all_calls"):
    names = {
        call["function"]["name"]
        for run in runs()
        for message in run["messages"] + run["reference_messages"]
        for call in message.get("tool_calls") or ()
    }
    writes = expected()["write_tools"]
    tools = {n: {"effect": "write" if n in writes else "read", "args": args} for n in names}
    return Trajectories(tools=tools, compare=compare)
