"""Reads runs: summaries by day, and payloads for the runs in review."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from goldgate.api import runs as api_runs
from goldgate.api import traces as api_traces
from goldgate.api.client import Record
from goldgate.ingest.ledger import last_read, reading, spans
from goldgate.lake.forgotten import FORGOTTEN, thread_marks
from goldgate.lake.loading import Counts, Load, load, store, tombstone
from goldgate.project import Project

BESIDE_PAYLOADS = ("raw_runs", "raw_expired_runs", "raw_stale_payloads")
"""The other lake tables that `read_review_payloads` writes."""

_QUERIES = Path(__file__).with_name("queries")
_SHORTEST_RETENTION = timedelta(days=14)
_SUMMARY_KEYS = [field.lower() for field in api_runs.SUMMARY_FIELDS]


def read_days(project: Project, days: Iterable[date]) -> Counts:
    counts = Counts()
    for span in spans(days):
        with reading(project, "runs", days=span.days):
            pages = api_runs.root_runs(project.api, project.id, span.start, span.end)
            counts += load(project.tables, "raw_runs", pages)
            if project.policy.ingest.count_tool_calls:
                pages = api_runs.tool_runs(project.api, project.id, span.start, span.end)
                load(project.tables, "raw_tool_runs", pages)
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
    """The runs in review first, as only they can tell which threads they are in."""
    asked = set(project.tables.value(_QUERIES / "expired_runs.sql") or ())
    counts = _read_missing(project, asked)
    since = last_read(project, "thread_turns")
    with reading(project, "thread_turns"):
        threads = project.tables.value(_QUERIES / "changed_threads.sql", since=since)
        turns = api_runs.thread_turns(project.api, project.id, threads or [])
        load(project.tables, "raw_runs", turns)
    return counts + _read_missing(project, asked) if threads else counts


def _read_missing(project: Project, asked: set[str]) -> Counts:
    """Skips the runs in `asked`, and adds the rest to it."""
    missing = project.tables.rows(_QUERIES / "missing_payloads.sql")
    wanted = start_times(row for row in missing if row["run_id"] not in asked)
    asked.update(wanted)
    counts = read_payloads(project, wanted)
    _remember_expired(project, wanted)
    # Asking once is enough: where the trace has expired, what is stored is all there will be.
    stale = project.tables.value("select list(id) from live(raw_stale_payloads)") or ()
    tombstone(project.tables, "raw_stale_payloads", sorted(wanted.keys() & stale))
    return counts


def _remember_expired(project: Project, asked: api_runs.StartTimes) -> None:
    """Otherwise each day would ask again for every reviewed run that expired before we saw it."""
    edge = datetime.now(UTC) - _SHORTEST_RETENTION
    if old := [run for run, start in asked.items() if start and start < edge]:
        gone = project.tables.rows(
            "select id from (select unnest($old) as id) anti join raw_payloads using (id) "
            "where id not in (select record_id from live(raw_rejections))",
            old=old,
        )
        store(project.tables, "raw_expired_runs", gone)


def read_payloads(project: Project, runs: api_runs.StartTimes) -> Counts:
    """Stores those runs whole, with every run inside them."""
    tables = project.tables
    with Load(tables, "raw_payloads") as payloads, Load(tables, "raw_runs") as summaries:
        for page in api_traces.whole(project.api, project.id, runs):
            _forget_later_turns(project, page)
            # Child runs, and runs from before `start_date`, reach `raw_runs` only this way.
            summaries.add(_summary(run) for run in page if run.get("id") in runs)
            payloads.add(run for run in page if api_traces.PROBLEM not in run)
            for run in page:
                if api_traces.PROBLEM in run:
                    payloads.set_aside(run, run[api_traces.PROBLEM])
    return payloads.counts


def _forget_later_turns(project: Project, page: list[Record]) -> None:
    """A thread that goes on after a forgotten turn may repeat it. Loads then drop those runs."""
    tables = project.tables
    if not project.lake.version_now(FORGOTTEN):
        return
    forgotten = set(tables.value(f"select list(id) from {FORGOTTEN}") or ())
    traces = {
        run.get("trace_id") or run["id"]
        for run in page
        if not forgotten.isdisjoint(thread_marks(run.get("thread_id")))
    }
    # One that is stored already came before that turn, or `forget` would have taken it.
    new = tables.rows(
        "select id, false as awaits_langsmith from (select unnest($ids::text[]) as id) "
        "anti join raw_payloads using (id)",
        ids=list(traces - forgotten),
    )
    store(tables, FORGOTTEN, new)


def start_times(rows: Iterable[Mapping[str, Any]]) -> dict[str, datetime | None]:
    return {row["run_id"]: row["start_time"] for row in rows}


def _summary(run: Mapping[str, Any]) -> dict[str, Any]:
    return {key: run.get(key) for key in _SUMMARY_KEYS}


def _ages(project: Project) -> dict[str, int]:
    ingest = project.policy.ingest
    return {"min_days": ingest.machine_lookback_days, "max_days": ingest.human_lookback_days}
