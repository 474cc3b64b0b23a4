"""The examples of one evaluation: a split at a pinned version, or a window of production."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha256
from typing import Any

import orjson

from goldgate.api.datasets import Datasets, Example, Examples
from goldgate.api.runs import root_runs
from goldgate.api.times import format_time, parse_time
from goldgate.errors import UsageError
from goldgate.lake.forgotten import thread_marks
from goldgate.mirror.identity import example_id
from goldgate.mirror.owned import regression_dataset
from goldgate.mirror.writing import APPROVED_TAG, mirror
from goldgate.policy.dataset import CURATED
from goldgate.project import Project
from goldgate.reviews.cases import example_inputs, reference_outputs
from goldgate.reviews.content import loses_meaning, redact_turn
from goldgate.traces.faults import Unreadable, contained, require_exact
from goldgate.traces.fetched import fetch_earlier_turns, fetch_traces, read_fetched
from goldgate.traces.turn import Turn
from goldgate.trajectories.extraction import Trajectory, path_of, under_policy
from goldgate.trajectories.invariants import Invariants
from goldgate.trajectories.reference import METADATA_KEY, Reference

_BACKTEST = "backtest"
UNPUBLISHED = "00000000-0000-0000-0000-000000000000"


@dataclass(frozen=True)
class Suite:
    dataset_id: str
    version: str
    split: str
    examples: Examples


def splits_run(split: str) -> set[str]:
    """Adopted examples run with the regression split."""
    return {split, CURATED} if split == "regression" else {split}


def published_split(project: Project, split: str | None, version: str | None) -> Suite:
    """`version` is a tag or a moment. It is resolved once, so that a publish cannot move it."""
    policy, datasets = project.policy, Datasets(project.api.client)
    name, split = (
        policy.dataset.name_for(policy.project),
        policy.evaluation.split if split is None else split,
    )
    if not (dataset_id := regression_dataset(policy).find_to_read(project)):
        raise UsageError(
            f"There is no dataset {name!r}. Publish it: `goldgate run`, with write on."
        )
    version = version or APPROVED_TAG
    as_of = datasets.version(dataset_id, parse_time(version) or version)
    if not (pinned := parse_time(as_of)):
        raise UsageError(
            f"The dataset {name!r} has no version {version!r}. Give one of its tags, or a time."
        )
    examples = datasets.split(dataset_id, split, as_of, splits_run(split))
    return Suite(dataset_id, format_time(pinned), split, examples)


def backtest(project: Project, first: date, last: date, limit: int) -> Suite:
    """Production's own behaviour on those days is the reference. Nobody has approved it, so it
    has a dataset of its own."""
    if not timedelta() <= last - first < timedelta(days=400):
        raise UsageError(f"A backtest runs forwards over at most 400 days, not {first} to {last}.")
    wanted = dict(_production_examples(project, first, last, limit))
    if not wanted:
        raise UsageError(f"No usable run started from {first} to {last}. Choose other days.")
    if not project.policy.write:
        content = [[key, e.inputs, e.outputs, e.metadata] for key, e in sorted(wanted.items())]
        examples = {example_id(UNPUBLISHED, key): example for key, example in wanted.items()}
        return Suite(
            UNPUBLISHED, sha256(orjson.dumps(content)).hexdigest()[:12], _BACKTEST, examples
        )
    datasets = Datasets(project.api.client)
    dataset_id = datasets.ensure_own(
        f"{project.policy.project}-backtest-{first}-{last}",
        backtest_owner(project),
        "Production traces for a backtest, redacted. They have not been reviewed.",
    )
    mirror(datasets, dataset_id, wanted, _BACKTEST)
    version = str(datasets.version(dataset_id, _BACKTEST))
    return Suite(dataset_id, version, _BACKTEST, datasets.split(dataset_id, _BACKTEST, version))


def backtest_owner(project: Project) -> str:
    return f"{project.policy.project}/{_BACKTEST}"


def _production_examples(
    project: Project, first: date, last: date, limit: int
) -> Iterator[tuple[str, Example]]:
    start, end = (datetime.combine(day, time(), UTC) for day in (first, last + timedelta(days=1)))
    forgotten = set(project.tables.value("select list(id) from raw_forgotten") or ())
    finished = {
        run["id"]: parse_time(run["start_time"])
        for page in root_runs(project.api, project.id, start, end)
        for run in page
        if run.get("end_time") and run.get("status") != "ERROR"
        if forgotten.isdisjoint([run["id"], *thread_marks(run.get("thread_id"))])
    }
    # By hash, so that the same days always give the same sample.
    sample = sorted(finished, key=_digest)[:limit]
    invariants = Invariants(project.policy.trajectories, project.policy.folder)
    earlier = fetch_earlier_turns(project, sample)
    for trace in fetch_traces(project, {run_id: finished[run_id] for run_id in sample}):
        example = None
        with suppress(Unreadable), contained():
            example = _example(project, read_fetched(trace, earlier.get(trace["id"])), invariants)
        if example:
            yield trace["id"], example


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def _example(project: Project, turn: Turn, invariants: Invariants) -> Example | None:
    """A run that broke an invariant is no reference, and personal data is never published."""
    policy, run_id = project.policy.trajectories, turn.run["id"]
    if not all(check.passed for check in invariants.check(path_of(turn, policy))):
        return None
    content = redact_turn(turn, project.redactor)
    outputs = reference_outputs(content.outputs, None, project.policy)
    calls, earlier = (under_policy(path, policy) for path in (content.calls, content.earlier_calls))
    metadata: dict[str, Any] = {"source_run_id": run_id}
    if calls or policy.is_used:
        category = str((content.metadata or {}).get(project.policy.category_field))
        recorded = Trajectory(calls, earlier=earlier)
        metadata[METADATA_KEY] = Reference.of(recorded, policy, category=category).to_json()
    if not (isinstance(content.inputs, dict) and content.inputs and outputs):
        return None
    inputs = example_inputs(content.inputs, content.history, project.policy)
    require_exact([inputs, outputs, metadata])
    said = reference_outputs(turn.own_outputs, None, project.policy)
    if project.redactor.scan([inputs, outputs, metadata]) or loses_meaning(said, outputs, content):
        return None
    return Example(inputs, outputs, metadata, frozenset({_BACKTEST}), run_id)
