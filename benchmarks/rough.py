"""python -m benchmarks.rough

Times the main commands and jobs on the rough workspace's order desk, a simulated LangGraph agent
whose traces come from the real tracer. The larger size plays its conversations ten times, each
opening with a pasted letter of 20 KB. The sandbox adds no latency and the budget is lifted.
"""

import json
import os
import random
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.isolation import isolate
from benchmarks.stopwatch import Cost, Stopwatch, print_costs
from faker import Faker

from goldgate.sandbox import Sandbox

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support import rough
from support.rough import orders
from support.rough.recording import Recording, RoughWorkspace, Traffic

SIZES = {"The order desk": (1, 0), "Ten times, with 20 KB letters": (10, 20_000)}
DAGSTER = [sys.executable, "-m", "dagster", "job", "execute", "-m", "goldgate.definitions", "-j"]


class Round(Traffic):
    """The same conversations again, with other customers."""

    def __init__(self, recording: Recording, number: int, letter_bytes: int) -> None:
        super().__init__(recording, orders.POLICY["project"])
        fake = Faker()
        fake.seed_instance(number)
        self._number, self._letter_bytes = number, letter_bytes
        self._sentences, self._rng = fake.sentences(2_000), random.Random(number)

    def send(self, label: str, app: Any, inputs: Any, thread: str, *review: Any) -> Any:
        if label.endswith(": 1"):
            [(role, opening)] = inputs["messages"]
            letter = self._rng.choices(self._sentences, k=self._letter_bytes // 36)
            inputs = {"messages": [(role, " ".join([opening, *letter]))]}
        own = f" in round {self._number}"
        return super().send(label + own, app, inputs, thread + own, *review)


def simulate(rounds: int, letter_bytes: int) -> RoughWorkspace:
    with Recording([orders.POLICY]) as recording:
        for number in range(rounds):
            orders.play(Round(recording, number, letter_bytes))
    return recording.workspace


def measure(rounds: int, letter_bytes: int) -> dict[str, Cost | str]:
    workspace, watch = simulate(rounds, letter_bytes), Stopwatch()
    [policy] = workspace.policies.values()
    policy |= {"ingest": {"request_share": 1e6}}
    megabytes = len(json.dumps(workspace.scenario.runs, default=str)) / 1e6
    watch.costs["Turns, and MB of traces"] = f"{len(workspace.runs)}, {megabytes:.0f}"
    with Sandbox(workspace.scenario) as sandbox, TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(LANGSMITH_ENDPOINT=sandbox.url, LANGCHAIN_BASE_URL=sandbox.url)
        Path("goldgate.yaml").write_text(json.dumps(policy, default=str))
        rough.install_apps(Path())
        watch.command("doctor")
        watch.command("run", note=", the first")
        watch.command("run", note=", again")
        for name in ("plan", "status", "audit"):
            watch.command(name)
        watch.command("evaluate", "--name main")
        os.environ["DAGSTER_HOME"] = str(Path("data/dagster").absolute())
        for job in ("goldgate_decisions", "goldgate_audit"):
            watch.run(f"`dagster job execute -j {job}`", [*DAGSTER, job])
        del os.environ["DAGSTER_HOME"]
    return watch.costs


if __name__ == "__main__":
    isolate()
    print_costs({title: measure(*size) for title, size in SIZES.items()})
