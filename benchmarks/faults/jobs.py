"""What runs in each process. They are forked from one that has imported this module."""

import os
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from datetime import timedelta
from io import StringIO
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from threading import Thread
from typing import Any, Literal

from goldgate.automation import daily, decisions
from goldgate.cli.running import run_job
from goldgate.datasets.adjudication import send_to_leads
from goldgate.datasets.exports import write_exports
from goldgate.datasets.publication import publish
from goldgate.datasets.rereading import read_decisions
from goldgate.errors import GoldgateError
from goldgate.failures import explained
from goldgate.ingest import feedback, finals, items, runs, workspace
from goldgate.ingest.ledger import days_between, due_days, today
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.queues.setup import apply_setup, plan_setup
from goldgate.tables.catalog import catalog, code_digest

Kind = Literal["scheduled", "sensor", "backfill"]

# Left out: ids that the server draws at random, and the times of our own writes.
_COMPARED = {
    "runs": "*",
    "feedback": "run_id, key, score, role",
    "queue_items": "queue, run_id, status, completed_by",
    "verdicts": "*",
    "review_states": "* exclude (queued_at)",
    "examples": "*",
    "audit_findings": "kind",
}

# Done once, before the forks.
code_digest()
for _table in catalog().values():
    if _table.compute:
        resolve_name(_table.compute)


@dataclass(frozen=True)
class Job:
    kind: Kind
    is_whole: bool
    """Dagster's job with every asset, as opposed to just the functions that the loop needs."""
    mishap: Literal["kill", "full disk"] | None = None
    after_cpu_seconds: float = 0
    largest_file: int = 0
    reports_tables: bool = False


@dataclass
class Ending:
    refusal: str | None = None
    """A failure as users should meet it."""
    crash: str | None = None
    output: str = ""
    tables: dict[str, list[Any]] = field(default_factory=dict)


def main(job: Job, environment: dict[str, str], parent: Connection) -> None:
    os.environ.update(environment)
    if job.mishap:
        Thread(target=_strike, args=(job,), daemon=True).start()
    ending, output = Ending(), StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        try:
            with explained(), Project(load_policy()) as project:
                (_whole_job if job.is_whole else _loop)(project, job.kind)
                if job.reports_tables:
                    ending.tables = compared_tables(project)
        except GoldgateError as error:
            ending.refusal = str(error)
        except BaseException:
            ending.crash = traceback.format_exc()
    ending.output = output.getvalue()
    parent.send(ending)
    os._exit(0)


def compared_tables(project: Project) -> dict[str, list[Any]]:
    query: Callable[[str], Any] = project.tables.query
    return {
        name: query(f"select {columns} from {name} order by all").fetchall()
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


def _whole_job(project: Project, kind: Kind) -> None:
    if kind == "sensor":
        run_job(project, decisions.JOB_NAME)
    elif kind == "backfill":
        run_job(project, daily.JOB_NAME, **daily.day_range(project.policy.start_date, today()))
    else:
        run_job(project, daily.JOB_NAME, **daily.catch_up(project))


def _loop(project: Project, kind: Kind) -> None:
    if kind == "sensor":
        read_decisions(project)
    else:
        _ingest(project, in_full=kind == "backfill")
    publish(project)
    write_exports(project)
    if kind != "backfill":
        send_to_leads(project)


def _ingest(project: Project, in_full: bool) -> None:
    every_day = set(days_between(project.policy.start_date, today()))
    workspace.read_project(project)
    with project.exclusive("queues_writes"):
        apply_setup(project.api, plan_setup(project.api, project.policy))
    workspace.read_members(project)
    workspace.read_feedback_configs(project)
    workspace.read_queues(project)
    items.read_items(project, timedelta(days=project.policy.ingest.human_lookback_days))
    runs.read_days(project, every_day if in_full else due_days(project, "runs"))
    whole = every_day if in_full else due_days(project, "feedback")
    feedback.read_days(project, whole)
    feedback.read_days(project, due_days(project, "human_feedback") - whole, only_human=True)
    runs.read_review_payloads(project)
    feedback.read_finals(project)
    feedback.read_open_work(project)
    finals.read_final_authors(project)
    finals.remember_lead_finals(project)
