"""Reads a cell as a rating or as a time."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pandas as pd
from dateutil import parser

from goldgate.errors import UsageError
from goldgate.ingest.files.layout import caseless
from goldgate.jsontext import decoded, dumps
from goldgate.policy.files import RatingsFile
from goldgate.policy.rubric import RubricKey

_NO_ANSWER = {
    *("", "-", "--", "\N{EN DASH}", "\N{EM DASH}"),
    *("na", "n/a", "#n/a", "nan", "null", "none"),
}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
# As forms and people write a score: `4 - Good`, `4 (good)`, `4 stars`.
_CAPTIONED = re.compile(r"(\d+)(?:\s*[-\N{EN DASH}=:(]\s*[^\W\d][^\d]*| (?:stars?|points?))")
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_DAY_AND_MONTH = r"^(\d{1,2})[/-](\d{1,2})[/-]\d{2}"
# Times as numbers, each told by its size: a spreadsheet's days, and Unix seconds and milliseconds.
_COUNTED_TIMES = (
    (r"[3-6]\d{4}([.,]\d+)?", datetime(1899, 12, 30, tzinfo=UTC), timedelta(days=1)),
    (r"1\d{9}([.,]\d+)?", datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)),
    (r"1\d{12}", datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)),
)


class Answer(NamedTuple):
    score: float | None = None
    value: str | None = None
    """A label or a list of them, as JSON."""
    fault: str | None = None


def read_answer(text: str, rules: RubricKey | None, *, by_judge: bool) -> Answer:
    """A judge's answer is kept even if it is off the scale, as that counts against the judge."""
    labels = {caseless(label): label for label in rules.categories} if rules else {}
    if caseless(text) in _NO_ANSWER - labels.keys():
        return Answer()
    answer = _as_labels(text, rules) if rules and labels else _as_score(text, rules, by_judge)
    return answer._replace(fault=None) if by_judge else answer


def _as_labels(text: str, rules: RubricKey) -> Answer:
    known = {caseless(label): label for label in rules.categories}
    listed = decoded(text) if text.startswith("[") else None
    if not isinstance(listed, list):
        is_one = caseless(text) in known or not rules.multi_select
        listed = [text] if is_one else re.split(r"[,;|+]", text)
    given = [caseless(str(label)) for label in listed]
    fits = set(given) <= known.keys() and (rules.multi_select or len(given) == 1)
    labels = sorted({known.get(label, label) for label in given})
    value = dumps(labels if rules.multi_select or len(labels) != 1 else labels[0]).decode()
    return Answer(None, value, None if fits else "is not one of the key's categories")


def _as_score(text: str, rules: RubricKey | None, by_judge: bool) -> Answer:
    number = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if captioned := _CAPTIONED.fullmatch(number):
        number = captioned[1]
    score = float(number.replace(",", ".")) if _NUMBER.fullmatch(number) else None
    if not rules:
        return Answer(score, dumps(text).decode() if score is None else None)
    if rules.max >= 1000 and _MAY_BE_THOUSANDS.fullmatch(number):
        return Answer(None, dumps(text).decode(), "has a comma that may mark thousands or decimals")
    if score is None and (score := rules.score_of_word(text, by_judge=by_judge)) is None:
        return Answer(None, dumps(text).decode(), "is not a number")
    fits = rules.min <= score <= rules.max and (rules.scale == "continuous" or score.is_integer())
    off_scale = f"is not on the {rules.scale} scale from {rules.min:g} to {rules.max:g}"
    return Answer(score, None, None if fits else off_scale)


def read_times(texts: pd.Series, file: RatingsFile) -> pd.Series:
    """UTC unless they say otherwise. Null where unreadable."""
    is_iso = texts.str.match(r"\d{4}-\d\d-\d\d")
    times = pd.to_datetime(texts.where(is_iso), format="ISO8601", utc=True, errors="coerce")
    others = texts[times.isna()].drop_duplicates()
    if len(others):
        day_first = _is_day_first(others, file)
        parsed = texts.map({text: _time(text, day_first) for text in others})
        times = times.astype("datetime64[us, UTC]").fillna(pd.to_datetime(parsed, utc=True))
    return times.astype("datetime64[us, UTC]")


def _is_day_first(texts: pd.Series, file: RatingsFile) -> bool:
    if file.day_first is not None:
        return file.day_first
    pairs = texts.str.extract(_DAY_AND_MONTH).dropna().astype(int)
    day_first, month_first = (bool((pairs[side] > 12).any()) for side in pairs)
    unclear = pairs.index[pairs[0] != pairs[1]]
    if day_first == month_first and len(unclear):
        raise UsageError(
            f"{file.name}, row {unclear[0]}: in {texts[unclear[0]]!r} the day may come first or "
            "second. Say which: `init --day-first` or `--month-first`, or `day_first` in the "
            "policy."
        )
    return day_first


def _time(text: str, day_first: bool) -> datetime | None:
    for pattern, epoch, unit in _COUNTED_TIMES:
        if re.fullmatch(pattern, text):
            return epoch + float(text.replace(",", ".")) * unit
    is_year_first, has_dots = re.match(r"\d{4}", text), re.match(r"\d{1,2}\.\d{1,2}\.", text)
    day_first = not is_year_first and (day_first or bool(has_dots))
    try:
        # dateutil fills in what a date lacks. Two different fillings show whether it had to.
        time, again = (
            parser.parse(text, default=datetime(*filling, tzinfo=UTC), dayfirst=day_first)
            for filling in ((2000, 1, 1), (2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    return time.astimezone(UTC) if time == again else None
