"""From the tables to labelled runs, and back."""

from collections.abc import Iterator

import orjson
import pyarrow as pa

from goldgate.judge.labelled import Labelled, digest, set_version
from goldgate.judge.questions import Question
from goldgate.policy.judge import CASE_PARTS
from goldgate.tables.session import Row, Tables
from goldgate.trajectories.extraction import extract

# Older runs than these would not be chosen, so a refresh costs the same in the fifth year.
_RECENT_LABELS = """
    with recent as (
        from judge_labels
        qualify row_number() over (
            partition by is_calibration, is_calibration or is_passing
            order by start_time desc, run_id
        ) <= $limit
    )
    select recent.*, cases.inputs, cases.trace from recent join cases using (run_id)
"""


def recent_labels(tables: Tables) -> list[Labelled]:
    limit = 2 * max(tables.policy.judge.held_out_max, 1000)
    return [_labelled(row, tables) for row in tables.stream(_RECENT_LABELS, limit=limit)]


def set_rows(members: pa.Table, tables: Tables) -> Iterator[Row]:
    """The rows of `judge_sets`."""
    by_split: dict[str, list[tuple[Labelled, str]]] = {}
    for row in members.to_pylist():
        row |= {name: orjson.loads(row[name]) for name in ("labels", "inputs", "trace")}
        by_split.setdefault(row["split"], []).append((_labelled(row, tables), row["group_id"]))
    for split, runs in by_split.items():
        version = set_version([run for run, _ in runs])
        for run, group_id in runs:
            place = {"split": split, "set_version": version, "group_id": group_id}
            yield vars(run) | run.case | place | {"input_hash": digest(run.case["inputs"])}


def read_set(tables: Tables, split: str) -> tuple[list[Labelled], dict[str, str]]:
    """A set that has passed its check, and each run's group."""
    rows = tables.rows("from judge_sets where split = $split order by run_id", split=split)
    runs = [
        Labelled(
            row["run_id"],
            {part: row[part] for part in CASE_PARTS},
            row["answers"],
            row["start_time"],
            reasons=row["reasons"],
        )
        for row in rows
    ]
    return runs, {row["run_id"]: row["group_id"] for row in rows}


def _labelled(row: Row, tables: Tables) -> Labelled:
    policy = tables.policy
    trajectory = [
        {"tool": call.name, "args": call.args, "outcome": call.outcome, "result": call.data}
        for call in extract(row["trace"], policy.trajectories).calls
    ]
    run = Labelled(
        row["run_id"],
        {"inputs": row["inputs"], "outputs": row["trace"]["outputs"], "trajectory": trajectory},
        {},
        row["start_time"],
        row["thread_id"],
        is_calibration=row["is_calibration"],
        is_adjudicated=row["is_adjudicated"],
    )
    for label in row["labels"]:
        if (key := label["key"]) not in policy.rubric:  # a queue's assertion
            continue
        run.answers[key] = label["label"] or label["score"]
        if label["reason"] and not tables.redactor.scan(label["reason"]):
            run.reasons[key] = label["reason"]
        question = Question(key, policy.rubric[key])
        readings = map(question.read, (label["judged"] or {}).values())
        if (judged := next((r for r in readings if r is not None), None)) is not None:
            run.judged[key] = judged
    return run
