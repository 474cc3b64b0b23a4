"""A run with the answers that people settled on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Any

import orjson

from goldgate.judge.questions import Answer


@dataclass(frozen=True)
class Labelled:
    run_id: str
    case: dict[str, Any]
    """The redacted `inputs`, `outputs`, `trajectory` and, where there is any, `retrieved`."""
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


def digest(content: object) -> str:
    return sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]


def set_version(runs: Sequence[Labelled]) -> str:
    """The same for the same content."""
    return digest({run.run_id: [run.case, run.answers, run.reasons] for run in runs})
