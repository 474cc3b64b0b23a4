"""A run with the answers that people settled on."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from goldgate.judge.questions import Answer


@dataclass(frozen=True)
class Labelled:
    run_id: str
    case: dict[str, Any]
    """The redacted `inputs`, `outputs` and `trajectory`."""
    answers: dict[str, Answer]
    """By rubric key."""
    start_time: datetime
    thread_id: str | None = None
    reason: str = ""
    """Why, in the words of the lead or the reviewers."""
    is_calibration: bool = False
    is_adjudicated: bool = False
    judged: dict[str, Answer] = field(default_factory=dict)
    """What the live judge said."""
