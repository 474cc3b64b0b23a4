"""Drafts a commented policy from a survey of the workspace, and marks what it had to guess."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import ValidationError

from goldgate.api.client import Record
from goldgate.onboarding.authors import Authors, prompt_of, tell_authors, user_settings
from goldgate.onboarding.fields import metadata_settings
from goldgate.onboarding.judges import match_judges
from goldgate.onboarding.scales import Guess, infer_key, joined
from goldgate.onboarding.survey import Survey, is_fair
from goldgate.policy.rubric import FINAL_SUFFIX, RubricKey, is_question

_USUALLY_ANSWERED = 0.95
_PLAIN_TEXT = re.compile(r"(?!(?i:true|false|null|yes|no|on|off)$)[A-Za-z]([\w .@-]*\w)?", re.ASCII)


def draft_policy(found: Survey, leads: Sequence[str], start_date: date | None) -> str:
    answers = defaultdict(list)
    for row in found.reviews:
        if is_question(row["key"]) and _author(row):
            answers[row["key"]].append(row)
    guesses = _rubric(found, answers)
    rubric = {key: guess for key, guess in guesses.items() if is_valid(guess)}
    authors = tell_authors(found)
    scales = {key: RubricKey(**guess.fields) for key, guess in rubric.items()}
    judges = match_judges(scales, answers, authors.judged, found.configs)
    for key, judge in judges.items():
        rubric[key] = _with_judge(key, rubric[key], judge, authors, found)
    unmatched = authors.judged.keys() - {judge.fields["key"] for judge in judges.values()}
    queues = [_queue(queue, found, list(rubric)) for queue in found.queues]
    return render(
        "goldgate.yaml.jinja",
        project=found.project["name"],
        start_date=start_date or found.first_day,
        leads=list(leads) or likely_leads(found),
        are_leads_guessed=not leads,
        rubric=rubric,
        unclear={key: guess for key, guess in guesses.items() if key not in rubric},
        unmatched=sorted(unmatched - authors.unsure),
        queues=queues,
        roles={queue.fields["role"] for queue in queues},
        fields=metadata_settings(found.metadata),
        sections=user_settings(authors, found, unmatched & authors.unsure),
    )


def render(template: str, **values: Any) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        trim_blocks=True,
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    templates.filters |= {"yaml": _flow, "doubt": lambda doubt: doubt and f"  # GUESS: {doubt}"}
    return templates.get_template(template).render(**values)


def _with_judge(key: str, guess: Guess, judge: Guess, authors: Authors, found: Survey) -> Guess:
    section, doubt = dict(judge.fields), judge.doubt
    if prompt := prompt_of(section["key"], found):
        section["prompt"] = prompt
    if section["key"] in authors.unsure:
        doubt = joined(doubt, "that a judge, and not users, writes that API feedback")
    if section["key"] == key and key not in authors.scripted:
        del section["key"]
    return Guess(guess.fields | ({"judge": section} if section else {}), joined(guess.doubt, doubt))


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


def _rubric(found: Survey, answers: Mapping[str, list[Record]]) -> dict[str, Guess]:
    """What the queues ask, and whatever else people answer."""
    review_queues = [queue for queue in found.queues if not _is_for_leads(queue)]
    items = [item for queue in review_queues for item in _questions(queue)]
    n_reviews = len({_review(row) for rows in answers.values() for row in rows})

    rubric = {}
    for key in dict.fromkeys([*(item["feedback_key"] for item in items), *sorted(answers)]):
        rows = answers.get(key, [])
        if guess := infer_key(key, found.configs.get(key), rows):
            flags = [item.get("is_required") for item in items if item["feedback_key"] == key]
            is_usual = len(set(map(_review, rows))) >= _USUALLY_ANSWERED * n_reviews
            optional = {} if (all(flags) if flags else is_usual) else {"required": False}
            rubric[key] = Guess(guess.fields | optional, guess.doubt)
    return rubric


def is_valid(guess: Guess) -> bool:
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
    fair = next(filter(is_fair, feeders), None)
    is_random = fair or re.search("calibrat|random", queue["name"], re.IGNORECASE)
    # A queue with no count asks everyone, so its finished items show how many that is.
    seen = [len(item["completed_by"]) for item in queue["items"] if item.get("completed_by")]
    fields = {
        "name": queue["name"],
        "role": "calibration" if is_random else "triage",
        "reviewers": queue.get("num_reviewers_per_item") or max(seen, default=1),
    }
    asked = {item["feedback_key"] for item in _questions(queue)}
    if asked:
        asked |= _volunteered(queue, found)
    if (keys := [key for key in rubric if key in asked]) and len(keys) < len(rubric):
        fields["keys"] = keys
    if notes := [
        item
        for item in _questions(queue)
        if found.configs.get(item["feedback_key"], {}).get("feedback_config", {}).get("type")
        == "freeform"
    ]:
        fields["notes"] = {i["feedback_key"]: i.get("description") or "" for i in notes}
    if fair:
        rule = (
            f"the rule {_flow(fair['display_name'])} sends {fair['sampling_rate'] * 100:g}% of runs"
        )
        return Guess(fields, f"its role: {rule}, whatever their scores")
    return Guess(fields, "by its name, that its runs are picked at random" if is_random else "")


def _volunteered(queue: Record, found: Survey) -> set[str]:
    """The keys that are on no queue's form, and that people answer on this one's items."""
    on_forms = {item["feedback_key"] for each in found.queues for item in _questions(each)}
    subjects = {item.get("run_id") or item.get("thread_id") for item in queue["items"]}
    return {row["key"] for row in found.reviews if _review(row)[0] in subjects} - on_forms


def _is_for_leads(queue: Record) -> bool:
    keys = [item["feedback_key"] for item in queue.get("rubric_items") or ()]
    asks_finals = any(key.endswith(FINAL_SUFFIX) for key in keys) and not _questions(queue)
    return asks_finals or (not keys and "adjudicat" in queue["name"].casefold())


def _questions(queue: Record) -> list[Record]:
    """An item marked as an assertion is never shown to reviewers."""
    items = queue.get("rubric_items") or ()
    return [i for i in items if is_question(i["feedback_key"]) and not i.get("is_assertion")]


def _author(row: Record) -> str | None:
    source = row.get("feedback_source") or {}
    return source.get("ls_user_id") or source.get("user_id")


def _review(row: Record) -> tuple[str | None, str | None]:
    return row.get("run_id") or row.get("feedback_thread_id"), _author(row)


def _flow(value: Any) -> str:
    """YAML on one line, which a comment can follow. What is not a plain word is written as JSON."""
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{_flow(name)}: {_flow(each)}" for name, each in value.items()) + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _PLAIN_TEXT.fullmatch(value):
        return value
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
