"""A queue's settings and rubric as the policy wants them, on top of what it has now."""

from collections.abc import Iterator, Mapping

from goldgate.api.client import Record
from goldgate.policy.queues import Queue
from goldgate.policy.rubric import FINAL_SUFFIX, RubricKey
from goldgate.queues.configs import labels

_CONTROL_QUESTIONS = {
    "corrected_output": "The reply that should have been given. Empty keeps the original.",
    "corrected_trajectory": "The tool calls that should have been made, as JSON.",
    "assertions": "Or, in place of a reply: what a right one must do, one claim to a line.",
    "exclude": "Keep this run out of the dataset?",
}
# An update that omits these may reset them.
_ALWAYS_SENT = (
    *("description", "rubric_instructions", "default_dataset", "reviewer_access_mode"),
    *("num_reviewers_per_item", "enable_reservations", "reservation_minutes"),
)


def wanted_settings(
    queue: Queue, rubric: Mapping[str, RubricKey], configs: Mapping[str, Record], live: Record
) -> Record:
    """The body of a create or an update. `live` is empty for a queue that does not exist.

    `configs` holds the keys that can be asked. Whatever the policy does not mention is kept.
    """
    minutes = queue.reservation_minutes
    counts_reviewers = not live or "reviewers" in queue.model_fields_set
    stated = {
        "description": queue.description,
        "rubric_instructions": queue.instructions,
        "num_reviewers_per_item": queue.reviewers if counts_reviewers else None,
        "enable_reservations": None if minutes is None else minutes > 0,
        "reservation_minutes": minutes or None,
    }
    items = {item["feedback_key"]: item for item in live.get("rubric_items") or ()}
    for key, defaults, given in _questions(queue, rubric, configs):
        if key in configs:
            items[key] = items.get(key, {"feedback_key": key, **defaults}) | _stated(given)
            # LangSmith leaves an item with this flag off the reviewers' form.
            if items[key].get("is_assertion"):
                items[key]["is_assertion"] = False
    kept = {name: live[name] for name in _ALWAYS_SENT if name in live}
    return kept | _stated(stated) | {"rubric_items": list(items.values())}


def differences(wanted: Record, live: Record) -> list[str]:
    """What an update would change, in words. Null, false and empty all mean unset."""
    found = [
        f"{name}: {live.get(name)} to {value}" if isinstance(value, int) else name
        for name, value in wanted.items()
        if name != "rubric_items" and _differs(value, live.get(name))
    ]
    before = {item["feedback_key"]: item for item in live.get("rubric_items") or ()}
    for item in wanted["rubric_items"]:
        key = item["feedback_key"]
        if key not in before:
            found.append(f"ask {key}")
        elif changed := [name for name in item if _differs(item[name], before[key].get(name))]:
            found.append(f"{key}: {', '.join(changed)}")
    return found


def _questions(
    queue: Queue, rubric: Mapping[str, RubricKey], configs: Mapping[str, Record]
) -> Iterator[tuple[str, Record, Record]]:
    """For each rubric item: its key, what a new one starts with, and what the policy states."""
    is_for_leads = queue.role == "adjudication"
    for name in queue.keys or rubric:
        scale, key = rubric[name], name + FINAL_SUFFIX if is_for_leads else name
        wording = {"description": scale.description, **_anchors(scale, configs.get(key))}
        if is_for_leads:  # A lead answers only what is disputed.
            yield key, {"is_required": False}, wording
        else:
            required = scale.required if "required" in scale.model_fields_set else None
            yield key, {"is_required": scale.required}, wording | {"is_required": required}
    for name, question in _CONTROL_QUESTIONS.items() if is_for_leads else ():
        yield name + FINAL_SUFFIX, {"is_required": False, "description": question}, {}
    for key, question in queue.notes.items():
        yield key, {"is_required": False}, {"description": question}


def _anchors(scale: RubricKey, config: Record | None) -> Record:
    """LangSmith files an anchor under its label if the config is categorical, else its score."""
    if not (scale.anchors and config):
        return {}
    shape = config["feedback_config"]
    if shape["type"] != "categorical":
        return {"score_descriptions": scale.anchors}
    spelling = {
        label.casefold() if scale.scale == "categorical" else f"{value:g}": label
        for value, label in labels(shape).items()
    }
    anchors = {spelling.get(at.casefold(), at): text for at, text in scale.anchors.items()}
    return {"value_descriptions": anchors}


def _stated(fields: Record) -> Record:
    return {name: value for name, value in fields.items() if value is not None}


def _differs(wanted: object, live: object) -> bool:
    return (wanted or None) != (live or None)
