"""Runs the invariants on production traces."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from pathlib import Path

from goldgate.api.client import Record
from goldgate.api.runs import StartTimes
from goldgate.ingest.runs import start_times
from goldgate.lake.loading import Counts, Load
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.session import Row
from goldgate.traces.faults import Unreadable, contained
from goldgate.traces.fetched import fetch_earlier_turns, fetch_traces, read_fetched
from goldgate.traces.turn import EarlierTurn
from goldgate.trajectories.extraction import path_of
from goldgate.trajectories.invariants import Invariants, python_sources
from goldgate.trajectories.verdicts import no_verdict, verdict

_RUNS_PER_BATCH = 10_000
_TURNS_PER_BATCH = 500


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

    def check(trace: Record, earlier: list[EarlierTurn] | None) -> Row | None:
        """None if it takes the earlier turns to decide."""
        try:
            with contained():
                turn = read_fetched(trace, earlier)
                path = path_of(turn, policy)
                checks = invariants.check(path)
                # Earlier turns cost requests, and for a declared invariant can only clear a run.
                may_change = policy.has_python or not all(each.passed for each in checks)
                if earlier is None and trace.get("thread_id") and may_change:
                    return None
                return verdict(turn, path, checks, project.redactor)
        except Unreadable as fault:
            return no_verdict(invariants, fault)

    undecided = []
    for trace in fetch_traces(project, runs):
        if found := check(trace, None):
            yield trace["id"], found
        else:
            undecided.append(trace["id"])
    # Fetched again, so that only a few are in memory at once.
    for at in range(0, len(undecided), _TURNS_PER_BATCH):
        again = {run_id: runs[run_id] for run_id in undecided[at : at + _TURNS_PER_BATCH]}
        earlier = fetch_earlier_turns(project, again)
        for trace in fetch_traces(project, again):
            yield trace["id"], check(trace, earlier.get(trace["id"], [])) or {}


def rules_digest(policy: Policy) -> str:
    """Changes with anything that could change a verdict, the user's Python included."""
    section = policy.trajectories
    parts = [rule.model_dump_json(exclude_defaults=True) for rule in section.invariants]
    parts += [repr((name, t.succeeds_when, t.renamed_from)) for name, t in section.tools.items()]
    parts += [source.read_bytes().hex() for source in python_sources(policy)]
    return sha256("\0".join(parts).encode()).hexdigest()[:12]
