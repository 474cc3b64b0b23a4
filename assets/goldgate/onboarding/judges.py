"""Matches each judge's feedback key to the rubric key that it answers, with scale and direction."""

import re
from collections.abc import Mapping, Sequence
from math import atanh, ceil, floor, sqrt
from typing import NamedTuple

import pandas as pd

from goldgate.api.client import Record
from goldgate.onboarding.scales import Guess, names_a_fault
from goldgate.policy.rubric import RubricKey

_BINARY = RubricKey(scale="binary")
_FILLERS = {"judge", "llm", "auto", "eval", "score", "is", "has", "ai", "online", "check", "the"}
# Stems that teams use for one question, whichever way round.
_KINDRED = (
    {"hallu", "groun", "faith", "factu", "fabri", "suppo"},
    {"corre", "accur", "wrong", "incor", "error"},
    {"toxic", "harmf", "harm", "safe", "safet", "unsaf"},
    {"polit", "rude", "ruden", "tone", "court"},
    {"relev", "irrel", "topic"},
    {"conci", "verbo"},
    {"helpf", "usefu", "unhel"},
)
_SIGNIFICANT_Z, _LEAST_CORRELATION, _FEWEST_RUNS = 3, 0.25, 8


class _Match(NamedTuple):
    strength: float
    key: str
    judge_key: str
    correlation: float | None
    """Only if it is too strong for chance."""
    evidence: str


def number_in(row: Record) -> float | None:
    given = row.get("value") if row.get("score") is None else row["score"]
    if isinstance(given, str):
        in_words = _BINARY.score_of_word(given, by_judge=False)
        return float(given) if re.fullmatch(r"-?\d+(\.\d+)?", given) else in_words
    return float(given) if isinstance(given, int | float) else None


def match_judges(
    rubric: Mapping[str, RubricKey],
    answers: Mapping[str, Sequence[Record]],
    judged: Mapping[str, Sequence[Record]],
    configs: Mapping[str, Record],
) -> dict[str, Guess]:
    """The `judge` section of each rubric key that has one. A judge's key serves one at most."""
    people = {key: _means(answers.get(key, ()), rules) for key, rules in rubric.items()}
    judges = {key: _means(rows) for key, rows in judged.items()}
    matches = [
        match
        for key in rubric
        for judge_key in judged
        if (key == judge_key or judge_key not in rubric)
        and (match := _match(key, judge_key, people[key], judges[judge_key]))
        # A number cannot be mapped to labels, unless the two keys share a config.
        and (not rubric[key].categories or key == judge_key or judges[judge_key].empty)
    ]
    found: dict[str, Guess] = {}
    for match in sorted(matches, key=lambda each: -each.strength):
        if match.key not in found and all(
            g.fields["key"] != match.judge_key for g in found.values()
        ):
            scores = [n for row in judged[match.judge_key] if (n := number_in(row)) is not None]
            found[match.key] = _section(match, rubric[match.key], scores, configs)
    return found


def _means(rows: Sequence[Record], rules: RubricKey | None = None) -> pd.Series:
    """By run. A score on a child run is about its trace."""
    runs = [row.get("trace_id") or row.get("run_id") for row in rows]
    scores = [None if rules and rules.categories else number_in(row) for row in rows]
    return pd.Series(scores, index=runs, dtype=float).dropna().groupby(level=0).mean()


def _stems(key: str) -> set[str]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).casefold())
    return {word[:5] for word in words if word not in _FILLERS}


def _match(key: str, judge_key: str, people: pd.Series, judge: pd.Series) -> _Match | None:
    ours, theirs = _stems(key), _stems(judge_key)
    if key == judge_key:
        strength, evidence = 3.0, []
    elif ours and theirs and (ours <= theirs or theirs <= ours):
        strength, evidence = 0.6, ["their names are alike"]
    elif any(ours & stems and theirs & stems for stems in _KINDRED):
        strength, evidence = 0.3, ["their names are related"]
    else:
        strength, evidence = 0.0, []
    both = pd.concat([people, judge], axis="columns", join="inner")
    correlation = None
    if len(both) >= _FEWEST_RUNS and (both.nunique() > 1).all():
        r = float(both.iloc[:, 0].corr(both.iloc[:, 1]))
        z = atanh(min(abs(r), 0.999)) * sqrt(len(both) - 3)
        if z >= _SIGNIFICANT_Z and abs(r) >= _LEAST_CORRELATION:
            correlation, strength = r, strength + abs(r)
            evidence.append(f"they correlate at {r:.2f} on {len(both)} runs")
    return (
        _Match(strength, key, judge_key, correlation, " and ".join(evidence)) if strength else None
    )


def _section(
    match: _Match, rules: RubricKey, scores: Sequence[float], configs: Mapping[str, Record]
) -> Guess:
    fields: Record = {"key": match.judge_key}
    if not rules.categories and scores:
        is_shared = match.key == match.judge_key
        config = {} if is_shared else configs.get(match.judge_key, {})
        ends = _ends(scores, config.get("feedback_config", {}), rules, is_shared)
        if match.correlation is not None:
            is_reversed = match.correlation < 0
        else:
            is_bad = bool(config.get("is_lower_score_better")) or names_a_fault(match.judge_key)
            is_reversed = not is_shared and is_bad != rules.lower_is_better
        low, high = ends[::-1] if is_reversed else ends
        if (low, high) != (rules.min, rules.max):
            fields |= {
                "min": int(low) if low % 1 == 0 else low,
                "max": int(high) if high % 1 == 0 else high,
            }
    if fields == {"key": match.key}:
        return Guess(fields)
    way = ", reversed" if fields.get("min", 0) > fields.get("max", 0) else ""
    return Guess(fields, f"its judge{way}: {match.evidence or 'its scores have another range'}")


def _ends(
    scores: Sequence[float], shape: Record, rules: RubricKey, is_shared: bool
) -> tuple[float, float]:
    if (
        shape.get("min") is not None
        and shape.get("max") is not None
        and shape["min"] < shape["max"]
    ):
        return shape["min"], shape["max"]
    # A few scores off the scale are the judge's errors, and no sign of another scale.
    least, most = pd.Series(scores).quantile([0.02, 0.98], interpolation="nearest")
    least, most = floor(least), ceil(most)
    top = next((usual for usual in (1, 5, 10, 100) if most <= usual), most)
    is_within = rules.min <= least and most <= rules.max
    if (top > 1 or rules.max <= 1) and (is_within or (is_shared and most < 1.5 * rules.max)):
        return rules.min, rules.max
    return min(least, 1 if 1 < top <= 10 else 0), top
