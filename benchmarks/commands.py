"""python -m benchmarks.commands [--seed N]

Times every command, job and sensor on the simulated demo and on ten times its traffic. The sandbox
adds no latency and the request budget is lifted, so the time is Goldgate's own and the sandbox's.
"""

import os
import resource
import shlex
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
import dagster as dg
import requests

from goldgate.definitions import build_definitions
from goldgate.orchestration.instance import open_instance
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.sandbox import Sandbox
from goldgate.sandbox.demo import Demo, simulate
from goldgate.sandbox.model import judge_policy
from goldgate.tables.session import Query

SCALES = (1, 10)
GOLDGATE = [sys.executable, "-m", "goldgate.cli"]
JOB = [sys.executable, "-m", "benchmarks.history.job"]

SETTINGS = """
ingest: {request_share: 1000000}
evaluation: {target: 'app:answer', prompt: app, repetitions: 1, max_runs: 100000}
"""
# An app that does what each example recorded, so that it passes the gate and takes no time itself.
APP = """
import json
from goldgate.experiments.tools import replayable

LINES = open("data/exports/examples.jsonl")
EXAMPLES = {e["inputs"].get("question"): e for e in map(json.loads, LINES)}
NAMES = {call["tool"] for e in EXAMPLES.values() for call in e["trajectory"]["calls"]}
TOOLS = {name: replayable(lambda **arguments: None, name) for name in NAMES}

def answer(inputs, prompt):
    example = EXAMPLES[inputs.get("question")]
    for call in example["trajectory"]["calls"]:
        TOOLS[call["tool"]](**call["args"])
    return example["reference_outputs"]
"""
DISPUTE = Path(__file__).parents[1] / "pipelines/goldgate/cli/queries/demo_dispute.sql"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} ({self.cpu_seconds:.1f})"


@dataclass
class Stopwatch:
    costs: dict[str, Cost | str] = field(default_factory=dict)

    @contextmanager
    def timing(self, label: str, who: int = resource.RUSAGE_CHILDREN) -> Iterator[None]:
        def now() -> Cost:
            return Cost(time.perf_counter(), sum(resource.getrusage(who)[:2]))

        start = now()
        yield
        self.costs[label] = Cost(*(end - begun for end, begun in zip(now(), start, strict=True)))
        print(f"{label}: {self.costs[label]}", file=sys.stderr)

    def run(self, label: str, command: list[str]) -> None:
        with self.timing(label):
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{label} exited with {done.returncode}:\n{done.stdout}{done.stderr}")

    def command(self, name: str, arguments: str = "", note: str = "") -> None:
        self.run(f"`{name}`{note}", GOLDGATE + shlex.split(f"{name} {arguments}"))

    def job(self, name: str, note: str = "") -> None:
        self.run(f"Job `goldgate_{name}`{note}", [*JOB, name])

    def server(self, name: str, path: str, *arguments: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        label, started = f"`{name}`, until it answers", time.perf_counter()
        with self.timing(label):
            command = [*GOLDGATE, name, *arguments, "--port", str(port)]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            try:
                while not _answers(f"http://127.0.0.1:{port}{path}"):
                    if process.poll() is not None or time.perf_counter() > started + 300:
                        sys.exit(f"{name} did not start.")
                    time.sleep(0.1)
                seconds = time.perf_counter() - started
            finally:
                process.terminate()
                process.wait()
        self.costs[label] = self.costs[label]._replace(seconds=seconds)  # Stopping is left out.

    def sensors(self) -> None:
        """In this process and after a first tick, as Dagster keeps a code location loaded."""
        policy = load_policy()
        with open_instance(policy) as instance:
            for sensor in build_definitions(policy).sensors or ():
                cursor = _tick(sensor, instance, None)
                with self.timing(f"A tick of `{sensor.name}`", resource.RUSAGE_SELF):
                    _tick(sensor, instance, cursor)


def _answers(url: str) -> bool:
    with suppress(requests.ConnectionError):
        return requests.get(url, headers={"x-api-key": "any"}, timeout=300).ok
    return False


def _tick(sensor: dg.SensorDefinition, instance: dg.DagsterInstance, cursor: str | None) -> Any:
    with Project(load_policy()) as project:
        context = dg.build_sensor_context(instance, cursor, resources={"goldgate": project})
        return sensor.evaluate_tick(context).cursor


def _value(query: Query) -> Any:
    with Project(load_policy()) as project:
        return project.tables.value(query)


def time_everything(watch: Stopwatch, demo: Demo, sandbox: Sandbox) -> None:
    """In an order that gives each command real work to do."""
    command = watch.command
    command("--help")
    command("init", "--project support-agent")
    Path("goldgate.yaml").write_text(f"{demo.policy}\n{judge_policy(sandbox.url)}{SETTINGS}")
    Path("app.py").write_text(APP)
    command("doctor")
    command("run", note=", the first")
    command("run", note=", again")
    command("plan")
    command("status")
    command("explain", disputed := _value(DISPUTE))
    command("sql", "'select key, avg(score) from feedback group by key'")

    watch.sensors()
    final = {"run_id": disputed, "key": "correctness.final", "score": 1}
    sandbox.workspace.add_feedback(final, by=load_policy().leads[0])
    watch.job("decisions", ", one final")
    if disputed not in Path("data/exports/examples.jsonl").read_text():
        sys.exit("The settled run did not become an example.")
    command("audit")

    command("judge refresh")
    command("judge history")
    if _value("select max(verdict) from judge_history") == "promote":
        command("judge promote")
        command("judge rollback")
    else:
        watch.costs |= dict.fromkeys(("`judge promote`", "`judge rollback`"), "no candidate won")

    command("evaluate", "--name live --prompt-commit production")
    watch.job("regression_gate")
    command("compare", _value("select name from experiments order by start_time desc"))

    command("queue status")
    command("queue staffing")
    command("queue pause", "'Low judge score'")
    command("queue resume", "'Low judge score'")
    command("queue drain", "'Support review' --yes")
    command("rereview", "--where category=refund")
    command("forget", disputed)
    watch.job("maintenance")
    watch.server("ui", "/server_info")
    demo.scenario.write("scenario")
    watch.server("sandbox", "/api/v1/info", "scenario")


def measure(seed: int, scale: int) -> dict[str, Cost | str]:
    demo, watch = simulate(seed, scale=scale), Stopwatch()
    old, new = demo.scenario.prompts[0]["commits"]
    commits = [old | {"tags": ["production"]}, new | {"tags": []}]
    demo.scenario.prompts.append({"name": "app", "commits": commits})
    with Sandbox(demo.scenario) as sandbox, TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(LANGSMITH_ENDPOINT=sandbox.url, LANGCHAIN_BASE_URL=sandbox.url)
        time_everything(watch, demo, sandbox)
        if scale == 1:
            watch.command("demo")
    return watch.costs


@click.command(help=__doc__)
@click.option("--seed", default=99, show_default=True)
def main(seed: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Servers would inherit an ignored one.
    inherited = ("LANGSMITH_", "LANGCHAIN_", "GOLDGATE_", "DAGSTER_", "PYTHONDONTWRITEBYTECODE")
    for name in [name for name in os.environ if name.startswith(inherited)]:
        del os.environ[name]
    root = str(Path(__file__).parents[1])
    os.environ.update(LANGSMITH_API_KEY="any", DAGSTER_DISABLE_TELEMETRY="1", PYTHONPATH=root)
    small, large = (measure(seed, scale) for scale in SCALES)
    print("| Seconds (CPU seconds) | The demo | Ten times its size |\n|---|---|---|")
    for label in small | large:
        print(f"| {label} | {small.get(label, '')} | {large.get(label, '')} |")


if __name__ == "__main__":
    main()
