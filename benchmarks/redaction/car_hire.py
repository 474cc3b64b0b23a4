"""Whole traces of an invented car hire firm. A model wrote them, and marked each «kind value»."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.redaction.accuracy import Rate, tokens

from goldgate.jsontext import leaves
from goldgate.redaction import Author, Part, Redactor

_MARK = re.compile(r"«(\w+) (.*?)»")
_AUTHORS = {
    **dict.fromkeys(("question", "correction", "note"), Author.PERSON),
    **dict.fromkeys(("reply", "tool"), Author.APP),
    "retrieved": Author.MANUAL,
    "step": Author.STEP,
}


def _published(parts: dict[str, Any]) -> str:
    """A chain's step is read, and never published."""
    return "\n".join(map(str, leaves([parts[name] for name in parts if name != "step"])))


def _is_left(kind: str, value: str, rest: str, redacted: str) -> bool:
    if kind not in ("name", "address"):
        return value in redacted
    own = {word for word in tokens(value.lower()) if len(word) > 1} - tokens(rest.lower()).keys()
    return not own.isdisjoint(map(str.lower, tokens(redacted)))


def wrong(redactor: Redactor, held_out: bool) -> Iterator[Rate]:
    """The values that are left, by kind, and the harmless traces that are changed."""
    totals: Counter[str] = Counter()
    cases = defaultdict(list)
    for line in Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines():
        if (row := json.loads(line))["is_held_out"] != held_out:
            continue
        plain = json.loads(_MARK.sub(r"\2", line))["parts"]
        trace = redactor.redact_trace(Part(name, plain[name], _AUTHORS[name]) for name in plain)
        redacted = _published(dict(zip(plain, trace.values(), strict=True)))
        marked = _published(row["parts"])
        outcomes = [
            (f"{kind} left", _is_left(kind, value, _MARK.sub(" ", marked), redacted))
            for kind, value in set(_MARK.findall(marked))
        ]
        for what, is_wrong in outcomes or [("harmless traces changed", redacted != marked)]:
            totals[what] += 1
            cases[what] += [redacted] if is_wrong else []
    return (Rate(what, totals[what], cases[what]) for what in sorted(totals))
