"""The `alerts` section: who is told, and of what."""

from typing import Literal

from pydantic import Field

from goldgate.policy.section import Section

AlertKind = Literal[
    "quality_drop",
    "flood",
    "backlog",
    "disputes",
    "judge_drift",
    "score_drop",
    "audit_findings",
    "unsafe_trajectories",
    "failed_run",
]


class Alerts(Section):
    """Each alert is sent once when it starts and once when it clears."""

    to: tuple[str, ...] = ()
    """Apprise URLs. They hold secrets, so name environment variables: `$SLACK_URL`."""
    mute: tuple[AlertKind, ...] = ()
    """Kinds of alert that are not sent."""
    link: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """Where readers should look first, such as the hosted report or the Dagster UI."""
    backlog_items: int = Field(default=500, ge=1)
    """A queue with this many open items raises `backlog`."""
    backlog_age_days: float = Field(default=10, gt=0)
    """So does an open item of this age. Base traces expire after 14 days."""
    open_disputes: int = Field(default=20, ge=1)
    """This many unsettled disputes raise `disputes`."""
    score_drop: float = Field(default=0.2, gt=0, lt=1)
    """A sure fall of this size in the judge's pass rate on a category raises `score_drop`."""
