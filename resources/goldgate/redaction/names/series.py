"""What is listed together is of one kind: "Ana, Dev and Bo", "Kafka, Redis or Cassandra"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from goldgate.redaction.lexicon import GRAMMAR
from goldgate.redaction.writing import CAPITAL, LETTERS

_WORD = rf"(?!(?i:{'|'.join(sorted(GRAMMAR))})\b){CAPITAL}(?:{LETTERS})?"
_ITEM = rf"(?<![\w@/\\#$-])(?={CAPITAL})({_WORD}(?: {_WORD}){{0,3}})(?:['\u2019]s)?(?![\w@])"
_JOINED = re.compile(rf"{_ITEM}(,? (?:or|vs\.?|and|&) |, )?")
_CONJUNCTION = re.compile(rf" (?:or|vs\.?|and|&) {CAPITAL}")


class Item(NamedTuple):
    start: int
    end: int
    text: str


class Series(NamedTuple):
    items: list[Item]
    is_choice: bool


def series_in(text: str) -> Iterator[Series]:
    """Commas alone make no series, as they also set off a job, a town or whoever is spoken to."""
    items: list[Item] = []
    joint, position = "", 0
    for found in _JOINED.finditer(text) if _CONJUNCTION.search(text) else ():
        if not joint or found.start() > position:
            items, joint = [], ""
        items.append(Item(*found.span(1), found[1]))
        if conjunction := joint.strip(", "):
            yield Series(items, conjunction not in ("and", "&"))
            items = items[-1:]
        joint, position = found[2] or "", found.end()
