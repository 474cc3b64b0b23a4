"""A field's value: what stands for it, and the spellings in which it may recur."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import product

from goldgate.redaction.phones import phone_identity
from goldgate.redaction.shapes import compact
from goldgate.redaction.spans import Span

_NAME_WORD = re.compile(r"[^\s\0,.+_/()-]+")
_UNMASKED = re.compile(r"[^\0]+")
_DATE_FORMATS = ("%m %d %Y", "%d %m %Y", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%Y %m %d")
_STREET_TYPES = {
    "street": "st",
    "avenue": "ave",
    "drive": "dr",
    "road": "rd",
    "lane": "ln",
    "boulevard": "blvd",
    "court": "ct",
    "place": "pl",
}
_STREET_TYPES |= {short: full for full, short in _STREET_TYPES.items()}
_ONE_FOR_ONE = {"İ": "i", "\u2019": "'", "+": " ", "_": " ", "\n": " "}


def fold(text: str) -> str:
    """The text as it is compared. Every character keeps its position."""
    for character, plain in _ONE_FOR_ONE.items():
        text = text.replace(character, plain)
    return text.lower()


def _as_date(written: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(written[:10])
    words = " ".join(re.sub(r"(?<=\d)(?:st|nd|rd|th)| of|[-/.,]", " ", written).split())
    for layout in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(words, layout).date()  # noqa: DTZ007
    return None


def value_spans(text: str, start: int, end: int, kind: str, region: str) -> Iterator[Span]:
    """A name gets a pseudonym for each word, so that "Mia Li" and "Mia" still line up."""
    for part in (_NAME_WORD if kind == "name" else _UNMASKED).finditer(text, start, end):
        if any(map(str.isalnum, part[0])):
            yield Span(*part.span(), kind, _identity(part[0].strip(), kind, region))


def _identity(written: str, kind: str, region: str) -> str:
    match kind:
        case "phone":
            return phone_identity(written, region)
        case "card" | "iban" | "national_id":
            return compact(written)
        case "birth_date":
            return str(_as_date(written) or written)
        case "email":
            return written.lower()
        case "name" | "address":
            return fold(written)
    return written


def spellings(written: str, span: Span) -> set[str]:
    """Folded texts that give the value away."""
    found = {fold(written.strip()), fold(span.identity)}
    if span.kind == "birth_date" and (day := _as_date(span.identity)):
        found |= _date_spellings(day)
    elif span.kind == "address":
        lines = {line.strip() for line in re.split(r"[,\n]", written)}
        found |= {fold(line) for line in lines if re.search(r"\d", line)}
        for line in list(found):
            street, _, ending = line.rstrip(".").rpartition(" ")
            if ending in _STREET_TYPES:
                found.add(f"{street} {_STREET_TYPES[ending]}")
    return found


def _date_spellings(born: date) -> set[str]:
    year, month, day, name = born.strftime("%Y %m %d %B").lower().split()
    found = {f"{year}/{month}/{day}", f"{year}{month}{day}"}
    found |= {f"{month}/{day}/{year[2:]}", f"{day}/{month}/{year[2:]}"}
    for d, m in ((str(born.day), str(born.month)), (day, month)):
        for mark in "/-.":
            found |= {f"{m}{mark}{d}{mark}{year}", f"{d}{mark}{m}{mark}{year}"}
    ordinal = {1: "st", 2: "nd", 3: "rd"}.get(born.day if born.day < 20 else born.day % 10, "th")
    for d, m in product({str(born.day), day, f"{born.day}{ordinal}"}, {name, name[:3]}):
        found |= {f"{m} {d}, {year}", f"{m} {d} {year}", f"{d} {m} {year}", f"{d} {m}, {year}"}
    return found | {f"{born.day}{ordinal} of {name} {year}", f"{name[:3]}. {born.day}, {year}"}
