"""Works out a rubric key's scale from its feedback config, or else from the answers given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

from goldgate.api.client import Record
from goldgate.queues.configs import labels

_GOOD = {"yes", "true", "pass", "passed", "correct", "good", "great", "excellent", "ok", "safe"}
_BAD = {"no", "false", "fail", "failed", "incorrect", "wrong", "bad", "unsafe"}
_FAULT = re.compile(
    r"(?<![a-z])(hallucinat|toxic|harm(?!less)|unsafe|incorrect|wrong|error|rude|irrelevant|fabricat"
    r"|unhelpful|violat|leak|off.?topic|verbos|jailbr|bias)"
)
_NEGATED = re.compile(r"(?<![a-z])(no|not|non|free|without)(?![a-z])")
_PASS_SHARE = 0.7
_MOST_LABELS, _LONGEST_LABEL = 12, 40


@dataclass(frozen=True)
class Guess:
    """An entry of the policy, and what its author should check. Empty if nothing was guessed."""

    fields: Record
    doubt: str = ""


def names_a_fault(key: str) -> bool:
    """Whether a high score under this key is likely to be bad."""
    return bool(_FAULT.search(key.casefold())) and not _NEGATED.search(key.casefold())


def is_verdict(label: str) -> bool:
    return label.casefold() in _GOOD | _BAD


def joined(*doubts: str) -> str:
    return "; ".join(filter(None, doubts))


def infer_key(key: str, config: Record | None, answers: Sequence[Record]) -> Guess | None:
    """As `infer_scale`. With no config to give the direction, the key's name may."""
    if config or not names_a_fault(key):
        return infer_scale(config, answers)
    guess = infer_scale({"feedback_config": {}, "is_lower_score_better": True}, answers)
    return guess and Guess(guess.fields, joined(guess.doubt, "by its name, that low is good"))


def infer_scale(config: Record | None, answers: Sequence[Record]) -> Guess | None:
    """None for free text, and for a key that nothing is known about."""
    shape = config["feedback_config"] if config else {}
    is_lower_better = bool(config and config.get("is_lower_score_better"))
    given = (row.get("value") if row.get("score") is None else row["score"] for row in answers)
    scores = [float(score) for score in given if isinstance(score, int | float)]
    if shape.get("type") == "freeform":
        return None
    if shape.get("type") == "categorical":
        is_multi = bool(shape.get("allows_multiple_categories"))
        return _from_categories(labels(shape), is_multi, is_lower_better)
    if shape or not (seen := _from_labelled_answers(answers)):
        return _from_numbers(shape.get("min"), shape.get("max"), scores, is_lower_better)
    return Guess(seen.fields, joined("the scale, from its answers", seen.doubt))


def _from_labelled_answers(answers: Sequence[Record]) -> Guess | None:
    labelled = [row for row in answers if isinstance(row.get("value"), str | list)]
    given = [[row["value"]] if isinstance(row["value"], str) else row["value"] for row in labelled]
    names = sorted({str(n).strip().casefold(): str(n).strip() for g in given for n in g}.values())
    if not 2 <= len(names) <= _MOST_LABELS or max(map(len, names)) > _LONGEST_LABEL:
        return None
    numbered = {row["score"]: row["value"] for row in labelled if row.get("score") is not None}
    if len(numbered) == len(names) and all(isinstance(name, str) for name in numbered.values()):
        return _from_categories(dict(sorted(numbered.items())), False, False)
    # Values that rarely repeat are free text and may be personal, so they are not taken as labels.
    if len(given) < 2 * len(names):
        return None
    return _categorical(names, any(len(chosen) > 1 for chosen in given))


def _from_categories(offered: dict[float, str], is_multi: bool, is_lower_better: bool) -> Guess:
    words = [label.casefold() for label in offered.values()]
    is_yes_no = list(offered) == [0, 1] and (words[0] in _BAD or words[1] in _GOOD)
    is_numbered = all(
        word.startswith(f"{value:g}") for value, word in zip(offered, words, strict=True)
    )
    if not is_multi and (is_yes_no or is_numbered):
        return _numeric(min(offered), max(offered), list(offered), is_lower_better)
    return _categorical(list(offered.values()), is_multi)


def _categorical(names: list[str], is_multi: bool) -> Guess:
    passing = [name for name in names if name.casefold() in _GOOD]
    fields = {"scale": "categorical", "categories": names, "passing": passing}
    doubt = "which labels pass" if passing else "no label passes or fails until you list passing"
    return Guess(fields | ({"multi_select": True} if is_multi else {}), doubt)


def _from_numbers(
    low: float | None, high: float | None, scores: Sequence[float], is_lower_better: bool
) -> Guess | None:
    if low is not None and high is not None:
        found = _numeric(low, high, scores, is_lower_better)
        return Guess(found.fields, found.doubt or "that no score lies between 0 and 1")
    if not scores:
        return None
    least, most = floor(min(scores)), ceil(max(scores))
    top = next((usual for usual in (1, 3, 5, 10, 100) if most <= usual), most)
    low = min(least, 1 if 1 < top <= 10 else 0) if low is None else low
    found = _numeric(low, max(top, low + 1) if high is None else high, scores, is_lower_better)
    return Guess(found.fields, joined("the scale, from its answers", found.doubt))


def _numeric(low: float, high: float, scores: Sequence[float], is_lower_better: bool) -> Guess:
    direction = {"lower_is_better": True} if is_lower_better else {}
    is_whole = all(number % 1 == 0 for number in (low, high, *scores))
    span = high - low
    if is_whole and (low, high) == (0, 1) and scores:
        return Guess({"scale": "binary", **direction})
    is_ordinal = is_whole and 1 < span <= 10
    reach = round(_PASS_SHARE * span) if is_ordinal else _PASS_SHARE * span
    numbers = {
        "min": low,
        "max": high,
        "tolerance": int(span >= 3) if is_ordinal else span / 5,
        "pass_at": high - reach if is_lower_better else low + reach,
    }
    tidy = {name: int(n) if n % 1 == 0 else round(n, 6) for name, n in numbers.items()}
    scale = "ordinal" if is_ordinal else "continuous"
    return Guess({"scale": scale, **tidy, **direction}, "tolerance and pass_at")
