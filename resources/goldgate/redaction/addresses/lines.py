"""The lines of an address that stand before and after its street."""

import re
from collections.abc import Iterator

from goldgate.redaction.addresses.vocabulary import (
    POSTCODE,
    UNIT,
    WORD,
    is_street_word,
)
from goldgate.redaction.lexicon import (
    GRAMMAR,
    Reading,
    is_region,
    look_up,
    words,
)
from goldgate.redaction.spans import Span
from goldgate.redaction.values import fold

_LEAD = re.compile(rf"(?:{UNIT},? |(?<![\w$.,:/-])\d{{1,6}} |\b[A-Z]-\d+, ){{1,2}}\Z")
_BUILDING = re.compile(
    r"\b(The(?: [A-Z][a-z]+){1,3}|(?:[A-Z][a-z']+ ){1,2}(?:House|Cottage|Farm|Lodge|Barn|Court"
    r"|Mansions|Apartments|Towers?|Residency|Society|Building|Villas?))(?:, |,?\n)\Z"
)
_BREAK = r"(?:[ ,]{0,3}(?:\r?\n[^\w\n(#]{0,8}){1,2}|, ?| [/-] | {1,2})"
_PART = re.compile(
    rf"\.?({_BREAK})(?:(?P<unit>{UNIT}|#\d+\w?)|(?P<code>{POSTCODE}(?![\w%°]|[.,:/-]\d))"
    rf"|(?P<town>(?:St\. )?\(?{WORD}\)?)|(?P<district>\d{{1,3}}(?=[,\n]|\Z)))"
)
_ZIP = re.compile(r" \d{5}\b")
_LINE = re.compile(r"[^\n]{0,80}")
_LONGEST_TAIL = 16
_CLOSINGS = words("regards sincerely cheers best kind tel phone mobile email order")


def line(text: str, start: int, end: int, how: str = "prose") -> Span:
    return Span(start, end, "address", fold(text[start:end]), True, how)


def lines_after(text: str, position: int, is_loose: bool) -> Iterator[Span]:
    """The flat, town, region and postcode after a street."""
    town: Span | None = None
    for _ in range(_LONGEST_TAIL):
        part = _PART.match(text, position)
        if not part or not _continues(text, part, is_loose):
            break
        start, position = part.span(part.lastgroup or 0)
        if town and part["town"] and part[1] == " ":
            town = line(text, town.start, position, "town")
            continue
        if town:
            yield town
        town = line(text, start, position, "town") if part["town"] else None
        if not town:
            yield line(text, start, position)
    if town:
        yield town


def _continues(text: str, part: re.Match[str], is_loose: bool) -> bool:
    if part["unit"]:
        return True
    if part[0].startswith(". ") and not (part["code"] or is_region(part["town"] or "")):
        return False
    if part["town"]:
        word = part["town"].strip("()")
        is_label = text[part.end() : part.end() + 1] == ":"
        is_code = word.isupper() and len(word) in (2, 3) and word != "OK"  # IN and OR are states.
        is_odd = word.islower() and part[1] != " " and _is_odd(word, part[1])
        is_code |= len(word) == 2 and _ZIP.match(text, part.end()) is not None
        is_contraction = "'" in word and word.partition("'")[0].lower() in GRAMMAR
        if is_label or is_contraction or not (is_code or is_odd or is_street_word(word, is_loose)):
            return False
    if "\n" not in part[1]:
        return True
    # A new line belongs to the address only if it is no sentence.
    line = _LINE.match(text, part.start(part.lastgroup or 0))
    opening = re.split(r"[,.!?\d]", line[0] if line else "")[0].lower().split()
    return len(opening) <= 4 and _CLOSINGS.isdisjoint(opening) and GRAMMAR.isdisjoint(opening[1:3])


def _is_odd(word: str, gap: str) -> bool:
    """Whether a word without a capital may be a town."""
    known = look_up(word)
    return (
        known.is_place or known.reading == Reading.RARE or ("\n" in gap and not known.is_everyday)
    )


def lines_before(text: str, earliest: int, street: int) -> Iterator[Span]:
    """The flat and the building before a street."""
    if building := _BUILDING.search(text, max(earliest, street - 60), street):
        yield line(text, *building.span(1))
        street = building.start()
    if lead := _LEAD.search(text, max(earliest, street - 30), street):
        yield line(text, lead.start(), lead.start() + len(lead[0].rstrip(", ")))
