"""The `staffing` section: what the estimate assumes where it cannot measure."""

from pydantic import Field

from goldgate.policy.section import Section


class Staffing(Section):
    """Assumptions of the staffing estimate. Measurements replace the last three when they can."""

    productive_hours: float = Field(default=5, gt=0, le=24)
    """Hours of a working day that one person really spends reviewing."""
    workdays_per_week: float = Field(default=5, gt=0, le=7)
    """Runs arrive on all seven days, and are reviewed on this many."""
    headroom: float = Field(default=0.25, ge=0)
    """Spare capacity for leave and busy days, as a share of the work."""
    people: float | None = Field(default=None, gt=0)
    """Full-time reviewers available. Without it, a backlog is timed at the recent pace."""
    judge_call_usd: float = Field(default=0.002, ge=0)
    """The price of judging one run."""
    retention_usd: float = Field(default=0.0045, ge=0)
    """The price of moving one trace to extended retention."""
    review_minutes: float = Field(default=5, gt=0)
    """Minutes that one review takes."""
    adjudication_minutes: float = Field(default=10, gt=0)
    """Minutes that a lead spends on one dispute."""
    dispute_rate: float = Field(default=0.15, ge=0, le=1)
    """The share of runs with several reviewers that a lead must settle."""
