"""The annotation queues whose reviews count."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from goldgate.policy.routing import Check, Reason
from goldgate.policy.section import Section


class Queue(Section):
    """One LangSmith annotation queue."""

    name: Annotated[str, StringConstraints(min_length=1, strip_whitespace=False)]
    """The queue's name in LangSmith."""
    role: Literal["triage", "calibration", "adjudication"] = "triage"
    """`calibration` holds the random sample. In `adjudication`, leads settle disputes."""
    reviewers: int = Field(default=1, ge=1)
    """How many counted reviews a run needs."""
    keys: tuple[str, ...] | None = Field(default=None, min_length=1)
    """The rubric keys that this queue asks. Default: all."""
    sample_rate: float | None = Field(default=None, gt=0, le=1)
    """The share of runs that Goldgate draws. Without it, a LangSmith rule feeds the queue."""
    route: tuple[Literal[Reason, Check], ...] = ()
    """Why Goldgate sends a run to this triage queue. Without any, LangSmith's rules feed it."""
    high_risk_only: bool = False
    """Take only `routing.high_risk_categories`. Queues with more reviewers pick first."""
    item_type: Literal["run", "thread"] = "run"
    """With `thread`, a routed run brings its whole thread."""
    daily_cap: int | None = Field(default=None, ge=0)
    """The most items that Goldgate adds in a day. Default: by throughput, or `weekly_hours`."""
    description: str | None = None
    """Shown in LangSmith's list of queues."""
    instructions: str | None = None
    """Shown to reviewers above the rubric."""
    notes: dict[str, str] = Field(default_factory=dict)
    """Optional free-text questions, as feedback key and wording."""
    reservation_minutes: int | None = Field(default=None, ge=0)
    """How long an opened item is held for its reviewer. 0 turns reservations off."""

    @property
    def takes_flagged_runs(self) -> bool:
        return self.role == "triage" and not self.checks_reviewers

    @property
    def checks_reviewers(self) -> bool:
        return not set(self.route).isdisjoint(get_args(Check))

    @property
    def asks_second_opinions(self) -> bool:
        return "second_opinion" in self.route

    @model_validator(mode="after")
    def _fits_its_role(self) -> Self:
        if self.sample_rate is not None and self.role != "calibration":
            raise ValueError("sample_rate applies only to a queue with role: calibration")
        if self.route and self.role != "triage":
            raise ValueError("route applies only to a queue with role: triage")
        if not self.route and (self.high_risk_only or self.item_type == "thread"):
            raise ValueError("high_risk_only and item_type apply only to a queue with a route")
        is_check = self.route and not self.takes_flagged_runs
        if is_check and (len(self.route) > 1 or self.item_type == "thread"):
            raise ValueError(
                "second_opinion and known_answer each need a queue of its own, of runs"
            )
        return self
