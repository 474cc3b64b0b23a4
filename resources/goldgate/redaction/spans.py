"""A stretch of personal data in a text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Letters only: no detector of numbers can take a pseudonym for data.
PSEUDONYM = re.compile(r"\[[A-Z][A-Z0-9_]{0,39}_[a-z]{10}\]")


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    identity: str
    """The value in one spelling, so that all its spellings get one stand-in."""
    is_doubtful: bool = False
    """The rest of the trace may show it to be harmless, such as an order number or a product."""
    how: str = "pattern"
    """How it was found: pattern, field, prose, town (the end of an address) or repeat."""


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order. One that overlaps the next grows to cover it, so no part is left."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not result or span.start >= result[-1].end:
            result.append(span)
        elif span.end > result[-1].end:
            result[-1] = result[-1]._replace(end=span.end)
    return result


def replaced(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    """The spans are in order, and apart."""
    pieces: list[str] = []
    position = 0
    for span, new in edits:
        pieces += text[position : span.start], new
        position = span.end
    return "".join(pieces) + text[position:]
