"""The annotation queues whose reviews count."""

from typing import Literal, Self

from pydantic import Field, model_validator

from goldgate.policy.section import Section


class Queue(Section):
    """One LangSmith annotation queue."""

    name: str = Field(min_length=1)
    """The queue's name in LangSmith."""
    role: Literal["triage", "calibration", "adjudication"] = "triage"
    """`calibration` holds the random sample. In `adjudication`, leads settle disputes."""
    reviewers: int = Field(default=1, ge=1)
    """How many counted reviews a run needs."""
    keys: tuple[str, ...] | None = Field(default=None, min_length=1)
    """The rubric keys that this queue asks. Default: all."""
    sample_rate: float | None = Field(default=None, gt=0, le=1)
    """The share of runs that Goldgate draws. Without it, a LangSmith rule feeds the queue."""

    @model_validator(mode="after")
    def _only_calibration_samples(self) -> Self:
        if self.sample_rate is not None and self.role != "calibration":
            raise ValueError("sample_rate applies only to a queue with role: calibration")
        return self
