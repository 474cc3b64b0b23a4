"""The `dataset` section: the regression dataset, its splits and its safeguards."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from goldgate.policy.section import Cron, Section

HOLDOUT = "holdout"

Scalar = bool | int | float | str


class SplitRule(Section):
    """An example meets a rule if it meets every condition given. A list means "any of"."""

    tags: tuple[str, ...] = ()
    """The run has one of these tags."""

    metadata: dict[str, tuple[Scalar, ...]] = {}  # noqa: RUF012
    """The run's metadata has one of these values under each key: `{tier: [gold, platinum]}`."""

    category: tuple[str, ...] = ()
    """The example has one of these categories."""

    state: Literal["agreed", "adjudicated"] | None = None
    """How its review ended."""

    corrected: bool | None = None
    """Whether a lead corrected the reference."""

    calibration: bool | None = None
    """Whether the run is in the calibration sample."""

    @field_validator("tags", "category", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else [given]

    @field_validator("metadata", mode="before")
    @classmethod
    def _one_or_many_values(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: cls._one_or_many(values) for key, values in given.items()}


DEFAULT_SPLITS = {
    "regression": (SplitRule(),),
    "edge-case": (SplitRule(state="adjudicated"), SplitRule(tags=("edge-case",))),
    "calibration": (SplitRule(calibration=True),),
    "critical": (SplitRule(tags=("critical",)), SplitRule(metadata={"severity": ("critical",)})),
}


class Dataset(Section):
    """The LangSmith dataset that approved runs are published to."""

    name: str | None = Field(None, min_length=1)
    """The dataset's name; by default `<project>-golden`. Goldgate creates it, and refuses to
    write to one that it did not create."""

    splits: dict[str, tuple[SplitRule, ...]] = DEFAULT_SPLITS
    """Each split's rule, or list of rules of which one must be met. These are added to the
    defaults: `regression` (every example), `edge-case` (adjudicated, or tagged so), `calibration`
    (the random sample) and `critical` (tagged so, or `severity: critical`). `[]` drops a split."""

    holdout_share: float = Field(0.2, ge=0, lt=1)
    """The share of examples that are in `holdout`, and in no other split, so that prompt authors
    never tune on them. An example's input decides. Critical examples are never held out."""

    thread_input: Literal["history", "last_message"] = "history"
    """A reviewed thread's input: all its turns up to the reviewed one, or that turn alone."""

    payload_retention_days: int = Field(30, ge=1)
    """How long the lake keeps a payload that backs no example, judge label or open review."""

    audit_schedule: Cron = "0 7 * * 1"
    """When the audit runs: a cron expression, in UTC."""

    @field_validator("splits", mode="before")
    @classmethod
    def _added_to_the_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for name, rules in given.items():
            if str(name).casefold() == HOLDOUT:
                raise ValueError("`holdout` takes no rule. Set `holdout_share` instead.")
            if not re.fullmatch(r"\w[\w .-]*", str(name)):
                raise ValueError(f"name the split {name!r} in letters, digits, spaces, - and _.")
            if rules is None:
                raise ValueError(f"{name!r} has no rule. Write {{}} for all examples, [] for none.")
        merged = DEFAULT_SPLITS | given
        return {
            name: rules if isinstance(rules, list | tuple) else [rules]
            for name, rules in merged.items()
            if rules not in ([], ())
        }

    def name_for(self, project: str) -> str:
        return self.name or f"{project}-golden"
