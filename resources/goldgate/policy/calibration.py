"""The `calibration` section: when a statistic is worth acting on."""

from typing import Literal

from pydantic import Field

from goldgate.policy.section import Section


class Drift(Section):
    """The daily watch on each judge version's agreement with reviewers."""

    baseline_days: int = Field(default=28, ge=7)
    """Days at the start of a judge version that set its baseline. No alarm is raised in them."""

    baseline_runs: int = Field(default=200, ge=30)
    """The baseline goes on past `baseline_days` until it holds this many reviewed runs."""

    agreement_drop: float = Field(default=0.15, gt=0, lt=1)
    """The fall in agreement to catch quickest, as from 85% to 70%. Smaller ones take longer."""

    score_shift: float = Field(default=0.1, gt=0, lt=1)
    """The move towards harshness or leniency to catch quickest, as a share of the key's scale."""

    threshold: float = Field(default=7.0, gt=0)
    """The evidence, as a log likelihood ratio, that raises an alarm. Higher is later and surer."""

    settle_days: int = Field(default=7, ge=1)
    """How long a day waits for its sampled runs to be reviewed before it is judged without them."""


class Calibration(Section):
    """Verdicts on the rubric, the reviewers and the judge."""

    min_runs: int = Field(default=50, gt=30)
    """No verdict is given on fewer runs than this."""

    outlier_margin: float = Field(default=0.05, ge=0, lt=1)
    """How far from the median reviewer an outlier must be, as a share of the key's scale."""

    target_reliability: float = Field(default=0.8, gt=0, lt=1)
    """The reliability of a run's mean score that the recommended reviewer count aims for."""

    reviewer_expertise: Literal["expert", "trained", "crowd"] = "trained"
    """Sets how far the judge may trail a reviewer in the alt-test: 0.2, 0.15 or 0.1."""

    user_pass_at: dict[str, float] = Field(default_factory=dict)
    """The lowest score that shows approval, for each key of user feedback, such as `stars: 4`.
    Keys scored from 0 to 1 and rubric keys need no entry."""

    drift: Drift = Drift()
    """When a change in the judge raises an alarm."""
