"""A personal value: what identifies it, and the spellings in which it may recur."""

import re
from collections.abc import Iterable, Iterator

from goldgate.redaction.dates import as_date, date_spellings
from goldgate.redaction.lexicon import UNACCENTED
from goldgate.redaction.phones import phone_identity
from goldgate.redaction.shapes import compact
from goldgate.redaction.spans import Span

_NAME_WORD = re.compile(r"[^\s\0,.+_/()-]+")
_UNMASKED = re.compile(r"[^\0]+")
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
    """The text as it is compared, without case or accents. Every character keeps its position."""
    for character, plain in _ONE_FOR_ONE.items():
        text = text.replace(character, plain)
    return text.lower() if text.isascii() else text.lower().translate(UNACCENTED)


def value_spans(text: str, start: int, end: int, kind: str, region: str) -> Iterator[Span]:
    """A field's value, around any pseudonyms in it."""
    for part in _UNMASKED.finditer(text, start, end):
        if any(map(str.isalnum, part[0])):
            yield Span(*part.span(), kind, _identity(part[0].strip(), kind, region), how="field")


def as_replaced(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """A name gets a pseudonym for each word, so that "Mia Li" and "Mia" still line up."""
    for span in spans:
        if span.kind == "name":
            for word in name_words(text, span.start, span.end):
                yield span._replace(start=word.start(), end=word.end(), identity=fold(word[0]))
        else:
            yield span


def name_words(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    return (
        word for word in _NAME_WORD.finditer(text, start, end) if any(map(str.isalnum, word[0]))
    )


def _identity(written: str, kind: str, region: str) -> str:
    match kind:
        case "phone":
            return phone_identity(written, region)
        case "card" | "iban" | "national_id":
            return compact(written)
        case "birth_date":
            return str(as_date(written) or written)
        case "email":
            return written.lower()
        case "name" | "address":
            return fold(written)
    return written


def spellings(written: str, span: Span) -> set[str]:
    """Folded texts that give the value away."""
    if span.kind == "phone":
        return {fold(written.strip(" +")), compact(written), span.identity.rpartition(" ")[2]}
    found = {fold(written.strip()), fold(span.identity)}
    if span.kind == "birth_date" and (day := as_date(span.identity)):
        found |= date_spellings(day)
    elif span.kind == "address":
        lines = {line.strip() for line in re.split(r"[,\n]", written)}
        found |= {fold(line) for line in lines if re.search(r"\d", line)}
        for line in list(found):
            street, _, ending = line.rstrip(".").rpartition(" ")
            if street and ending in _STREET_TYPES:
                found.add(f"{street} {_STREET_TYPES[ending]}")
    return found
