"""Tells from a file's header what each column holds."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from goldgate.errors import UsageError, suggest
from goldgate.policy.files import Part, RatingsFile

_PEOPLE = [
    "rater",
    "reviewer",
    "annotator",
    "labeler",
    "labeller",
    "coder",
    "grader",
    "evaluator",
    "worker",
    "author",
]
_THINGS = [
    "item",
    "unit",
    "run",
    "trace",
    "example",
    "sample",
    "case",
    "task",
    "text",
    "doc",
    "document",
    "ticket",
    "conversation",
]

# Where a file has several of a part's names, the first is taken.
_USUAL_NAMES: dict[Part, list[str]] = {
    "item": ["itemid", "item", "unit", *(f"{thing}id" for thing in _THINGS), "subject", "id"],
    "key": [
        "key",
        "feedbackkey",
        "criterion",
        "criteria",
        "metric",
        "dimension",
        "aspect",
        "rubric",
    ],
    "rater": [who + suffix for who in _PEOPLE for suffix in ("", "id", "name", "email")],
    "kind": [*(who + suffix for who in _PEOPLE for suffix in ("kind", "type")), "kind"],
    "score": ["score", "rating", "label", "value", "grade", "verdict", "judgement", "judgment"],
    "input": ["input", "inputs", "prompt", "question", "query", "request"],
    "output": ["output", "outputs", "response", "answer", "reply", "completion"],
    "note": ["note", "notes", "comment", "comments", "reason", "explanation", "rationale"],
    "time": ["time", "timestamp", "date", "datetime", "createdat", "ratedat", "reviewedat"],
    "version": ["version", "agentversion", "appversion", "system"],
    "category": ["category", "topic", "domain"],
}


def folded(name: str) -> str:
    """`Item ID`, `item_id` and `itemId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def parts_in(header: Sequence[str], file: RatingsFile) -> dict[Part, str]:
    spelt = {folded(name): name for name in header if name}
    stated = {part: spelt[folded(n)] for part, n in file.columns.items() if folded(n) in spelt}
    taken = {*map(folded, file.columns.values()), *map(folded, file.ignore)}
    found = {
        part: next((spelt[name] for name in names if name in spelt and name not in taken), None)
        for part, names in _USUAL_NAMES.items()
    }
    return {part: name for part, name in found.items() if name} | stated


def likeness_to_header(row: Sequence[str], file: RatingsFile) -> tuple[bool, int, int]:
    """Highest for the header, among the rows at the top of a file."""
    cells = [cell.strip() for cell in row if cell.strip()]
    parts = parts_in(cells, file)
    return len(cells) > 1 and bool(parts.keys() & {"item", "output"}), len(parts), len(cells)


@dataclass(frozen=True)
class Layout:
    parts: Mapping[Part, str]
    segments: Mapping[str, str]
    others: Sequence[str]
    others_are: Literal["raters", "keys", "unread"]

    @classmethod
    def of(
        cls,
        header: Sequence[str],
        file: RatingsFile,
        keys: Collection[str],
        segments: Sequence[str],
    ) -> Self:
        parts, spelt = parts_in(header, file), {folded(name): name for name in header}
        for name in file.columns.values():
            if folded(name) not in spelt:
                raise UsageError(f"{file.name} has no column {name!r}. {suggest(name, header)}")
        if not parts.keys() & {"item", "output"}:
            raise UsageError(
                f"{file.name}: no column says what was rated. Name one `item_id`, or give its name "
                "in the policy, as in `columns: {item: Ticket}`."
            )
        # A rubric key may have a usual name, such as `category`.
        if "key" not in parts:
            named = {*map(folded, keys)} - {folded(name) for name in file.columns.values()}
            parts = {p: n for p, n in parts.items() if p == "score" or folded(n) not in named}
        is_long = "rater" in parts and "score" in parts
        if not is_long:
            parts.pop("score", None)
        sliced = {field: spelt[folded(field)] for field in segments if folded(field) in spelt}
        known = {*map(folded, (*parts.values(), *sliced.values(), *file.ignore))}
        others = [name for name in header if folded(name) not in known]
        if is_long:
            return cls(parts, sliced, others, "unread")
        if not others or {"rater", "key"} <= parts.keys():
            raise UsageError(
                f"{file.name}: no column holds ratings. Name one `score`, or give its name in the "
                "policy, as in `columns: {score: Stars}`."
            )
        are_keys = "rater" in parts or {*map(folded, others)} <= {*map(folded, keys)}
        return cls(parts, sliced, others, "keys" if are_keys and "key" not in parts else "raters")
