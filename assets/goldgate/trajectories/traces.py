"""From stored or fetched runs to trajectories and verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from goldgate.api import runs as api_runs
from goldgate.api.times import parse_time
from goldgate.policy.trajectories import Trajectories
from goldgate.project import Project
from goldgate.redaction import Redactor
from goldgate.trajectories.calls import ToolCall, Trajectory
from goldgate.trajectories.extraction import extract
from goldgate.trajectories.invariants import Check

Trace = dict[str, Any]


def with_children(runs: Iterable[Mapping[str, Any]]) -> list[Trace]:
    """The root runs among `runs`, in order, each with its tool runs as `children`."""
    roots, children = [], defaultdict(list)
    for run in sorted(runs, key=lambda run: (_started(run), run["id"])):
        if run.get("trace_id") in (None, run["id"]):
            roots.append(run)
        else:
            children[run["trace_id"]].append(run)
    return [{**root, "children": children[root["id"]]} for root in roots]


def _started(run: Mapping[str, Any]) -> float:
    moment = parse_time(run.get("start_time"))
    return moment.timestamp() if moment else 0


def fetch_traces(project: Project, runs: api_runs.StartTimes) -> Iterator[Trace]:
    """Those that LangSmith still has, unredacted."""
    for page in api_runs.payloads(project.api, project.id, runs):
        yield from with_children(page)


def fetch_earlier_calls(project: Project, run_ids: Sequence[str]) -> dict[str, list[ToolCall]]:
    """For each run that has earlier turns, their calls."""
    turns = project.tables.rows(
        """
        with numbered as (from thread_runs), wanted as (select unnest($ids::text[]) as run_id)
        from turns_before(numbered, wanted) order by start_time
        """,
        ids=list(run_ids),
    )
    traces = fetch_traces(project, {turn["turn_id"]: turn["start_time"] for turn in turns})
    calls = {trace["id"]: calls_of([trace], project.policy.trajectories) for trace in traces}
    earlier: dict[str, list[ToolCall]] = defaultdict(list)
    for turn in turns:
        earlier[turn["run_id"]] += calls.get(turn["turn_id"], [])
    return earlier


def calls_of(turns: Iterable[Trace], policy: Trajectories) -> list[ToolCall]:
    return [call for turn in turns for call in extract(turn, policy).calls]


def verdict(
    trace: Trace, trajectory: Trajectory, checks: Sequence[Check], redactor: Redactor
) -> dict[str, Any]:
    """What is kept of a check: each invariant's reason, and the tools that were called."""
    reasons = [check.reason for check in checks]
    if any(reasons):
        # A Python invariant may quote the trace, and only the trace can tell what is personal.
        content = {part: trace.get(part) for part in ("inputs", "outputs", "children")}
        reasons = redactor.redact(content | {"reasons": reasons})["reasons"]
    return {
        "checks": [
            asdict(Check(c.name, reason)) for c, reason in zip(checks, reasons, strict=True)
        ],
        "tools": sorted({call.name for call in trajectory.calls}),
    }
