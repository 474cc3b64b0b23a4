"""Feedback configs: what the policy's scales are called in LangSmith, and the reverse."""

from collections.abc import Mapping

from goldgate.api.client import Record
from goldgate.policy import Policy
from goldgate.policy.rubric import FINAL_SUFFIX, RubricKey

FREEFORM: Record = {"feedback_config": {"type": "freeform"}, "is_lower_score_better": False}
CONTROLS: dict[str, RubricKey | None] = {
    "corrected_output": None,
    "corrected_trajectory": None,
    "assertions": None,
    "exclude": RubricKey(scale="binary"),
}
"""What a lead can decide besides the rubric's keys. None stands for free text."""


def scales_in_use(policy: Policy) -> dict[str, RubricKey | None]:
    """Every feedback key that a queue of the policy asks for."""
    scales: dict[str, RubricKey | None] = dict(policy.rubric)
    for queue in policy.queues:
        scales |= dict.fromkeys(queue.notes)
    if any(queue.role == "adjudication" for queue in policy.queues):
        scales |= {key + FINAL_SUFFIX: scale for key, scale in (policy.rubric | CONTROLS).items()}
    return scales


def config_for(key: str, scale: RubricKey | None, existing: Mapping[str, Record]) -> Record:
    """The config to create. A final copies its key's, so that labels keep their numbers."""
    base = existing.get(key.removesuffix(FINAL_SUFFIX))
    if scale is None:
        fields = FREEFORM
    elif base and not conflict(scale, base):
        fields = {name: base.get(name) for name in FREEFORM}
    else:
        fields = {"feedback_config": _shape(scale), "is_lower_score_better": scale.lower_is_better}
    return {"feedback_key": key, **fields}


def conflict(scale: RubricKey | None, config: Record) -> str | None:
    """Why answers given under an existing config would be misread. Equivalent forms are fine."""
    shape = config["feedback_config"]
    if not (shape["type"] == "freeform" if scale is None else _fits(scale, shape)):
        wanted = _shape(scale) if scale else FREEFORM["feedback_config"]
        return f"LangSmith has it as {describe(shape)}, the policy as {describe(wanted)}"
    is_lower_better = bool(config.get("is_lower_score_better"))
    if scale and scale.scale != "categorical" and is_lower_better != scale.lower_is_better:
        theirs, ours = ("lower", "higher") if is_lower_better else ("higher", "lower")
        return f"LangSmith takes {theirs} scores as better, the policy {ours}"
    return None


def labels(shape: Record) -> dict[float, str]:
    """A config's categories by their numbers, in order."""
    categories = sorted(shape.get("categories") or (), key=lambda each: each["value"])
    return {each["value"]: each.get("label") or f"{each['value']:g}" for each in categories}


def describe(shape: Record) -> str:
    if shape["type"] == "categorical":
        how_many = "any" if shape.get("allows_multiple_categories") else "one"
        return f"{how_many} of {', '.join(labels(shape).values())}"
    if shape["type"] == "freeform":
        return "free text"
    low, high = (shape.get(end) for end in ("min", "max"))
    return (
        "a number"
        + (f" from {low:g}" if low is not None else "")
        + (f" up to {high:g}" if high is not None else "")
    )


def _shape(scale: RubricKey) -> Record:
    if scale.scale in ("ordinal", "continuous"):
        return {"type": "continuous", "min": scale.min, "max": scale.max}
    names = scale.categories or ("no", "yes")
    categories = [{"value": value, "label": label} for value, label in enumerate(names)]
    several = {"allows_multiple_categories": True} if scale.multi_select else {}
    return {"type": "categorical", "categories": categories, **several}


def _fits(scale: RubricKey, shape: Record) -> bool:
    if shape["type"] == "continuous":
        bounds = ((shape.get("min"), scale.min), (shape.get("max"), scale.max))
        return scale.scale != "categorical" and all(a in (None, b) for a, b in bounds)
    if bool(shape.get("allows_multiple_categories")) != scale.multi_select:
        return False
    offered = labels(shape)
    if scale.scale == "categorical":
        return set(map(str.casefold, offered.values())) == set(map(str.casefold, scale.categories))
    is_whole = scale.scale == "continuous" or all(value % 1 == 0 for value in offered)
    return bool(offered) and is_whole and (min(offered), max(offered)) == (scale.min, scale.max)
