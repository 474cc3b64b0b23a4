"""Tells the keys that judges write from those that an app's users do."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from goldgate.api.client import Record
from goldgate.onboarding.judges import number_in
from goldgate.onboarding.scales import Guess, infer_scale
from goldgate.onboarding.survey import Survey
from goldgate.policy.judge import HUB_NAME
from goldgate.policy.routing import Routing
from goldgate.policy.rubric import is_question

_OF_USERS = re.compile(
    r"thumb|user|customer|csat|nps|like|stars?\b|vote|satisf|reaction|rating", re.I
)
_OF_JUDGES = re.compile(r"judge|llm|eval|auto|grader", re.IGNORECASE)


@dataclass(frozen=True)
class Authors:
    judged: dict[str, list[Record]]
    """The rows of each key that is, or may be, a judge's."""
    by_users: dict[str, list[Record]]
    scripted: set[str]
    """The judges' keys that have plain API feedback."""
    unsure: set[str]
    """Those of them that are a judge's only if they follow a rubric key."""


def tell_authors(found: Survey) -> Authors:
    plain, judged = defaultdict[str, list[Record]](list), defaultdict[str, list[Record]](list)
    for row in found.by_machines:
        if is_question(row["key"]):
            is_plain = (row.get("feedback_source") or {}).get("type", "api") == "api"
            (plain if is_plain else judged)[row["key"]].append(row)
    authors = Authors(dict(judged), {}, set(), set())
    for key, rows in plain.items():
        is_marked = _OF_JUDGES.search(key) or 2 * sum(map(_names_a_model, rows)) > len(rows)
        if key in judged and not is_marked:
            continue
        if key in Routing().user_keys or (_OF_USERS.search(key) and not is_marked):
            authors.by_users[key] = rows
        else:
            authors.judged[key] = judged.get(key, []) + rows
            authors.scripted.add(key)
            authors.unsure.update([] if is_marked else [key])
    return authors


def _names_a_model(row: Record) -> bool:
    metadata = (row.get("feedback_source") or {}).get("metadata")
    return isinstance(metadata, dict) and bool(
        metadata.keys() & {"__run", "judge_version", "model"}
    )


def prompt_of(key: str, found: Survey) -> str | None:
    """The Prompt Hub's name for the prompt of the evaluator that writes this key."""
    for evaluator in found.evaluators:
        is_in_hub = re.fullmatch(HUB_NAME, evaluator.prompt or "")
        if is_in_hub and (key in evaluator.keys or key.casefold() == evaluator.name.casefold()):
            return evaluator.prompt
    return None


def user_settings(authors: Authors, found: Survey, others: Collection[str]) -> dict[str, Guess]:
    """`routing` and `calibration`, as far as their defaults miss a key. `others` are users' too."""
    rows = authors.by_users | {key: authors.judged[key] for key in others}
    shares, thresholds = [], {}
    for key in sorted(rows):
        scores = [{"score": n} for row in rows[key] if (n := number_in(row)) is not None]
        scale = infer_scale(found.configs.get(key), scores)
        if scale and (scale.fields.get("min", 0), scale.fields.get("max", 1)) != (0, 1):
            thresholds[key] = scale.fields["pass_at"]
        else:
            shares.append(key)
    settings = {}
    if new := [key for key in shares if key not in Routing().user_keys]:
        counts = ", ".join(f"{len(rows[key])} rows" for key in new)
        settings["routing"] = Guess(
            {"user_keys": shares}, f"users write these by API ({counts} seen)"
        )
    if thresholds:
        doubt = "users write these by API, and approve from this score"
        settings["calibration"] = Guess({"user_pass_at": thresholds}, doubt)
    return settings
