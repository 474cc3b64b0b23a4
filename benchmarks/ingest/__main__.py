import json
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from benchmarks.ingest import rendered
from benchmarks.ingest.traffic import KEYS, PROJECT, Traffic
from benchmarks.isolation import isolate

from goldgate.sandbox import Before, Sandbox, Switches

BASELINES = ("sdk", "dlt")
STEADY_ROWS = {"goldgate": 402_000, "threads": 402_000, "sdk": 33_500, "dlt": 33_500}
LIKE_CLOUD = Switches(latency_ms=100, rate_limits=True)
NO_LIMITS = {"request_share": 1e6}


@dataclass(frozen=True)
class Result:
    seconds: float
    cpu_seconds: float
    megabytes: float
    answer: list[list[int]]

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.cpu_seconds:6.1f} s CPU {self.megabytes:6.0f} MB"


def python(url: str, key: str, policy: dict[str, Any], *arguments: str) -> str:
    """Runs a module in a new folder. Rate limits are per key, so each side has its own."""
    with TemporaryDirectory() as folder:
        Path(folder, "goldgate.yaml").write_text(json.dumps(policy))
        environment = os.environ | {"LANGSMITH_ENDPOINT": url, "LANGSMITH_API_KEY": key}
        command = [sys.executable, "-m", *arguments]
        return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def measure(side: str, url: str, traffic: Traffic, *kinds: str, **ingest: Any) -> Result:
    arguments = ("benchmarks.ingest.sides", side, PROJECT, traffic.start.isoformat(), *kinds)
    return Result(**json.loads(python(url, side, traffic.policy(**ingest), *arguments)))


def compare(title: str, ours: Result, theirs: dict[str, Result]) -> None:
    if any(result.answer != ours.answer for result in theirs.values()):
        sys.exit(f"{title}: the sides loaded different rows.")
    print(f"{title}: {' + '.join(f'{count:,}' for count, _ in ours.answer)} rows")
    print(f"  goldgate {ours}")
    for side, result in theirs.items():
        speed, cpu = result.seconds / ours.seconds, result.cpu_seconds / ours.cpu_seconds
        memory = ours.megabytes / result.megabytes
        print(f"  {side:8} {result}  {speed:.1f}x, {cpu:.1f}x by CPU, {memory:.0%} of its memory")


@contextmanager
def rendered_pages(traffic: Traffic, *kinds: str) -> Iterator[str]:
    ours, theirs = multiprocessing.Pipe()
    arguments = (traffic, kinds, theirs)
    server = multiprocessing.Process(target=rendered.serve, args=arguments, daemon=True)
    server.start()
    try:
        yield ours.recv()
    finally:
        server.kill()


@click.group()
def main() -> None:
    """Times ingest on simulated traffic, and checks that every side loaded the same rows."""


@main.command()
@click.option("--rows", default=300_000, help="Feedback rows. There is a run for every five.")
def pages(rows: int) -> None:
    """From pre-rendered pages, with no latency or limits."""
    # At the smaller number of runs, most of each side's memory is its libraries.
    for kind, size, sides in (
        ("feedback", rows, BASELINES),
        ("runs", rows, BASELINES),
        ("runs", rows * len(KEYS), ("sdk",)),
    ):
        traffic = Traffic(size, days=28)
        with rendered_pages(traffic, kind) as url:
            ours = measure("goldgate", url, traffic, kind, **NO_LIMITS)
            compare(kind, ours, {side: measure(side, url, traffic, kind) for side in sides})


@main.command()
def memory() -> None:
    """Goldgate alone, on one day of growing size."""
    for rows in (250_000, 1_000_000):
        traffic = Traffic(rows, days=1)
        with rendered_pages(traffic, "runs", "feedback") as url:
            result = measure("goldgate", url, traffic, "runs", "feedback", **NO_LIMITS)
            compare("one day", result, {})


@main.command()
@click.option("--rows", default=150_000, help="Feedback rows. There is a run for every five.")
def backfill(rows: int) -> None:
    """A load that fits in the first minute's budget, at 100 ms latency. Each side runs alone."""
    traffic, kinds = Traffic(rows, days=60), ("runs", "feedback")
    with Sandbox(traffic.scenario(), LIKE_CLOUD) as sandbox:
        ours = measure("goldgate", sandbox.url, traffic, *kinds)
        started = time.perf_counter()
        python(sandbox.url, "whole run", traffic.policy(), "goldgate.cli", "run")
        whole_run = time.perf_counter() - started
        sides = ("threads", *BASELINES)
        theirs = {side: measure(side, sandbox.url, traffic, *kinds) for side in sides}
    compare("backfill", ours, theirs)
    ratios = ", ".join(f"{r.seconds / whole_run:.1f}x {side}" for side, r in theirs.items())
    print(f"  a whole `goldgate run` {whole_run:.1f} s: {ratios}")


@main.command()
def steady() -> None:
    """Feedback rows a minute once the first minute's allowance is spent. Each side runs alone."""
    rates = {}
    for side, rows in STEADY_ROWS.items():
        traffic, times = Traffic(rows, days=rows // 6_700), []
        with Sandbox(traffic.scenario(), LIKE_CLOUD) as sandbox:
            stamp = Before(lambda _, times=times: times.append(time.monotonic()))
            sandbox.faults.add(stamp, "/feedback", times=None)
            result = measure(side, sandbox.url, traffic, "feedback")
            refusals = sum(request.status == 429 for request in sandbox.requests)
        [(loaded, _)] = result.answer
        if loaded != rows:
            sys.exit(f"{side} loaded {loaded:,} of {rows:,} rows.")
        if side in BASELINES:  # One request at a time never meets the limit, so its pace is even.
            rates[side] = rows / result.seconds * 60
        else:  # The last, partial minute would count as a burst.
            minutes = (times[-1] - times[0]) // 60
            served = sum(moment < times[0] + minutes * 60 for moment in times)
            rates[side] = rows * served / len(times) / minutes
        ratio = rates["goldgate"] / rates[side]
        print(
            f"{side:8} {rates[side]:8,.0f} rows a minute, Goldgate {ratio:.2f}x; "
            f"{rows:,} rows in {result}, {refusals} answered 429",
            flush=True,
        )


if __name__ == "__main__":
    isolate()
    main()
