"""Finds the version, the category and useful segments in runs' metadata. No value is quoted."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from goldgate.api.client import Record
from goldgate.onboarding.scales import Guess

# Each in order of preference. The first is the policy's default.
_NAMES = {
    "version_field": (
        *("agent_version", r"(app|agent|bot|service).?version", "version", "release"),
        *(r"(?!.*(sdk|library|runtime)).*version", r".*(revision|commit|sha|release|build)(.?id)?"),
    ),
    "category_field": ("category", r".*category", r".*(topic|intent)", r"use.?case|task(.?type)?"),
}
_NO_SEGMENT = re.compile(
    r"^(ls_|langgraph|checkpoint|_)|(^|[_.])(id|uuid|name|email|phone|address|ip|token|key|user)$|[~/]",
    re.IGNORECASE,
)
_MOST_VALUES, _MOST_SEGMENTS, _FEWEST_REPEATS = 12, 5, 5


def metadata_settings(runs: Sequence[Record]) -> dict[str, Guess]:
    """Each guess has the setting's value under `value`."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for metadata in runs:
        for field, value in metadata.items() if isinstance(metadata, dict) else ():
            if isinstance(value, str | int):
                seen[field][str(value)] += 1
    usual = {
        field: values
        for field, values in sorted(seen.items())
        if 4 * values.total() >= len(runs) and not field.startswith(("ls_", "langgraph"))
    }

    def evidence(field: str) -> str:
        return f"{len(usual[field])} values on {usual[field].total()} of {len(runs)} runs"

    settings, taken = {}, set()
    for setting, patterns in _NAMES.items():
        fitting = (f for pattern in patterns for f in usual if re.fullmatch(pattern, f, re.I))
        if found := next(fitting, None):
            taken.add(found)
            if found != patterns[0]:
                settings[setting] = Guess({"value": found}, f"by its name; {evidence(found)}")
    if segments := useful_segments({f: values for f, values in usual.items() if f not in taken}):
        settings["segments"] = Guess({"value": segments}, "; ".join(map(evidence, segments)))
    return settings


def useful_segments(seen: Mapping[str, Counter[str]]) -> list[str]:
    """Given how often each field has each value: those with a few values, that name nobody."""
    return [
        field
        for field, values in seen.items()
        if field not in ("all", "week", "version", "category")
        and not _NO_SEGMENT.search(re.sub(r"\s+", "_", field))
        and 2 <= len(values) <= min(_MOST_VALUES, values.total() / _FEWEST_REPEATS)
    ][:_MOST_SEGMENTS]
