"""From the tables to labelled runs, and back."""

from collections.abc import Iterator

import pyarrow as pa

from goldgate.jsontext import loads
from goldgate.judge.labelled import Labelled, set_version
from goldgate.judge.questions import Question
from goldgate.policy.judge import CASE_PARTS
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
_CONTENT = ("inputs", "outputs", "calls", "retrieved")


def recent_labels(tables: Tables) -> list[Labelled]:
    limit = 2 * max(tables.policy.judge.held_out_max, 1000)
    return _with_content(tables.rows(_RECENT_LABELS, limit=limit), tables)


def set_rows(members: pa.Table, tables: Tables) -> Iterator[Row]:
    """The rows of `judge_sets`."""
    rows = [row | {"labels": loads(row["labels"])} for row in members.to_pylist()]
    runs = {run.run_id: run for run in _with_content(rows, tables)}
    versions = {
        split: set_version([runs[row["run_id"]] for row in rows if row["split"] == split])
        for split in {row["split"] for row in rows}
    }
    for row in rows:
        run = runs[row["run_id"]]
        yield row | vars(run) | run.case | {"set_version": versions[row["split"]]}


def _with_content(labels: list[Row], tables: Tables) -> list[Labelled]:
    by_id = {row["run_id"]: row for row in labels}
    cases = tables.scan("cases", ("run_id", "is_retrieved_clean", *_CONTENT), "run_id", by_id)
    return [_labelled(by_id[case["run_id"]], _case(case, tables), tables) for case in cases]


def _case(stored: Row, tables: Tables) -> Row:
    inputs, outputs, calls, retrieved = (loads(stored[name] or "null") for name in _CONTENT)
    trajectory = [
        {"tool": call.name, "args": call.args, "outcome": call.outcome, "result": call.data}
        for call in under_policy(list(map(ToolCall.from_json, calls)), tables.policy.trajectories)
    ]
    case = {"inputs": inputs, "outputs": outputs, "trajectory": trajectory}
    return case | ({"retrieved": retrieved} if retrieved and stored["is_retrieved_clean"] else {})


def read_set(tables: Tables, split: str) -> tuple[list[Labelled], dict[str, str]]:
    """A set that has passed its check, and each run's group."""
    rows = tables.rows("from judge_sets where split = $split order by run_id", split=split)
    runs = [
        Labelled(
            row["run_id"],
            {part: row[part] for part in CASE_PARTS if row[part] is not None},
            row["answers"],
            row["start_time"],
            reasons=row["reasons"],
        )
        for row in rows
    ]
    return runs, {row["run_id"]: row["group_id"] for row in rows}


def _labelled(row: Row, case: Row, tables: Tables) -> Labelled:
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
