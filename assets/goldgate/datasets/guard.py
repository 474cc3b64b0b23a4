"""Stops removals that look like a mistake, from the dataset and from the export files alike."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, Literal

from goldgate.jsontext import loads
from goldgate.lake.loading import store
from goldgate.project import Project
from goldgate.tables.session import Row

Target = Literal["dataset", "exports"]

APPLIED = "raw_applied_policies"
_DEPARTURES = Path(__file__).with_name("queries") / "departures.sql"
_LEFT = {"dataset": "the dataset was left as it is", "exports": "the exports were left as they are"}
_UNKNOWN = "unknown to this lake or policy"
_MOST_CHANGES_NAMED = 5

# More removals than both of these are likelier a mistaken policy than a decision.
_SAFE_REMOVALS, _SAFE_SHARE = 5, 0.1


def departures(project: Project, run_ids: Collection[str]) -> dict[str, Row]:
    rows = project.tables.rows(_DEPARTURES, run_ids=list(run_ids)) if run_ids else []
    return {row["run_id"]: row for row in rows}


def objection(
    project: Project, target: Target, reasons: Collection[str | None], size: int
) -> str | None:
    """`reasons` has one for each example that would go unasked: None where there is no evidence."""
    if None not in reasons and len(reasons) <= max(_SAFE_REMOVALS, _SAFE_SHARE * size):
        return None
    counts = Counter(reason or _UNKNOWN for reason in reasons).most_common()
    why = ", ".join(f"{count} {reason}" for reason, count in counts)
    keep = "`goldgate recover` keeps the unknown ones. " if None in reasons else ""
    return (
        f"{len(reasons)} of {size} examples would be removed at once ({why}), so {_LEFT[target]}. "
        f"{_policy_changes(project, target)}{keep}Mend the cause, which `goldgate plan` shows for "
        "each, or confirm with `goldgate audit --yes`."
    )


def remember_policy(project: Project, target: Target) -> None:
    _remember(project, target, project.policy.rules, None)


def remember_objection(project: Project, target: Target, halt: str) -> None:
    """So that the report can tell of it."""
    _remember(project, target, _applied(project, target), halt)


def _remember(project: Project, target: Target, settings: Any, halt: str | None) -> None:
    query = f"select objection from live({APPLIED}) where id = $target"
    if (settings, halt) != (_applied(project, target), project.tables.value(query, target=target)):
        store(project.tables, APPLIED, [{"id": target, "settings": settings, "objection": halt}])


def _applied(project: Project, target: Target) -> Any:
    query = f"select settings from live({APPLIED}) where id = $target"
    return loads(project.tables.value(query, target=target) or "null")


def _policy_changes(project: Project, target: Target) -> str:
    if (before := _applied(project, target)) is None:
        return ""
    if not (changes := list(_differences(before, project.policy.rules, ""))):
        return "The policy has not changed. "
    named, more = changes[:_MOST_CHANGES_NAMED], changes[_MOST_CHANGES_NAMED:]
    return (
        f"The policy has changed: {'; '.join(named)}{f'; and {len(more)} more' if more else ''}. "
    )


def _differences(old: Any, new: Any, path: str) -> Iterator[str]:
    """Only numbers and switches are quoted, as a setting's text may be personal."""
    old, new = _by_name(old), _by_name(new)
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            yield from _differences(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    elif old != new:
        if isinstance(old, int | float) and isinstance(new, int | float):
            yield f"{path} from {old} to {new}".replace("True", "true").replace("False", "false")
        else:
            yield f"{path} {'added' if old is None else 'removed' if new is None else 'edited'}"


def _by_name(value: Any) -> Any:
    is_named = isinstance(value, list) and all(isinstance(v, dict) and "name" in v for v in value)
    return {each["name"]: each for each in value} if is_named else value
