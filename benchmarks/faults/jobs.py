"""What runs in each process. They are forked from one that has imported this module."""

import gc
import os
import resource
import signal
import sys
import time
import traceback
from contextlib import ExitStack, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from io import StringIO
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from threading import Thread
from typing import Any, Literal

from benchmarks.faults import world

from goldgate.automation import daily, decisions, judge, maintenance
from goldgate.cli.running import run_job
from goldgate.errors import GoldgateError
from goldgate.errors.explaining import explained
from goldgate.graph import GATE, ancestors, order, run_steps
from goldgate.ingest.ledger import days_between, today
from goldgate.judge.prompt import JudgePrompt, starter
from goldgate.oversight.forgetting import forget, forget_in_langsmith
from goldgate.oversight.recovery import recover
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.redaction.lexicon import look_up
from goldgate.steps import Run
from goldgate.tables import fingerprints, references
from goldgate.tables.catalog import catalog
from goldgate.tables.code import code_digest
from goldgate.tables.sql import OFFLINE
from goldgate.tables.warehouse import open_warehouse

Kind = Literal[
    "scheduled", "sensor", "backfill", "judge", "upkeep", "forget", "recover", "reading", "queueing"
]

# Left out: the server's port, ids that it draws at random, and the times of our own writes.
_COMPARED = {
    "runs": "* exclude (url)",
    "feedback": "run_id, key, score, role",
    "stg_assignments": "queue, run_id, status, completed_by",
    "verdicts": "*",
    "review_states": "* exclude (queued_at)",
    "examples": "*",
    "audit_findings": "kind",
    "judge_sets": "*",
}

_DAILY = {
    *("queue_setup", *ancestors(GATE), "golden_dataset", "adjudication", "exports"),
    *("raw_judge_sets", "judge_exports", "judge_dataset"),
}
_STEPS = {
    "scheduled": _DAILY,
    "backfill": _DAILY | {"warehouse"},
    "reading": {"queue_setup", *ancestors(GATE)},
    "queueing": {"adjudication"},
    "sensor": set(decisions.STEPS),
    "judge": set(judge.STEPS) - {"warehouse", "report"},
}


def _warm_up() -> None:
    """Does once, before the forks, what depends on no policy and no data."""
    code_digest()
    order()
    for table in catalog().values():
        fingerprints._code(table.name)
        if table.compute:
            resolve_name(table.compute)
    references._parser().close()  # A fork cannot use its parent's database.
    references._parser.cache_clear()
    look_up("word")
    JudgePrompt(starter([], []), {})  # LangChain imports its parts on first use.
    gc.freeze()  # A collection in each fork would copy every page of what was imported.


_warm_up()


@dataclass(frozen=True)
class Job:
    kinds: tuple[Kind, ...]
    """Run one after another."""
    is_whole: bool
    """Dagster's job with every asset, as opposed to just the functions that the loop needs."""
    mishap: Literal["kill", "full disk"] | None = None
    after_cpu_seconds: float = 0
    largest_file: int = 0
    reports_tables: bool = False
    has_locks: bool = True
    """Off only to show that the harness would notice."""


@dataclass
class Ending:
    refusal: str | None = None
    """A failure as users should meet it."""
    cause: str = ""
    crash: str | None = None
    output: str = ""
    cpu_seconds: float = 0
    tables: dict[str, list[Any]] = field(default_factory=dict)


def main(job: Job, environment: dict[str, str], parent: Connection) -> None:
    os.environ.update(environment)
    OFFLINE["threads"] = 1  # On tables this small, DuckDB's other threads only wait for work.
    if not job.has_locks:
        Project.exclusive = lambda *_: nullcontext()  # type: ignore[method-assign,assignment]
    if job.mishap:
        Thread(target=_strike, args=(job,), daemon=True).start()
    ending, output = Ending(), StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        try:
            for kind in job.kinds:
                with explained(), Project(load_policy()) as project:
                    _perform(project, kind, job.is_whole)
            if job.reports_tables:
                with Project(load_policy()) as project:
                    ending.tables = _compared_tables(project, job.is_whole)
        except GoldgateError as error:
            ending.refusal = str(error)
            ending.cause = "".join(traceback.format_exception(error.__context__ or error))
        except BaseException:
            ending.crash = traceback.format_exc()
    ending.output, ending.cpu_seconds = output.getvalue(), time.process_time()
    parent.send(ending)
    os._exit(0)


def _compared_tables(project: Project, is_published: bool) -> dict[str, list[Any]]:
    """As analysts get them, where the table is public and the jobs write the warehouse."""
    with ExitStack() as stack:
        readers: dict[str, Any] = dict.fromkeys(("public", "internal"), project.tables.query)
        if is_published:
            readers["public"] = stack.enter_context(open_warehouse(project.policy.data_dir)).execute
        return {
            name: readers[catalog()[name].kind](f"select {columns} from {name}").fetchall()
            for name, columns in _COMPARED.items()
        }


def _strike(job: Job) -> None:
    """By CPU time, which finds about the same point in the job however busy the machine is."""
    sys.setswitchinterval(0.001)
    while (left := job.after_cpu_seconds - time.process_time()) > 0:
        time.sleep(max(left / 2, 0.001))
    if job.mishap == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (job.largest_file, job.largest_file))


def _perform(project: Project, kind: Kind, is_whole: bool) -> None:
    if kind == "forget":
        forget(project, [world.FORGOTTEN])
        forget_in_langsmith(project)
    elif kind == "recover":
        recover(project)
    else:
        (_whole_job if is_whole else _loop)(project, kind)


def _whole_job(project: Project, kind: Kind) -> None:
    if kind == "scheduled":
        run_job(project, daily.JOB_NAME, **daily.catch_up(project))
    elif kind == "backfill":
        run_job(project, daily.JOB_NAME, **daily.day_range(project.policy.start_date, today()))
    else:
        run_job(
            project, {"sensor": decisions, "judge": judge, "upkeep": maintenance}[kind].JOB_NAME
        )


def _loop(project: Project, kind: Kind) -> None:
    if kind == "upkeep":
        maintenance.compact_lake(project)
        return
    days = frozenset(days_between(project.policy.start_date, today()))
    options = ["choose_again"] if kind == "judge" else []
    run_steps(Run(project, print, days, kind == "backfill", options), _STEPS[kind])
