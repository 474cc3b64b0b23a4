"""python -m benchmarks.history

Times the same day's run on 30 and on 365 days of simulated history, and then the job that carries
one new final to the dataset. The timed runs have 100 ms of latency and the documented rate limits.
"""

import gc
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.history import traffic
from benchmarks.isolation import isolate

from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.sandbox import Before, Sandbox
from goldgate.tables.warehouse import open_warehouse


@dataclass(frozen=True)
class Cost:
    seconds: float
    requests: int
    cpu_seconds: float
    megabytes: float
    seconds_to_tag: float
    """Until `latest-approved` moves. The job goes on to the marks, the exports and the queue."""

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s CPU, {self.requests:,} requests, "
            f"{self.megabytes:.0f} MB, dataset tagged after {self.seconds_to_tag:.1f} s"
        )


@dataclass(frozen=True)
class History:
    days: int
    sandbox: Sandbox
    folder: Path

    def run(self, job: str, *, is_setup: bool = False) -> Cost:
        policy = traffic.policy(self.days, is_setup=is_setup)
        (self.folder / "goldgate.yaml").write_text(json.dumps(policy))
        self.sandbox.switches.latency_ms = 0 if is_setup else 100
        self.sandbox.switches.rate_limits = not is_setup
        environment = os.environ | {"LANGSMITH_ENDPOINT": self.sandbox.url}
        gc.freeze()  # Or the sandbox stalls as Python searches its year of records for garbage.
        time.sleep(0 if is_setup else 60)  # The job before has used this minute's request budget.
        command = [sys.executable, "-m", "benchmarks.history.job", job]
        tagged: list[float] = []
        self.sandbox.faults.add(Before(lambda _: tagged.append(time.perf_counter())), "PUT .*/tags")
        before, started = len(self.sandbox.requests), time.perf_counter()
        output = subprocess.check_output(command, cwd=self.folder, env=environment, text=True)
        seconds, requests = time.perf_counter() - started, len(self.sandbox.requests) - before
        own = json.loads(output.splitlines()[-1])
        return Cost(seconds, requests, seconds_to_tag=tagged[0] - started, **own)

    def catch_up(self) -> None:
        """Reads, reviews and publishes everything up to the day before yesterday."""
        self.run("daily", is_setup=True)
        with Project(load_policy(self.folder / "goldgate.yaml")) as project:
            traffic.write_old_days(project, self.days)
            marks = project.tables.value("select list(id) from live(raw_export_marks)")
        # A year's marks were written in one go, and would all be read again as today's feedback.
        for mark in marks:
            self.sandbox.workspace.delete_feedback(mark)

    def new_day(self) -> Cost:
        workspace = self.sandbox.workspace
        for run, feedback, item in traffic.traces(age=1):
            workspace.add_run(run)
            for row in feedback:
                workspace.add_feedback(row)
            if item:
                workspace.add_item(item)
        return self.run("daily")

    def new_final(self) -> Cost:
        """A lead settles one dispute, which makes one more example."""
        with open_warehouse(self.folder / "data") as warehouse:
            [(run_id, key)] = warehouse.sql(
                "select run_id, any_value(key) filter (is_disputed) from verdicts group by run_id "
                "having count(*) filter (is_disputed) = 1 and bool_and(passes) "
                "order by run_id limit 1"
            ).fetchall()
        final = {"run_id": run_id, "key": f"{key}.final", "score": 1}
        self.sandbox.workspace.add_feedback(final, by=traffic.LEAD["email"])
        cost = self.run("decisions")
        if run_id not in (self.folder / "data/exports/examples.jsonl").read_text():
            sys.exit("The settled run did not become an example.")
        return cost

    def size(self) -> str:
        with open_warehouse(self.folder / "data") as warehouse:
            tables = ("runs", "feedback", "review_states", "examples")
            counts = {name: warehouse.table(name).count("*").fetchall()[0][0] for name in tables}
        return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def measure(days: int) -> tuple[Cost, Cost]:
    with Sandbox(traffic.scenario(days)) as sandbox, TemporaryDirectory() as folder:
        history = History(days, sandbox, Path(folder))
        history.catch_up()
        daily, final = history.new_day(), history.new_final()
        print(
            f"{days} days: {history.size()}\n  daily run: {daily}\n  one final: {final}", flush=True
        )
    return daily, final


def main() -> int:
    isolate()
    (month, _), (year, final) = measure(30), measure(365)
    results = {
        "time, year over month": (year.seconds / month.seconds, 2),
        "requests, year over month": (year.requests / month.requests, 1.2),
        "gigabytes": (year.megabytes / 1024, 2),
        "one final until the tag, over a daily run": (final.seconds_to_tag / year.seconds, 0.2),
    }
    print(f"CPU time, year over month: {year.cpu_seconds / month.cpu_seconds:.2f}")
    print(f"One final's whole job over a daily run: {final.seconds / year.seconds:.2f}")
    for name, (found, limit) in results.items():
        print(f"{name}: {found:.2f} (at most {limit}){' MISSED' * (found > limit)}")
    return int(any(found > limit for found, limit in results.values()))


if __name__ == "__main__":
    sys.exit(main())
