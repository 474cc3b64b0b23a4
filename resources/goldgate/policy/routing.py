"""The `routing` section: what every queue that Goldgate feeds has in common."""

from typing import Literal

from pydantic import Field

from goldgate.policy.section import Section

Reason = Literal[
    "unsafe_trajectory",
    "error",
    "judge_user_disagreement",
    "negative_user_feedback",
    "low_judge_score",
]
"""Why a run deserves a review. Under a cap, earlier reasons go first."""

Check = Literal["second_opinion", "known_answer"]
"""Why a run that has been reviewed is shown to someone else."""


class Routing(Section):
    """How runs are chosen for queues that have a `route` or a `sample_rate`."""

    high_risk_categories: tuple[str, ...] = ()
    """Runs of these categories are queued first, and alone reach a `high_risk_only` queue."""
    user_keys: tuple[str, ...] = ("thumbs", "thumbs_up", "user_feedback", "user_score")
    """The feedback keys under which your app records what its users thought, from 0 to 1.
    List keys on other scales under `calibration.user_pass_at`."""
    weekly_hours: float | None = Field(default=None, ge=0)
    """People's hours a week for all queues. It sets their caps, with the random sample first."""
    spot_check_share: float = Field(default=0.05, ge=0, le=1)
    """The random share of lone passes that a `second_opinion` queue gets beside the doubted."""
    known_answers: int = Field(default=20, ge=0)
    """How many runs that a lead has settled each `known_answer` queue gets."""
    lookback_days: int = Field(default=7, ge=1, le=180)
    """Older runs are never queued, so a backfill makes no work for people."""
    backlog_days: float = Field(default=3, gt=0)
    """A queue is topped up to this many days of its measured throughput, and no further."""
    starting_backlog: int = Field(default=200, ge=1)
    """A queue with no completed item to measure by is topped up to this many."""
    extend_retention: bool = False
    """Keep queued traces for 180 days, not 14. That costs about ten times the trace."""
