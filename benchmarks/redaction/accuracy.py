"""How much of what is personal is hidden, and how much of what is harmless is changed."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from benchmarks.redaction import corpora

Redact = Callable[[list[corpora.Record]], Any]
KINDS = {
    "PERSON": "names",
    "STREET_ADDRESS": "street addresses",
    "PHONE_NUMBER": "phone numbers",
    "CREDIT_CARD": "cards",
}
_TOKEN = re.compile(r"[^\W_]+")
_PSEUDONYM = re.compile(r"\[[A-Z_]+_[a-z]+\]")
_PERSONAL_FIELD = re.compile(r'"(?:first_name|last_name|email|address\d|zip|dob)": ?"([^"]+)"')
_HANDLE = re.compile(r"[\w.]+@[\w.]+|\b[a-z]+_[a-z]+(?=_\d{4}\b)")


class Rate(NamedTuple):
    what: str
    total: int
    cases: list[str]
    """The misses, or the texts that were changed."""


def _said(redact: Redact, role: str, text: str) -> str:
    return str(redact([{"role": role, "content": text}])[0]["content"])


def tokens(text: str) -> Counter[str]:
    return Counter(_TOKEN.findall(_PSEUDONYM.sub(" ", text)))


def _is_hidden(kind: str, text: str, start: int, end: int, redacted: str) -> bool:
    """No word or number of it is left. A number's surrogate may share a prefix with it."""
    if kind in ("PHONE_NUMBER", "CREDIT_CARD"):
        digits = re.sub(r"\D", "", text[start:end].partition("x")[0])
        return digits[-6:] not in re.sub(r"\D", "", redacted)
    left_over = tokens(redacted) - tokens(f"{text[:start]} {text[end:]}")
    return left_over.keys().isdisjoint(tokens(text[start:end]))


def missed(redact: Redact, held_out: bool, role: str = "user") -> Iterator[Rate]:
    rows = [(row, _said(redact, role, row["text"])) for row in corpora.personal_texts(held_out)]
    for kind, what in KINDS.items():
        spans = [
            (row["text"], start, end, redacted)
            for row, redacted in rows
            for each, start, end in row["spans"]
            if each == kind
        ]
        misses = [
            f"{text[start:end]!r} in {redacted!r}"
            for text, start, end, redacted in spans
            if not _is_hidden(kind, text, start, end, redacted)
        ]
        yield Rate(what, len(spans), misses)


def _lost(text: str, redacted: str) -> set[str]:
    return set(tokens(text) - tokens(redacted))


def changed(redact: Redact, held_out: bool) -> Iterator[Rate]:
    for what, role, texts in [
        ("product replies", "assistant", corpora.replies("gsmarena", held_out)),
        ("weather replies", "assistant", corpora.replies("openweather", held_out)),
        ("help desk replies", "assistant", corpora.help_desk_messages("assistant", held_out)),
        ("help desk questions", "user", corpora.help_desk_messages("user", held_out)),
    ]:
        losses = [_lost(text, _said(redact, role, text)) for text in texts]
        yield Rate(what, len(texts), [" ".join(sorted(lost)) for lost in losses if lost])
    conversations = corpora.airline_conversations(held_out)
    losses = [_lost_beyond_fields(each, redact(each)) for each in conversations]
    yield Rate("airline conversations", len(losses), [" ".join(sorted(x)) for x in losses if x])


def _plain(messages: list[corpora.Record]) -> str:
    return json.dumps(messages, ensure_ascii=False).replace("\\n", " ").replace("\\", "")


def _lost_beyond_fields(messages: list[corpora.Record], redacted: Any) -> set[str]:
    """Words that are in no personal field, email or user id. Typed names count too."""
    before = _plain(messages)
    personal = tokens(" ".join(_PERSONAL_FIELD.findall(before) + _HANDLE.findall(before)).lower())
    lost = _lost(before, _plain(redacted))
    is_date = re.compile(
        r"\d\d?(?:st|nd|rd|th)?|January|February|March|April|May|June|July"
        r"|August|September|October|November|December"
    ).fullmatch
    return {word for word in lost if word.lower() not in personal and not is_date(word)}
