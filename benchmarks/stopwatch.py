"""Times Goldgate's commands, jobs, sensors and servers, from the folder of a policy."""

import resource
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import dagster as dg
import requests

from goldgate.definitions import build_definitions
from goldgate.orchestration.instance import open_instance
from goldgate.policy import load_policy
from goldgate.project import Project

GOLDGATE = [sys.executable, "-m", "goldgate.cli"]
JOB = [sys.executable, "-m", "benchmarks.history.job"]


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


def print_costs(columns: Mapping[str, Mapping[str, Cost | str]]) -> None:
    print(f"| Seconds (CPU seconds) | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for label in dict.fromkeys(label for costs in columns.values() for label in costs):
        cells = (str(costs.get(label, "")) for costs in columns.values())
        print(f"| {label} | {' | '.join(cells)} |")
