"""The questions that reviewers answer, and what counts as a pass."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from goldgate.errors import suggest
from goldgate.policy.judge import HUB_NAME
from goldgate.policy.section import Section

FINAL_SUFFIX = ".final"
MAX_KEY_LENGTH = 180 - len(FINAL_SUFFIX)  # LangSmith's limit must hold for the final too.
CONTROL_KEYS = ("corrected_output", "corrected_trajectory", "assertions", "exclude")
NOTE_KEY = "note"

_RANGE_FIELDS = {"min", "max", "pass_at", "tolerance", "lower_is_better"}
_FIELDS_BY_SCALE = {
    "binary": {"lower_is_better", "assertion"},
    "ordinal": _RANGE_FIELDS,
    "continuous": _RANGE_FIELDS,
    "categorical": {"categories", "passing", "agreement", "multi_select"},
}
_TRUTHS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_VERDICTS = {"pass": True, "passed": True, "fail": False, "failed": False}


def final_keys(rubric: Iterable[str]) -> list[str]:
    """The keys under which a lead answers."""
    return [key + FINAL_SUFFIX for key in (*rubric, *CONTROL_KEYS)]


def is_question(key: str) -> bool:
    """Whether a feedback key could be in the rubric."""
    is_ours = key in CONTROL_KEYS or key.endswith(FINAL_SUFFIX) or key.startswith("goldgate.")
    return not is_ours and key != NOTE_KEY and 0 < len(key) <= MAX_KEY_LENGTH


class JudgeScores(Section):
    """Where the judge's score for a rubric key is found, when that differs from the reviewers'."""

    key: str | None = None
    """The feedback key that the judge writes. Default: the rubric key. API feedback under a key
    that is given here is the judge's, unless users write that key too."""
    min: float | None = None
    """The judge's score that stands for the rubric's `min`. Default: the same."""
    max: float | None = None
    """The judge's score that stands for the rubric's `max`. Below `min`, it reverses the scale."""
    prompt: str | None = Field(default=None, pattern=HUB_NAME)
    """The prompt in the Prompt Hub that scores this key. Default: `judge.prompt`."""

    @model_validator(mode="after")
    def _whole_range(self) -> Self:
        if (self.min is None) != (self.max is None) or (
            self.min is not None and self.min == self.max
        ):
            raise ValueError("give both min and max, as two different numbers, or neither")
        return self


class RubricKey(Section):
    """One question of the rubric."""

    scale: Literal["binary", "ordinal", "continuous", "categorical"]
    """`binary` is 0 or 1, `ordinal` whole numbers, `continuous` any number in the range."""
    required: bool = True
    """A review counts only once it answers every required key."""
    since: date | None = None
    """The key is required only of reviews completed from this day. Default: when it entered the
    policy or, on a first run, the day of its first answer."""
    min: float = 0
    """The lowest score of an ordinal or continuous key."""
    max: float = 1
    """The highest score of an ordinal or continuous key."""
    pass_at: float = 0.5
    """The worst score that passes. Ordinal and continuous keys must give it."""
    tolerance: float = Field(default=0, ge=0)
    """Reviewers agree when their scores are at most this far apart, on one side of `pass_at`."""
    lower_is_better: bool = False
    """Scores up to `pass_at` pass. On a binary key, 0 passes."""
    categories: tuple[str, ...] = ()
    """The labels of a categorical key."""
    passing: tuple[str, ...] = ()
    """The labels that pass. With none, the key describes runs and neither passes nor fails them."""
    agreement: Literal["unanimous", "majority"] = "unanimous"
    """Whether a strict majority is enough on a categorical key."""
    multi_select: bool = False
    """An answer may hold several labels. It passes when all of them do."""
    assertion: bool = False
    """A hard rule: a yes or no question that is always required, and passes at 1."""
    description: str | None = None
    """The question, as reviewers read it."""
    anchors: dict[Annotated[str, Field(coerce_numbers_to_str=True)], str] = Field(
        default_factory=dict
    )
    """What a score or a label means, such as `{1: Useless, 5: Leaves nothing to ask}`."""
    judge: JudgeScores = JudgeScores()
    """The judge's prompt, and its key and scale when they differ."""

    @property
    def judge_ends(self) -> tuple[float, float]:
        """The judge's scores that stand for `min` and `max`."""
        low, high = self.judge.min, self.judge.max
        return (self.min, self.max) if low is None or high is None else (low, high)

    def score_of_word(self, word: str, *, by_judge: bool) -> float | None:
        """The score that yes, no, true, false, pass or fail stands for, on its author's own scale.

        Yes is 1 whichever way the scale runs, as it answers the author's own question.
        """
        ends = self.judge_ends if by_judge else (self.min, self.max)
        if self.categories or not (self.scale == "binary" or set(ends) == {0, 1}):
            return None
        word = word.strip().strip("\"'.!").casefold()
        if word in _TRUTHS:
            return float(max(ends) if _TRUTHS[word] else min(ends))
        if word in _VERDICTS:
            return float(ends[_VERDICTS[word] != self.lower_is_better])
        return None

    @model_validator(mode="after")
    def _fits_its_scale(self) -> Self:
        foreign = set().union(*_FIELDS_BY_SCALE.values()) - _FIELDS_BY_SCALE[self.scale]
        if misplaced := sorted(foreign & self.model_fields_set):
            raise ValueError(f"{misplaced[0]} does not apply to the {self.scale} scale; remove it")
        if self.scale == "categorical":
            self._check_categories()
        elif self.scale != "binary":
            self._check_range()
        if self.assertion and (self.lower_is_better or not self.required):
            raise ValueError("an assertion is required and passes at 1; remove what says otherwise")
        for anchor in self.anchors:
            self._check_anchor(anchor)
        return self

    def _check_anchor(self, anchor: str) -> None:
        if self.scale == "categorical":
            if anchor not in self.categories:
                raise ValueError(
                    f"anchors names {anchor!r}, which is no category. "
                    + suggest(anchor, self.categories)
                )
        elif not (re.fullmatch(r"-?\d+(\.\d+)?", anchor) and self.min <= float(anchor) <= self.max):
            raise ValueError(f"anchors: {anchor!r} is no score from {self.min:g} to {self.max:g}")

    def _check_range(self) -> None:
        needed = {"min", "max", "pass_at"} if self.scale == "ordinal" else {"pass_at"}
        if missing := sorted(needed - self.model_fields_set):
            raise ValueError(f"the {self.scale} scale needs {' and '.join(missing)}")
        if self.min >= self.max:
            raise ValueError(f"min ({self.min:g}) must be below max ({self.max:g})")
        if not self.min <= self.pass_at <= self.max:
            raise ValueError(f"pass_at must lie between {self.min:g} and {self.max:g}")
        if self.scale == "ordinal" and (self.min % 1 or self.max % 1):
            raise ValueError("min and max must be whole numbers; or use the continuous scale")

    def _check_categories(self) -> None:
        if len({label.casefold() for label in self.categories}) < max(2, len(self.categories)):
            raise ValueError("categories needs two or more labels, each given once")
        for label in self.passing:
            if label not in self.categories:
                raise ValueError(
                    f"passing names {label!r}, which is no category. "
                    + suggest(label, self.categories)
                )
