"""A run with the answers that people settled on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256

import orjson

from goldgate.judge.questions import Answer
from goldgate.judge.variables import Case


@dataclass(frozen=True)
class Labelled:
    run_id: str
    case: Case
    """Redacted."""
    answers: dict[str, Answer]
    """By rubric key, as are `reasons` and `judged`."""
    start_time: datetime
    thread_id: str | None = None
    reasons: dict[str, str] = field(default_factory=dict)
    """Why, in the words of a lead or a reviewer."""
    is_calibration: bool = False
    is_adjudicated: bool = False
    judged: dict[str, Answer] = field(default_factory=dict)
    """What the live judge said."""
    input_hash: str | None = None
    """The same for runs that were asked the same, with the same history."""
    group_id: str | None = None
    """Known once it is in a set."""


def digest(content: object) -> str:
    return sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]


def set_version(runs: Sequence[Labelled]) -> str:
    """The `digest` of the runs' content by id, with one run in memory at a time."""
    hashed = sha256(b"{")
    for at, run in enumerate(sorted(runs, key=lambda run: run.run_id)):
        entry = {run.run_id: [dict(run.case), run.answers, run.reasons]}
        hashed.update(b"," * bool(at) + orjson.dumps(entry, option=orjson.OPT_SORT_KEYS)[1:-1])
    hashed.update(b"}")
    return hashed.hexdigest()[:12]
