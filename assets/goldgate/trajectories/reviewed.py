"""For a run in review: whether its path is safe, and the reference that its example carries."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import orjson
import pyarrow as pa

from goldgate.datasets.splits import Facts, assign_splits
from goldgate.policy import Policy
from goldgate.reviews.traces import read_traces
from goldgate.tables.session import Row, Tables
from goldgate.trajectories.calls import Trajectory
from goldgate.trajectories.corrections import corrected_path
from goldgate.trajectories.extraction import extract
from goldgate.trajectories.invariants import Invariants
from goldgate.trajectories.reference import Reference
from goldgate.trajectories.traces import Trace, calls_of, verdict, with_children

_RUNS_PER_BATCH = 500
_CASES = """
    select run_id, trace, corrected_trajectory from cases where run_id in (select unnest($ids))
"""
_TURNS = """
    select run_id, stored.*
    from earlier_turns
    join live(raw_payloads) as stored on stored.trace_id = turn_id
    where run_id in (select unnest($ids))
"""


def reviewed_paths(runs: pa.Table, tables: Tables) -> Iterator[Row]:
    policy = tables.policy.trajectories
    invariants = Invariants(policy, tables.policy.folder)
    for start in range(0, runs.num_rows, _RUNS_PER_BATCH):
        by_id = {run["run_id"]: run for run in runs.slice(start, _RUNS_PER_BATCH).to_pylist()}
        # Invariants read the trace as it was: one may look for just what redaction removes.
        originals = dict(read_traces(tables, by_id)) if policy.invariants else {}
        turns = _earlier_turns(tables, by_id) if policy.invariants else {}
        for case in tables.rows(_CASES, ids=list(by_id)):
            run_id, history = case["run_id"], case["trace"]["history"]
            row = by_id[run_id] | case | {"checks": [], "tools": []}
            if original := originals.get(run_id):
                earlier = original["history"] or turns.get(run_id, [])
                path = extract(original, policy, calls_of(earlier, policy))
                row |= verdict(original, path, invariants.check(path), tables.redactor)
                if earlier and not history:
                    history = tables.redactor.redact(earlier)
            recorded = extract(case["trace"], policy, calls_of(history, policy))
            row |= _reference(row, recorded, tables.policy, invariants)
            stored = row["trajectory"] and orjson.dumps(row["trajectory"]).decode()
            yield row | {"trace": None, "pii_kinds": tables.redactor.scan(stored) if stored else []}


def _earlier_turns(tables: Tables, run_ids: Collection[str]) -> dict[str, list[Trace]]:
    parts = defaultdict(list)
    for part in tables.rows(_TURNS, ids=list(run_ids)):
        times = {name: part[name] and part[name].isoformat() for name in ("start_time", "end_time")}
        parts[part["run_id"]].append(part | times | {"observed_at": None})
    return {run_id: with_children(runs) for run_id, runs in parts.items()}


def _reference(run: Row, recorded: Trajectory, policy: Policy, invariants: Invariants) -> Row:
    section, correction = policy.trajectories, run["corrected_trajectory"]
    corrected = None if correction is None else corrected_path(correction, section)
    faults = [f"{check['name']}: {check['reason']}" for check in run["checks"] if check["reason"]]
    if corrected is not None:
        broken = [c for c in invariants.check_plan(corrected, recorded.earlier) if not c.passed]
        faults = [f"the corrected path breaks {check.name}: {check.reason}" for check in broken]
    elif correction is not None:
        faults = ["the corrected path cannot be read: write a JSON list of {name, args}"]
    reference = Reference.of(
        recorded,
        section,
        corrected=corrected,
        category=run["category"],
        is_critical=_meets_critical_split(run, policy),
    )
    return {
        "unsafe_reason": "; ".join(faults) or None,
        "is_path_corrected": corrected is not None,
        "trajectory": reference.to_json() if reference.calls or section.is_used else None,
    }


def _meets_critical_split(run: Row, policy: Policy) -> bool:
    """Whatever its split: an example that is held out is in no other."""
    tags, metadata = run["trace"]["tags"] or (), run["trace"]["metadata"]
    metadata = metadata if isinstance(metadata, dict) else {}
    facts = Facts("", tags=tags, metadata=metadata, category=run["category"])
    return "critical" in assign_splits(
        policy.dataset.model_copy(update={"holdout_share": 0}), facts
    )
