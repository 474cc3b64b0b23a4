"""From the tables to labelled runs, and back."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from typing import Any

import pyarrow as pa

from goldgate.jsontext import loads
from goldgate.judge.labelled import Labelled, set_version
from goldgate.judge.questions import Question
from goldgate.judge.variables import Case, as_trajectory
from goldgate.policy.judge import CASE_PARTS
from goldgate.policy.trajectories import Trajectories
from goldgate.tables.session import Row, Tables
from goldgate.traces.calls import ToolCall
from goldgate.trajectories.extraction import under_policy

# Older runs than these would not be chosen, so a refresh costs the same in the fifth year.
_RECENT_LABELS = """
    from judge_labels
    qualify row_number() over (
        partition by is_calibration, is_calibration or is_passing order by start_time desc, run_id
    ) <= $limit
"""
_CONTENT = ("inputs", "outputs", "calls", "retrieved", "steps")
_MEMBERS = """
    select run_id, group_id, start_time, answers, reasons from judge_sets
    where prompt = $prompt and split = $split
    order by run_id
"""


class _CaseOnDisk(Mapping[str, Any]):
    """Read anew when it is used, so that a set of runs with photos fits in memory."""

    def __init__(self, load: Callable[[str], Row], run_id: str) -> None:
        self._load, self._run_id = load, run_id

    def __getitem__(self, part: str) -> Any:
        return self._load(self._run_id)[part]

    def __iter__(self) -> Iterator[str]:
        return iter(self._load(self._run_id))

    def __len__(self) -> int:
        return len(self._load(self._run_id))


def recent_labels(tables: Tables) -> AbstractContextManager[list[Labelled]]:
    limit = 2 * max(tables.policy.judge.held_out_max, 1000)
    return _with_content(tables.rows(_RECENT_LABELS, limit=limit), tables)


def labels_of(tables: Tables, run_ids: Sequence[str]) -> AbstractContextManager[list[Labelled]]:
    """Those of the runs that are still labelled, newest first."""
    query = "from judge_labels where list_contains($ids, run_id) order by start_time desc, run_id"
    return _with_content(tables.rows(query, ids=list(run_ids)) if run_ids else [], tables)


def set_rows(members: pa.Table, tables: Tables) -> Iterator[Row]:
    """The rows of `judge_sets`."""
    rows = [row | {"labels": loads(row["labels"])} for row in members.to_pylist()]
    with _with_content(rows, tables) as runs:
        sets = defaultdict(list)
        for row, run in zip(rows, runs, strict=True):
            sets[row["prompt"], row["split"]].append(run)
        versions = {name: set_version(each) for name, each in sets.items()}
        for row, run in zip(rows, runs, strict=True):
            own = {"answers": run.answers, "reasons": run.reasons, **run.case}
            yield row | own | {"set_version": versions[row["prompt"], row["split"]]}


@contextmanager
def read_set(tables: Tables, prompt: str, split: str) -> Iterator[list[Labelled]]:
    """A set that has passed its check."""
    rows = tables.rows(_MEMBERS, prompt=prompt, split=split)
    ids = [row["run_id"] for row in rows]
    with tables.spool("judge_sets", ("run_id", *CASE_PARTS), "run_id", ids) as stored:

        @lru_cache(maxsize=1)
        def load(run_id: str) -> Row:
            parts = {part: loads(stored[run_id][0][part] or "null") for part in CASE_PARTS}
            return {part: value for part, value in parts.items() if value is not None}

        yield [Labelled(case=_CaseOnDisk(load, row["run_id"]), **row) for row in rows]


@contextmanager
def _with_content(labels: list[Row], tables: Tables) -> Iterator[list[Labelled]]:
    columns = ("run_id", "is_retrieved_clean", "are_steps_clean", *_CONTENT)
    with tables.spool("cases", columns, "run_id", {row["run_id"] for row in labels}) as stored:
        policy = tables.policy.trajectories
        load = lru_cache(maxsize=1)(lambda run_id: _case(stored[run_id][0], policy))
        yield [_labelled(row, _CaseOnDisk(load, row["run_id"]), tables) for row in labels]


def _case(stored: Row, policy: Trajectories) -> Row:
    inputs, outputs, calls, retrieved, steps = (loads(stored[name] or "null") for name in _CONTENT)
    trajectory = as_trajectory(under_policy(list(map(ToolCall.from_json, calls)), policy))
    case = {"inputs": inputs, "outputs": outputs, "trajectory": trajectory}
    case |= {"retrieved": retrieved} if retrieved and stored["is_retrieved_clean"] else {}
    return case | ({"steps": steps} if steps and stored["are_steps_clean"] else {})


def _labelled(row: Row, case: Case, tables: Tables) -> Labelled:
    policy = tables.policy
    run = Labelled(
        row["run_id"],
        case,
        {},
        row["start_time"],
        row["thread_id"],
        is_calibration=row["is_calibration"],
        is_adjudicated=row["is_adjudicated"],
        input_hash=row["input_hash"],
    )
    for label in row["labels"]:
        key = label["key"]
        run.answers[key] = label["label"] or label["score"]
        if label["reason"] and not tables.redactor.scan(label["reason"]):
            run.reasons[key] = label["reason"]
        question = Question(key, policy.rubric[key])
        readings = map(question.read, (label["judged"] or {}).values())
        if (judged := next((r for r in readings if r is not None), None)) is not None:
            run.judged[key] = judged
    return run
