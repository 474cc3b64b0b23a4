"""Drafts a commented policy from a survey of the workspace, and marks what it had to guess."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from pydantic import ValidationError

from goldgate.api.client import Record
from goldgate.onboarding.scales import Guess, infer_scale
from goldgate.onboarding.survey import Survey, has_filter
from goldgate.policy.rubric import CONTROL_KEYS, FINAL_SUFFIX, MAX_KEY_LENGTH, RubricKey

_TEMPLATE = Path(__file__).with_name("goldgate.yaml.jinja")
_USUALLY_ANSWERED = 0.95
_PLAIN_TEXT = re.compile(r"(?!(?i:true|false|null|yes|no|on|off)$)[A-Za-z]([\w .@-]*\w)?", re.ASCII)


def draft_policy(found: Survey, leads: Sequence[str], start_date: date | None) -> str:
    guesses = _rubric(found)
    rubric = {key: guess for key, guess in guesses.items() if _is_valid(guess)}
    templates = Environment(trim_blocks=True, undefined=StrictUndefined, keep_trailing_newline=True)
    templates.filters["yaml"] = _flow
    queues = [_queue(queue, found, list(rubric)) for queue in found.queues]
    return templates.from_string(_TEMPLATE.read_text("utf-8")).render(
        project=found.project["name"],
        start_date=start_date or found.first_day,
        leads=list(leads) or likely_leads(found),
        are_leads_guessed=not leads,
        rubric=rubric,
        unclear={key: guess for key, guess in guesses.items() if key not in rubric},
        queues=queues,
        roles={queue.fields["role"] for queue in queues},
    )


def likely_leads(found: Survey) -> list[str]:
    """Anyone can write a final, so only those who also work the adjudication queue are taken."""
    adjudicators = {
        person
        for queue in found.queues
        if _is_for_leads(queue)
        for item in queue["items"]
        for person in item.get("completed_by") or ()
    }
    authors = {_author(row) for row in found.reviews if row["key"].endswith(FINAL_SUFFIX)}
    return sorted(
        member["email"].lower()
        for member in found.members
        if (ids := {member.get(kind) for kind in ("id", "user_id", "ls_user_id")} - {None})
        and member.get("email")
        and ids & adjudicators
        and ids & authors
    )


def _rubric(found: Survey) -> dict[str, Guess]:
    answers = defaultdict(list)
    for row in found.reviews:
        if _is_question(row["key"]) and _author(row):
            answers[row["key"]].append(row)
    review_queues = [queue for queue in found.queues if not _is_for_leads(queue)]
    items = [item for queue in review_queues for item in _questions(queue)]
    has_free_rein = not review_queues or not all(map(_questions, review_queues))
    keys = [item["feedback_key"] for item in items] + (sorted(answers) if has_free_rein else [])
    n_reviews = len({_review(row) for rows in answers.values() for row in rows})

    rubric = {}
    for key in dict.fromkeys(keys):
        if guess := infer_scale(found.configs.get(key), answers[key]):
            flags = [item.get("is_required") for item in items if item["feedback_key"] == key]
            is_usual = len(set(map(_review, answers[key]))) >= _USUALLY_ANSWERED * n_reviews
            optional = {} if (all(flags) if flags else is_usual) else {"required": False}
            rubric[key] = Guess(guess.fields | optional, guess.doubt)
    return rubric


def _is_valid(guess: Guess) -> bool:
    """Answers can contradict each other, or their config. One such key must not stop the draft."""
    try:
        RubricKey.model_validate(guess.fields)
    except ValidationError:
        return False
    return True


def _queue(queue: Record, found: Survey, rubric: Sequence[str]) -> Guess:
    if _is_for_leads(queue):
        return Guess({"name": queue["name"], "role": "adjudication"}, "its role")
    feeders = [r for r in found.rules if r.get("add_to_annotation_queue_id") == queue["id"]]
    is_sampled = bool(feeders) and not any(
        has_filter(r) or r["sampling_rate"] == 1 for r in feeders
    )
    is_random = is_sampled or re.search("calibrat|random", queue["name"], re.IGNORECASE)
    # A queue with no count asks everyone, so its finished items show how many that is.
    seen = [len(item["completed_by"]) for item in queue["items"] if item.get("completed_by")]
    fields = {
        "name": queue["name"],
        "role": "calibration" if is_random else "triage",
        "reviewers": queue.get("num_reviewers_per_item") or max(seen, default=1),
    }
    asked = {item["feedback_key"] for item in _questions(queue)}
    if (keys := [key for key in rubric if key in asked]) and len(keys) < len(rubric):
        fields["keys"] = keys
    return Guess(fields, "that its runs are picked at random" if is_random else "")


def _is_for_leads(queue: Record) -> bool:
    keys = [item["feedback_key"] for item in queue.get("rubric_items") or ()]
    asks_finals = any(key.endswith(FINAL_SUFFIX) for key in keys) and not _questions(queue)
    return asks_finals or (not keys and "adjudicat" in queue["name"].casefold())


def _questions(queue: Record) -> list[Record]:
    """Assertions need no entry in the policy: they are read from the queue."""
    items = queue.get("rubric_items") or ()
    return [i for i in items if _is_question(i["feedback_key"]) and not i.get("is_assertion")]


def _is_question(key: str) -> bool:
    is_ours = key in CONTROL_KEYS or key.endswith(FINAL_SUFFIX) or key.startswith("goldgate.")
    return not is_ours and key != "note" and 0 < len(key) <= MAX_KEY_LENGTH


def _author(row: Record) -> str | None:
    source = row.get("feedback_source") or {}
    return source.get("ls_user_id") or source.get("user_id")


def _review(row: Record) -> tuple[str | None, str | None]:
    return row.get("run_id") or row.get("feedback_thread_id"), _author(row)


def _flow(value: Any) -> str:
    """YAML on one line, which a comment can follow. What is not a plain word is written as JSON."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_flow(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _PLAIN_TEXT.fullmatch(value):
        return value
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
