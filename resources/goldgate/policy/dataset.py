"""The `dataset` section: the regression dataset, its splits and its safeguards."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, field_validator

from goldgate.policy.section import Cron, Section

HOLDOUT, CRITICAL, CURATED = "holdout", "critical", "curated"

Scalar = bool | int | float | str


@dataclass(frozen=True)
class Traits:
    """What a split's rule can ask of an example."""

    state: str = "agreed"
    tags: Collection[str] = ()
    metadata: Any = None
    category: str | None = None
    is_corrected: bool = False
    is_calibration: bool = False


def is_any_of(allowed: Collection[Any], actual: Any) -> bool:
    """Compared as text, because `tier: 1` in YAML should meet "1" in a trace."""
    actuals = actual if isinstance(actual, list) else [actual]
    return any(_as_text(one) == _as_text(other) for one in actuals for other in allowed)


def _as_text(value: Any) -> str:
    return (value if isinstance(value, str) else _as_json(value)).casefold()


_as_json = json.JSONEncoder(default=str).encode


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

    def is_met_by(self, example: Traits) -> bool:
        metadata = example.metadata if isinstance(example.metadata, dict) else {}
        return (
            self.state in (None, example.state)
            and self.corrected in (None, example.is_corrected)
            and self.calibration in (None, example.is_calibration)
            and (not self.tags or is_any_of(self.tags, list(example.tags)))
            and (not self.category or is_any_of(self.category, example.category))
            and all(is_any_of(values, metadata.get(key)) for key, values in self.metadata.items())
        )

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
    never tune on them. An example's input decides, and once published it keeps its side.
    Critical examples are not drawn."""

    thread_input: Literal["history", "last_message"] = "history"
    """The input of a turn in a thread: with its earlier turns, or alone."""

    payload_retention_days: int = Field(30, ge=1)
    """How long the lake keeps a payload that backs no example, judge label or open review."""

    review_after_days: int | None = Field(None, ge=1, le=36_500)
    """The daily job sends a reference back to the first triage queue once its approval is this
    old, as far as the queue has room. The example stays until the new reviews are in."""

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

    def splits_met(self, example: Traits) -> list[str]:
        rules = self.splits.items()
        return sorted(name for name, any_of in rules if any(r.is_met_by(example) for r in any_of))

    def name_for(self, project: str) -> str:
        return self.name or f"{project}-golden"
