"""Tells from a file's header what each column holds."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

from goldgate.errors import UsageError, suggest
from goldgate.policy.files import Part, RatingsFile
from goldgate.policy.rubric import FINAL_SUFFIX

_PEOPLE = (
    *("rater", "reviewer", "annotator", "labeler", "labeller"),
    *("coder", "grader", "evaluator", "worker", "author"),
)
_THINGS = (
    *("item", "unit", "run", "trace", "example", "sample", "case"),
    *("task", "text", "doc", "document", "ticket", "conversation"),
)
_VERSIONED = ("", "agent", "app", "bot", "system", "release", "build", "prompt", "model")

# Where a file has several of a part's names, the first is taken.
_USUAL_NAMES: dict[Part, list[str]] = {
    "item": [
        *("itemid", "item", "unit"),
        *(f"{thing}id" for thing in _THINGS),
        *("subject", "id", "ticket"),
    ],
    "key": [
        *("key", "feedbackkey", "criterion", "criteria"),
        *("metric", "dimension", "aspect", "rubric"),
    ],
    "rater": [
        *(who + suffix for who in _PEOPLE for suffix in ("", "id", "name", "email")),
        *("ratedby", "reviewedby"),
    ],
    "kind": [*(who + suffix for who in _PEOPLE for suffix in ("kind", "type")), "kind"],
    "score": ["score", "rating", "label", "value", "grade", "verdict", "judgement", "judgment"],
    "input": ["input", "inputs", "prompt", "question", "query", "request"],
    "output": ["output", "outputs", "response", "answer", "reply", "completion"],
    "note": [
        *("note", "notes", "comment", "comments", "remark", "remarks"),
        *("reason", "explanation", "rationale", "justification"),
    ],
    "time": ["time", "timestamp", "date", "datetime", "createdat", "ratedat", "reviewedat"],
    "version": [*(what + "version" for what in _VERSIONED), "system"],
    "category": ["category", "topic", "domain"],
}


def caseless(text: str) -> str:
    """The same however its letters, accents and spaces were typed."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def folded(name: str) -> str:
    """`Item ID`, `item_id` and `itemId` are one name."""
    return re.sub(r"[\W_]+", "", caseless(name).casefold()) or name.strip()


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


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
    spread: Mapping[str, Mapping[str, str]]
    """Each column of ratings, with the rater or key that its name gives. Empty if long."""
    unread: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        header: Sequence[str],
        file: RatingsFile,
        keys: Collection[str],
        finals: Collection[str],
        segments: Sequence[str],
    ) -> Self:
        parts, spelt = parts_in(header, file), {folded(name): name for name in header}
        for name in file.columns.values():
            if folded(name) not in spelt:
                raise UsageError(f"{file.name} has no column {name!r}. {suggest(name, header)}")
        if not parts.keys() & {"item", "output"}:
            raise UsageError(
                f"{file.name}: no column says what was rated. Name one `item_id`, or give its "
                "name: `init --column item=NAME`, or `columns: {item: NAME}` in the policy."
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
            return cls(parts, sliced, {}, others)
        if not others or {"rater", "key"} <= parts.keys():
            raise UsageError(
                f"{file.name}: no column holds ratings. Name one `score`, or give its name: "
                "`init --column score=NAME`, or `columns: {score: NAME}` in the policy."
            )
        if "rater" in parts:
            return cls(parts, sliced, _keys_and_judges(others, file))
        spread = _raters_and_keys(others, [*finals, *(() if "key" in parts else keys)])
        _require_leads_named(spread, finals, file)
        return cls(parts, sliced, spread)


def _require_leads_named(
    spread: Mapping[str, Mapping[str, str]], finals: Collection[str], file: RatingsFile
) -> None:
    """A lead's column must not be taken for one more reviewer's."""
    for name, said in spread.items():
        is_nobodys = "rater" not in said and folded(name) in map(folded, finals)
        if is_nobodys or (finals and FINAL_SUFFIX in said.get("rater", "").lower()):
            raise UsageError(
                f"{file.name}: the column {name!r} seems to hold a lead's finals. Name it for a "
                f"rubric key and the lead, as in `{next(iter(finals))} lead@example.com`, or list "
                "it under `ignore`."
            )


def _keys_and_judges(names: Sequence[str], file: RatingsFile) -> dict[str, dict[str, str]]:
    """A judge's column is for the key in its name, or the only key, or else a key of its own."""
    judges = [name for name in names if folded(name) in map(folded, file.judges)]
    keys = [name for name in names if name not in judges]
    judged = {
        name: {"key": keys[0] if len(keys) == 1 else name} | said
        for name, said in _raters_and_keys(judges, keys).items()
    }
    return {name: {"key": name} for name in keys} | judged


def _raters_and_keys(names: Sequence[str], keys: Collection[str]) -> dict[str, dict[str, str]]:
    """A column may be named for a key, for a rater and a key (`ann_tone`), or else for a rater."""
    known = {*map(folded, keys)}
    spread = {n: {"key": n} for n in names if folded(n) in known}
    for name, key in product(names, sorted(keys, key=len, reverse=True)):
        if rater := _rest_of(name, key):
            spread.setdefault(name, {"rater": rater, "key": key})
    # Those raters' other columns are of keys that the rubric lacks, and are no further raters.
    raters = sorted({said["rater"] for said in spread.values() if "rater" in said}, reverse=True)
    for name, rater in product(names, raters):
        if (rest := _rest_of(name, rater)) and not any(_rest_of(rest, key) for key in keys):
            spread.setdefault(name, {"rater": rater, "key": rest})
    return {name: spread.get(name, {"rater": name}) for name in names}


def _rest_of(name: str, part: str) -> str | None:
    """What is left of a name that begins or ends with the words of `part`."""
    words = r"[\W_]*".join(map(re.escape, words_of(part)))
    for pattern in (rf"\W*{words}[\W_]+(\w.*?)\W*", rf"\W*(\w.*?)[\W_]+{words}\W*"):
        if words and (found := re.fullmatch(pattern, name, re.IGNORECASE)):
            return found[1]
    return None
