"""Simulated labelled runs and judges, for the judge's tests and its benchmark."""

from datetime import UTC, datetime, timedelta

from goldgate.judge.labelled import Labelled
from goldgate.judge.promotion import Graded
from goldgate.judge.questions import Question
from goldgate.policy.rubric import RubricKey


def question(key, scale, description="", **rules):
    return Question(key, RubricKey(scale=scale, **rules), description)


CORRECT = question("correct", "binary")


def labelled(number, asked=None, answer="Done.", passes=True, **fields):
    asked = f"question{number}" if asked is None else asked
    defaults = {
        "run_id": f"run-{int(number):05}",
        "case": {"inputs": {"question": asked}, "outputs": {"answer": answer}, "trajectory": []},
        "answers": {"correct": float(passes)},
        "start_time": datetime(2026, 11, 1, tzinfo=UTC) + timedelta(hours=number),
    }
    return Labelled(**defaults | fields)


def graded(human, production, candidate, groups=None):
    """Pass/fail verdicts, given as three sequences."""
    rows = zip(groups or range(len(human)), human, production, candidate, strict=True)
    return [
        Graded(str(group), *({"correct": None if v is None else float(v)} for v in verdicts))
        for group, *verdicts in rows
    ]
