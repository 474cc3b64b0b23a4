"""Reads runs: summaries by day, and payloads for the runs in review."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

from goldgate.api import runs as api_runs
from goldgate.ingest.ledger import last_read, reading, spans
from goldgate.lake.loading import Counts, Load, load
from goldgate.project import Project

_QUERIES = Path(__file__).with_name("queries")
_SUMMARY_KEYS = [field.lower() for field in api_runs.SUMMARY_FIELDS]


def read_days(project: Project, days: Iterable[date]) -> Counts:
    counts = Counts()
    for span in spans(days):
        with reading(project, "runs", days=span.days):
            pages = api_runs.root_runs(project.api, project.id, span.start, span.end)
            counts += load(project.tables, "raw_runs", pages)
    return counts


def read_unfinished(project: Project) -> Counts:
    """Runs that were still going when their day was last read."""
    unfinished = start_times(
        project.tables.rows(_QUERIES / "unfinished_runs.sql", **_ages(project))
    )
    return load(
        project.tables, "raw_runs", api_runs.runs_by_id(project.api, project.id, unfinished)
    )


def read_review_payloads(project: Project) -> Counts:
    since = last_read(project, "thread_turns")
    with reading(project, "thread_turns"):
        threads = project.tables.value(_QUERIES / "changed_threads.sql", since=since)
        turns = api_runs.thread_turns(project.api, project.id, threads or [])
        load(project.tables, "raw_runs", turns)
    return read_payloads(
        project, start_times(project.tables.rows(_QUERIES / "missing_payloads.sql"))
    )


def read_payloads(project: Project, runs: api_runs.StartTimes) -> Counts:
    """Stores those runs whole, with the tool runs of their traces."""
    tables = project.tables
    with Load(tables, "raw_payloads") as payloads, Load(tables, "raw_runs") as summaries:
        for page in api_runs.payloads(project.api, project.id, runs):
            # Child runs, and runs from before `start_date`, reach `raw_runs` only this way.
            summaries.add(_summary(run) for run in page if run.get("id") in runs)
            payloads.add(page)
    return payloads.counts


def start_times(rows: Iterable[Mapping[str, Any]]) -> dict[str, datetime | None]:
    return {row["run_id"]: row["start_time"] for row in rows}


def _summary(run: Mapping[str, Any]) -> dict[str, Any]:
    return {key: run.get(key) for key in _SUMMARY_KEYS}


def _ages(project: Project) -> dict[str, int]:
    ingest = project.policy.ingest
    return {"min_days": ingest.machine_lookback_days, "max_days": ingest.human_lookback_days}
