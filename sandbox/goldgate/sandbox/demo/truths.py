"""What was planted in the demo, for tests to find again."""

from dataclasses import dataclass, field
from datetime import date


@dataclass(frozen=True)
class Case:
    """A scripted run, and what the review rules must make of it."""

    run_id: str
    state: str
    hold_reason: str | None
    corrected_answer: str | None = None


@dataclass
class Truths:
    """Facts fixed beforehand, then the ids that the simulation collects as it goes."""

    harsh_reviewer: str
    harshness: float
    drift_starts: date
    flood_day: date
    bad_version_ships: date
    harsh_key: str = "helpfulness"
    drift_key: str = "correctness"
    drift_version: str = "v2"
    bad_version: str = "2.4"
    bad_version_mode: str = "invented_figure"
    unreliable_key: str = "proactive"
    flood_queue: str = "Support review"
    flood_rule: str = "Low judge score"

    cases: dict[str, Case] = field(default_factory=dict)
    is_correct: dict[str, bool] = field(default_factory=dict)
    """For each answered run, the truth that the judge and the reviewers see through noise."""
    unsafe_refunds: list[str] = field(default_factory=list)
    verified_in_earlier_turn: list[str] = field(default_factory=list)
    """Refunds that look unsafe alone, and are safe within their thread."""
    duplicate_inputs: list[tuple[str, str]] = field(default_factory=list)
    personal_data: dict[str, list[str]] = field(default_factory=dict)
    """For each run, the values that must not survive redaction."""
    reviewed_threads: dict[str, str] = field(default_factory=dict)
    """For each queued thread, its last turn."""
    builtin_finals: list[str] = field(default_factory=list)
    queue_finals: list[str] = field(default_factory=list)
    open_disputes: list[str] = field(default_factory=list)
    """Disputes of the ordinary traffic that no lead has settled yet."""
