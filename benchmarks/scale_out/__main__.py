"""python -m benchmarks.scale_out, with PostgreSQL, Redis and SeaweedFS on PATH."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path
from urllib.parse import urlsplit

import click
import dagster as dg
import orjson
from benchmarks.scale_out import servers
from benchmarks.scale_out.budget import Traffic
from benchmarks.scale_out.contention import contend
from benchmarks.scale_out.findings import compare, lake_size, leaks, objects_holding
from benchmarks.scale_out.servers import Variables, running, wait_for
from deltalake import DeltaTable, write_deltalake
from obstore.store import ObjectStore, from_url

from goldgate.automation import maintenance
from goldgate.automation.daily import JOB_NAME, day_range
from goldgate.ingest.ledger import today
from goldgate.policy import load_policy
from goldgate.sandbox import Sandbox, Switches
from goldgate.sandbox.demo import Demo, simulate
from goldgate.tables.warehouse import open_warehouse

LAKE_URL = f"s3://{servers.BUCKET}/lake"
SHARE = 0.05  # Small enough that the workers have to wait for it.
QUEUES = {"home": "dagster,goldgate_home", "away": "dagster"}
KILLED_STEP = "goldgate__raw_feedback"
IDS_ALONE = {"raw_forgotten", "raw_export_marks", "raw_judge_sets"}
INSTANCE_SETTINGS = Path(__file__).parents[2] / "examples" / "scale_out" / "dagster.yaml"
INHERITED = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}


class Machine(ExitStack):
    """A folder of its own, with a policy and a `data_dir`. Closing it kills what it started."""

    def __init__(self, folder: Path, policy: str, variables: Variables) -> None:
        super().__init__()
        folder.mkdir()
        (folder / "goldgate.yaml").write_text(policy, "utf-8")
        self.folder, self.data_dir = folder, folder / "data"
        self._variables = INHERITED | variables | {"HOME": str(folder)}

    def start(self, module: str, *arguments: object) -> subprocess.Popen[bytes]:
        command, log = [sys.executable, "-m", module, *arguments], self.folder / f"{module}.log"
        return self.enter_context(running(command, log, cwd=self.folder, env=self._variables))

    def start_worker(self) -> None:
        options = ["-n", f"worker@{self.folder.name}", "-Q", QUEUES[self.folder.name], "-c", 1]
        self.start("celery", "-A", "goldgate.worker", "worker", *options)

    def goldgate(self, *arguments: object) -> int:
        return self.start("goldgate.cli", *arguments).wait()


@click.command()
@click.option("--scale", default=0.3, help="The simulated traffic, as a multiple of the demo's.")
def main(scale: float) -> None:
    if missing := [name for name in servers.PROGRAMS if not shutil.which(name)]:
        raise click.UsageError(f"Put these on PATH: {', '.join(missing)}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name in [name for name in os.environ if name.startswith(("AWS_", "PG", "GOLDGATE_"))]:
        del os.environ[name]
    folder = Path(tempfile.mkdtemp(prefix="goldgate-scale-"))
    click.echo(f"Working in {folder}, which stays if a check fails.")
    with ExitStack() as stack:
        variables: Variables = {}
        for server in (servers.postgres, servers.redis, servers.seaweedfs):
            variables |= stack.enter_context(server(folder))
        os.environ.update(variables)
        checks = contend(folder)
        checks |= _try_out(stack, folder, simulate(days=60, scale=scale), variables)
    for finding, has_passed in checks.items():
        click.echo(f"{'ok    ' if has_passed else 'FAILED'} {finding}")
    if not all(checks.values()):
        sys.exit(1)
    shutil.rmtree(folder)


def _try_out(stack: ExitStack, folder: Path, demo: Demo, variables: Variables) -> dict[str, bool]:
    sandbox = Sandbox(deepcopy(demo.scenario), Switches(latency_ms=100, rate_limits=True))
    sandbox.requests = traffic = Traffic(variables["GOLDGATE_REDIS_URL"])
    stack.enter_context(sandbox)
    shutil.copy(INSTANCE_SETTINGS, folder)
    instance = stack.enter_context(dg.DagsterInstance.from_config(str(folder)))
    variables = variables | _connection(sandbox)
    variables |= {"DAGSTER_HOME": str(folder), "GOLDGATE_REDELIVERY_SECONDS": "120"}
    policy = f"{demo.policy}\nlake_url: {LAKE_URL}\ningest: {{request_share: {SHARE}}}\n"
    workers = {n: stack.enter_context(Machine(folder / n, policy, variables)) for n in QUEUES}
    launcher = stack.enter_context(Machine(folder / "launcher", policy, variables))
    objects = from_url(LAKE_URL)

    checks = _backfill(launcher, workers, instance, objects)
    checks |= traffic.checks(SHARE)

    key = bytes(objects.get("pseudonym.key").bytes()).decode()
    alone = _on_one_machine(folder / "alone", demo, key)
    rows, differing = compare(alone, workers["home"].data_dir)
    checks[f"{rows:,} warehouse rows; tables that differ: {differing}"] = not differing
    checks |= _upkeep(launcher, objects) | _forget(workers, objects)
    leaked = leaks(_secrets(variables), instance, folder.glob("*/*.log"))
    return checks | {f"keys and passwords in logs or in Dagster's records: {leaked}": not leaked}


def _backfill(
    launcher: Machine,
    workers: dict[str, Machine],
    instance: dg.DagsterInstance,
    objects: ObjectStore,
) -> dict[str, bool]:
    for worker in workers.values():
        worker.start_worker()
    first_day = load_policy(launcher.folder / "goldgate.yaml").start_date
    tags = orjson.dumps(day_range(first_day, today())["tags"]).decode()
    started = time.monotonic()
    job = ["-m", "goldgate.definitions", "-j", JOB_NAME, "--tags", tags]
    run = launcher.start("dagster", "job", "execute", *job)

    def is_half_way() -> bool:
        """The feedback is read 30 days at a time, so some is stored and the rest is not."""
        if run.poll() is not None:
            raise SystemExit(f"The run ended early. Its log is in {launcher.folder}.")
        return any(objects.list("raw_feedback/_delta_log"))

    wait_for("the first feedback", is_half_way, seconds=900)
    victim = next(worker for step, worker in _deliveries(instance) if step == KILLED_STEP)
    workers[victim].close()
    click.echo(f"Killed the {victim} worker after {time.monotonic() - started:.0f} s.")
    workers[victim].start_worker()
    code = run.wait(timeout=3600)
    if code:
        raise SystemExit(f"The run failed. Its log is in {launcher.folder}.")
    deliveries = _deliveries(instance)
    steps = Counter(worker for _, worker in deliveries)
    tries = [worker for step, worker in deliveries if step == KILLED_STEP]
    return {
        f"{time.monotonic() - started:.0f} s on the workers; steps: {dict(steps)}": len(steps) == 2,
        f"the killed step was delivered again: {tries}": len(tries) > 1,
    }


def _deliveries(instance: dg.DagsterInstance) -> list[tuple[str, str]]:
    """Each step, with the worker that took it."""
    [run_id] = instance.get_run_ids()
    entries = instance.all_logs(run_id, dg.DagsterEventType.ENGINE_EVENT)
    return [
        (str(entry.step_key), str(worker.value).removeprefix("worker@"))
        for entry in entries
        if (worker := entry.get_dagster_event().engine_event_data.metadata.get("Celery worker"))
    ]


def _on_one_machine(folder: Path, demo: Demo, pseudonym_key: str) -> Path:
    with Sandbox(demo.scenario, Switches(latency_ms=100, rate_limits=True)) as sandbox:
        variables = _connection(sandbox) | {"GOLDGATE_PSEUDONYM_KEY": pseudonym_key}
        with Machine(folder, demo.policy, variables) as machine:
            if machine.goldgate("run", "--to", today()):
                raise SystemExit(f"The run on one machine failed. Its log is in {folder}.")
    return machine.data_dir


def _upkeep(machine: Machine, objects: ObjectStore) -> dict[str, bool]:
    projects = f"{LAKE_URL}/raw_projects"
    seen_again = DeltaTable(projects).to_pyarrow_table(engine="datafusion")
    for _ in range(10):  # One backfill leaves few small files.
        write_deltalake(projects, seen_again, mode="append")
    files, rows = lake_size(LAKE_URL, objects)
    job = ["-m", "goldgate.definitions", "-j", maintenance.JOB_NAME]
    code = machine.start("dagster", "job", "execute", *job).wait()
    files_left, rows_left = lake_size(LAKE_URL, objects)
    finding = f"upkeep turns {rows:,} rows in {files} files into {rows_left:,} in {files_left}"
    return {finding: code == 0 and rows_left == rows and files_left < files}


def _forget(workers: dict[str, Machine], objects: ObjectStore) -> dict[str, bool]:
    home, away = workers["home"], workers["away"]
    with open_warehouse(home.data_dir) as warehouse:
        [(run_id,)] = warehouse.sql("select min(source_run_id)::text from examples").fetchall()
    before = objects_holding(objects, run_id)
    codes = away.goldgate("forget", run_id), home.goldgate("forget", run_id)
    after = {name.split("/")[0] for name in objects_holding(objects, run_id)}
    kept = [*away.data_dir.rglob("*.parquet"), *(home.data_dir / "lake").rglob("*.parquet")]
    return {
        "forget is refused away from home, and runs at home": codes == (2, 0),
        f"its run was in {len(before)} objects, and its id stays in {sorted(after)}": (
            after <= IDS_ALONE and bool(before)
        ),
        f"copies of the lake left on the workers: {len(kept)}": not kept,
    }


def _secrets(variables: Variables) -> Variables:
    names = ("LANGSMITH_API_KEY", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD")
    redis = urlsplit(variables["GOLDGATE_BROKER_URL"]).password
    return {name: variables[name] for name in names} | {"Redis's password": str(redis)}


def _connection(sandbox: Sandbox) -> Variables:
    return {
        "LANGSMITH_ENDPOINT": sandbox.url,
        "LANGCHAIN_BASE_URL": sandbox.url,
        "LANGSMITH_API_KEY": "lsv2-not-to-be-logged",
        "DAGSTER_DISABLE_TELEMETRY": "1",
    }


if __name__ == "__main__":
    main()
