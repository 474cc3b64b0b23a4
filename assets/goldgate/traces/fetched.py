"""Reads traces straight from LangSmith, for runs that are looked at once and not stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from goldgate.api import traces as api_traces
from goldgate.api.client import Record
from goldgate.api.runs import StartTimes
from goldgate.api.times import parse_time
from goldgate.project import Project
from goldgate.traces.faults import Unreadable, contained
from goldgate.traces.turn import EarlierTurn, Turn

_EARLIER = """
    with wanted as (select unnest($ids::text[]) as run_id)
    from turns_before(raw_runs, wanted) order by start_time, turn_id
"""


def fetch_traces(project: Project, runs: StartTimes) -> Iterator[Record]:
    """Root runs that LangSmith still has, unredacted, with the `children` that show their calls."""
    for page in api_traces.with_calls(project.api, project.id, runs):
        yield from _with_children(page)


def read_fetched(trace: Record, earlier: list[EarlierTurn] | None = None) -> Turn:
    if problem := trace.get(api_traces.PROBLEM):
        raise Unreadable(problem)
    return Turn(trace, earlier or ())


def fetch_earlier_turns(project: Project, run_ids: Collection[str]) -> dict[str, list[EarlierTurn]]:
    """For each of those runs, the earlier turns that can still be read."""
    rows = project.tables.rows(_EARLIER, ids=list(run_ids))
    turns = {}
    for trace in fetch_traces(project, {row["turn_id"]: row["start_time"] for row in rows}):
        with suppress(Unreadable), contained():
            turns[trace["id"]] = read_fetched(trace).as_earlier()
    earlier = defaultdict(list)
    for row in rows:
        if row["turn_id"] in turns:
            earlier[row["run_id"]].append(turns[row["turn_id"]])
    return earlier


def _with_children(runs: Iterable[Record]) -> list[Record]:
    roots, children = [], defaultdict(list)
    for run in sorted(runs, key=lambda run: (_started(run), run["id"])):
        if run.get("trace_id") in (None, run["id"]):
            roots.append(run)
        else:
            children[run["trace_id"]].append(run)
    return [{**root, "children": children[root["id"]]} for root in roots]


def _started(run: Record) -> float:
    moment = parse_time(run.get("start_time"))
    return moment.timestamp() if moment else 0
