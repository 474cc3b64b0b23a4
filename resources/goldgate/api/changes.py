"""A write to LangSmith that is wanted and not yet made: desired state, minus observed state."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    """One row of `goldgate plan`. It holds names, ids and counts, never trace content."""

    subject: str
    """What is written to, such as `dataset support-golden`."""
    action: str
    target: str
    reason: str = ""
    is_write: bool = True
    """False for what is only reported: a conflict, or runs that a full queue cannot take."""
