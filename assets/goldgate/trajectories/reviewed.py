"""For a run in review: whether its path is safe, and the reference that its example carries."""

from collections.abc import Iterator

import orjson
import pyarrow as pa

from goldgate.jsontext import dumps, loads
from goldgate.policy import Policy
from goldgate.policy.dataset import CRITICAL, Traits
from goldgate.tables.session import Row, Tables
from goldgate.traces.calls import ToolCall
from goldgate.traces.faults import Unreadable, contained, require_exact
from goldgate.traces.stored import stored_traces
from goldgate.trajectories.corrections import corrected_path
from goldgate.trajectories.extraction import Trajectory, path_of, under_policy
from goldgate.trajectories.invariants import Invariants
from goldgate.trajectories.reference import Reference
from goldgate.trajectories.verdicts import no_verdict, verdict

_JSON_COLUMNS = ("calls", "earlier_calls", "corrected_trajectory", "metadata")


def reviewed_paths(runs: pa.Table, tables: Tables) -> Iterator[Row]:
    by_id = {run["run_id"]: run | {"checks": [], "tools": []} for run in runs.to_pylist()}
    invariants = Invariants(tables.policy.trajectories, tables.policy.folder)
    if tables.policy.trajectories.invariants:
        for run_id, found in _verdicts(list(by_id), invariants, tables):
            by_id[run_id] |= found
    for case in tables.scan("cases", ("run_id", "tags", *_JSON_COLUMNS), "run_id", by_id):
        row = by_id[case["run_id"]]
        try:
            with contained():
                case |= {name: loads(case[name] or "null") for name in _JSON_COLUMNS}
                found = _reference(row | case, invariants, tables)
        except Unreadable as fault:
            found = {"fault": str(fault)}
        yield row | found


def _verdicts(
    run_ids: list[str], invariants: Invariants, tables: Tables
) -> Iterator[tuple[str, Row]]:
    """Invariants read the trace as it was: one may look for just what redaction removes."""
    with stored_traces(tables, run_ids) as traces:
        for run_id in traces:
            try:
                with contained():
                    turn = traces.turn(run_id)
                    path = path_of(turn, tables.policy.trajectories)
                    found = verdict(turn, path, invariants.check(path), tables.redactor)
            except Unreadable as fault:
                found = no_verdict(invariants, fault)
            yield run_id, found


def _reference(run: Row, invariants: Invariants, tables: Tables) -> Row:
    section, correction = tables.policy.trajectories, run["corrected_trajectory"]
    calls, earlier = (
        under_policy(list(map(ToolCall.from_json, run[name] or ())), section)
        for name in ("calls", "earlier_calls")
    )
    corrected = None if correction is None else corrected_path(correction, section)
    faults = [f"{check['name']}: {check['reason']}" for check in run["checks"] if check["reason"]]
    if corrected is not None:
        broken = [check for check in invariants.check_plan(corrected, earlier) if not check.passed]
        faults = [f"the corrected path breaks {check.name}: {check.reason}" for check in broken]
    elif correction is not None:
        faults = ["the corrected path cannot be read: write a JSON list of {name, args}"]
    reference = Reference.of(
        Trajectory(calls, earlier=earlier),
        section,
        corrected=corrected,
        category=run["category"],
        is_critical=_meets_critical_split(run, tables.policy),
    )
    trajectory = reference.to_json() if reference.calls or section.is_used else None
    require_exact(trajectory)
    text = dumps(trajectory)
    return {
        "unsafe_reason": "; ".join(faults) or None,
        "is_path_corrected": corrected is not None,
        "trajectory": orjson.Fragment(text),
        "n_bytes": len(text),
        "pii_kinds": tables.redactor.scan(text.decode()) if trajectory else [],
    }


def _meets_critical_split(run: Row, policy: Policy) -> bool:
    """Whatever its split: an example that is held out is in no other."""
    traits = Traits(tags=run["tags"] or (), metadata=run["metadata"], category=run["category"])
    return CRITICAL in policy.dataset.splits_met(traits)
