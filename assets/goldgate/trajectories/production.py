"""Runs the invariants on production traces."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import islice
from pathlib import Path

from goldgate.api.runs import StartTimes
from goldgate.ingest.runs import start_times
from goldgate.lake.loading import Counts, Load
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.session import Row
from goldgate.trajectories.calls import Trajectory
from goldgate.trajectories.extraction import extract
from goldgate.trajectories.functions import load_function
from goldgate.trajectories.invariants import Check, Invariants
from goldgate.trajectories.traces import fetch_earlier_calls, fetch_traces, verdict

_RUNS_PER_BATCH = 10_000


def check_production(project: Project) -> Counts:
    policy = project.policy.trajectories
    if not policy.invariants:
        return Counts()
    invariants, rules = Invariants(policy, project.policy.folder), rules_digest(project.policy)
    due = project.tables.stream(
        Path(__file__).with_name("queries") / "unchecked_runs.sql",
        rules=rules,
        critical=[name for name, kind in policy.categories.items() if kind.risk == "critical"],
        sample_rate=policy.sample_rate,
        recheck_days=project.policy.ingest.human_lookback_days,
    )
    with Load(project.tables, "raw_trajectory_checks") as loading:
        while runs := start_times(islice(due, _RUNS_PER_BATCH)):
            verdicts = dict(_verdicts(project, invariants, runs))
            # An expired trace gets a row too, so that it is not asked for again.
            loading.add(
                {"id": f"{run_id}:{rules}", "run_id": run_id, "start_time": start, "rules": rules}
                | verdicts.get(run_id, {})
                for run_id, start in runs.items()
            )
            loading.flush()
    return loading.counts


def _verdicts(
    project: Project, invariants: Invariants, runs: StartTimes
) -> Iterator[tuple[str, Row]]:
    policy = project.policy.trajectories
    undecided = {}
    for trace in fetch_traces(project, runs):
        try:
            trajectory = extract(trace, policy)
            checks = invariants.check(trajectory)
        except RecursionError:
            unread = [
                Check(rule.name, "is nested too deeply to check") for rule in policy.invariants
            ]
            yield trace["id"], verdict({}, Trajectory([]), unread, project.redactor)
            continue
        # Earlier turns cost requests, and for a declared invariant can only clear a run.
        if trace.get("thread_id") and (policy.has_python or not all(c.passed for c in checks)):
            undecided[trace["id"]] = trace, trajectory
        else:
            yield trace["id"], verdict(trace, trajectory, checks, project.redactor)
    earlier = fetch_earlier_calls(project, list(undecided)) if undecided else {}
    for run_id, (trace, trajectory) in undecided.items():
        whole = replace(trajectory, earlier=[*earlier.get(run_id, ()), *trajectory.earlier])
        yield run_id, verdict(trace, whole, invariants.check(whole), project.redactor)


def rules_digest(policy: Policy) -> str:
    """Changes with anything that could change a verdict, the user's Python included."""
    section = policy.trajectories
    parts = [rule.model_dump_json(exclude_defaults=True) for rule in section.invariants]
    parts += [repr((name, t.succeeds_when, t.renamed_from)) for name, t in section.tools.items()]
    for rule in section.invariants:
        with suppress(OSError, TypeError):  # A function may have no source file.
            if rule.python:
                source = inspect.getfile(load_function(rule.python, policy.folder))
                parts.append(Path(source).read_bytes().hex())
    return sha256("\0".join(parts).encode()).hexdigest()[:12]
