"""A stretch of personal data in a text, and the pseudonym that takes its place."""

import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

# Letters only: no detector of numbers can take a pseudonym for data.
PSEUDONYM = re.compile(r"\[[A-Z][A-Z0-9_]{0,39}_[a-z]{10}\]")
_LETTER_OF_BYTE = bytes(b"bcdfghjkmnpqrstv"[byte % 16] for byte in range(256))


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    identity: str
    """The value in one spelling, so that all its spellings get one pseudonym."""
    is_doubtful: bool = False
    """Bare digits that could as well be an order number."""


def pseudonym(key: bytes, kind: str, identity: str) -> str:
    digest = blake2b(f"{kind}:{identity}".encode(errors="replace"), key=key).digest()
    return f"[{kind.upper()}_{digest[:10].translate(_LETTER_OF_BYTE).decode()}]"


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order. One that overlaps the next grows to cover it, so no part is left."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not result or span.start >= result[-1].end:
            result.append(span)
        elif span.end > result[-1].end:
            result[-1] = result[-1]._replace(end=span.end)
    return result


def replace_spans(text: str, spans: Iterable[Span], key: bytes) -> str:
    """The spans are in order, and apart."""
    pieces: list[str] = []
    position = 0
    for span in spans:
        pieces += text[position : span.start], pseudonym(key, span.kind, span.identity)
        position = span.end
    return "".join(pieces) + text[position:]
