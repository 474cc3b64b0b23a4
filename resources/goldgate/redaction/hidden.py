"""Readings of a document in which personal data can be seen but not safely replaced."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import re2

from goldgate.redaction.spans import PSEUDONYM

_BASE64 = re2.compile(rb"[A-Za-z0-9+/_-]{16,}")
_SPELT_OUT = re.compile(r" ?[\[({](at|dot)[\])}] ?| (at) (?=[\w-]{1,63} dot )| (dot) ", re.I)
_BRACKETED = ("at]", "at)", "at}", "dot]", "dot)", "dot}")
_MASKED = re.compile(r"\0+")
_LONGEST_CHUNK = 24


def hidden_texts(text: str) -> Iterator[str]:
    """The text under its base64, and with "name [at] host [dot] com" written plainly."""
    if len(text) < 12:
        return
    for found in _BASE64.finditer(text.encode(errors="replace")):
        with suppress(ValueError):  # most such runs are ids or images
            yield base64.urlsafe_b64decode(found[0] + b"==").decode()
    if " dot " in (lowered := text.lower()) or any(map(lowered.__contains__, _BRACKETED)):
        plain = _SPELT_OUT.sub(lambda word: "@" if "at" in word[0].lower() else ".", text)
        # A name in the address may have been replaced, and the rest of it left.
        yield from (word for word in _MASKED.sub("x", plain).split() if "@" in word)


def streamed_texts(document: Any) -> Iterator[str]:
    """Lists of streamed tokens, joined. A value may be cut across several."""
    pending = [document]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            if not all(isinstance(item, str) and len(item) <= _LONGEST_CHUNK for item in value):
                pending += value
            elif any(item.startswith((" ", "@")) for item in value):
                yield PSEUDONYM.sub("x", "".join(value))
