"""Finds what may be the street of an address: mostly a number beside a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import re2

from goldgate.redaction.addresses.vocabulary import (
    ANY_UNIT,
    EACH_WORD,
    FOREIGN_TYPES,
    LEADING_TYPES,
    PARTICLES,
    POSTCODE,
    TYPES,
    UNIT,
    WORD,
    is_street_word,
    is_type,
)
from goldgate.redaction.lexicon import (
    GRAMMAR,
    look_up,
    words,
)

_COMPOUND = re.compile(
    r"\w{3}(?:stra(?:ss|ß)e|str|gasse|platz|weg|allee|damm|straat|laan|gracht|plein|gatan?|vägen"
    r"|gränd|veien|vegen|vej|gade|stræde|katu|[ai]ntie|kuja|-ring|ufer|braut|vegur|stræti)$"
)
_DIRECTIONS = words("n s e w ne nw se sw north south east west")
_OF_LAW = words("supreme high district county circuit crown family federal superior appeals")
_MEASURES = words(
    "am pm mp gb mb kb mah hz ghz mhz mm cm km kg mph hpa usd eur gbp hour hours minute minutes "
    "min day days week weeks month months year years mile miles star lane way"
)
_NUMBER = re.compile(r"\d(?<![\w$€£.:/#+%-].)\d{0,5}(?:[A-Za-z]|[-/]\d{1,4})?(?![\w%°]|[.,:/-]\d)")
_COUNTED = re.compile(r"(?i)\b(?:step|option|section|chapter|page|version|item|figure) \Z")
_WORDS_AFTER = re.compile(rf",?(?: {WORD}(?:(?<!\w{{5}})\.(?= ))?){{1,6}}")
_WORD_BEFORE = re.compile(rf"(?<![\w'\u2019-])({WORD})(?:(?<!\w{{5}})\.)?,? \Z")
_UNIT_BEFORE = re.compile(rf"\b{UNIT}\Z")
_SIGN_OF_A_BOX = re2.compile(r"(?:box|postfach|postbus|apartado) \d|\b[adf]po\b")
_BOX = re.compile(
    r"(?i)\b(?:(?:p\.? ?o\.? box|post office box|postfach|postbus|apartado) \d+"
    r"|(?:psc|unit|cmr) \d+,? box \d+|us(?:s|ns|nv|cgc) \w+(?=\s+fpo))"
    r"|\b[adf]po,? a[aep] \d{5}\b"
)
_TYPE_BEFORE_A_POSTCODE = re.compile(
    rf" (?:{'|'.join(sorted(map(str.title, TYPES)))})(?=,[\w\s,]{{3,50}}\b{POSTCODE}\b)"
)
_STREET_NAME = re.compile(r"(?<=[,\n] )[A-Z][\w']+(?: [A-Z][\w']+){0,2}\Z|(?<![\w'])[A-Z][\w']+\Z")
_CORNER = re.compile(
    rf"(?i:(?:the )?(?:corner|intersection) of) ((?:(?:{WORD}|\d+)\.? ){{1,7}}?)(?:and|&)"
    rf"((?: (?:{WORD}|\d+)(?:(?<!\w{{5}})\.(?= ))?){{1,6}})"
)


class Street(NamedTuple):
    start: int
    end: int
    is_certain: bool


def streets_in(text: str, is_loose: bool) -> Iterator[Street]:
    for number in _NUMBER.finditer(text):
        if _COUNTED.search(text, max(0, number.start() - 12), number.start()):
            continue
        if unit := _UNIT_BEFORE.search(text, max(0, number.start() - 12), number.end()):
            yield Street(*unit.span(), False)
        after = _street_after(text, number.end(), is_loose)
        before = _street_before(text, number.start(), is_loose)
        if after and (after.is_certain or not (before and before.is_certain)):
            yield after._replace(start=(unit or number).start())
        if before and (before.is_certain or not (after and after.is_certain)):
            yield before._replace(end=number.end())
    yield from _unnumbered(text)
    lowered = text.lower()
    if _SIGN_OF_A_BOX.search(lowered):
        yield from (Street(*found.span(), True) for found in _BOX.finditer(text))
    if "corner of" in lowered or "intersection of" in lowered:
        yield from _corners(text, is_loose)


def _unnumbered(text: str) -> Iterator[Street]:
    """A house may have a name in place of a number. Only a postcode then shows an address."""
    for found in _TYPE_BEFORE_A_POSTCODE.finditer(text):
        if name := _STREET_NAME.search(text, max(0, found.start() - 40), found.start()):
            yield Street(name.start(), found.end(), False)


def _corners(text: str, is_loose: bool) -> Iterator[Street]:
    for found in _CORNER.finditer(text):
        if not is_street_word(found[1].split()[0], is_loose):
            continue
        end = 0
        for word in re.finditer(r"[^ .]+", found[2]):
            if not is_street_word(word[0], is_loose):
                break
            end = found.start(2) + word.end()
        if end:
            yield Street(found.start(), end, True)


def _street_after(text: str, start: int, is_loose: bool) -> Street | None:
    """As in "18 Alder Court" or "12, rue de Rivoli"."""
    if not (following := _WORDS_AFTER.match(text, start)):
        return None
    unit = ANY_UNIT.search(text, start + 2, following.end() + 8)
    end = min(following.end(), unit.start()) if unit else following.end()
    if not (found := list(EACH_WORD.finditer(text, start, end))):
        return None
    names = [word[0].lower() for word in found]
    is_typed = names[0] in LEADING_TYPES or any(map(is_type, names[1:3]))
    if names[0] in _MEASURES or (text[start] == "," and not is_typed):
        return None
    count = int(found[0][0] == "The" and len(found) > 1)
    while count < len(found) and is_street_word(found[count][0], is_loose):
        count += 1
    for at in range(1, min(len(names), 4)):
        if names[at] in GRAMMAR or names[at - 1] in GRAMMAR or names[at - 1] in _MEASURES:
            break
        # "18 alder court" and "18 Alder court" are addresses, though not every word has a capital.
        is_written_so = (
            at < count or at == count or (is_loose and names[at] not in ("way", "close"))
        )
        if names[at] in TYPES and is_written_so and TYPES.isdisjoint(names[at + 1 : at + 2]):
            last = at + (at + 1 < count and names[at + 1] in _DIRECTIONS)
            is_plain = at < count or names[at] in ("street", "road", "avenue", "lane", "st", "rd")
            is_of_law = names[at] == "court" and names[at - 1] in _OF_LAW
            return Street(start, found[last].end(), is_plain and not is_of_law)
    while count and names[count - 1] in PARTICLES:
        count -= 1
    if not count:
        return None
    is_led = count > 1 and names[0] in LEADING_TYPES and not found[count - 1][0].islower()
    is_led |= count > 1 and names[0] in FOREIGN_TYPES and len(names[0]) > 2
    return Street(start, found[count - 1].end(), is_led)


def _street_before(text: str, end: int, is_loose: bool) -> Street | None:
    """As in "Via Tasso 129" or "Hauptstraße 5"."""
    found: list[re.Match[str]] = []
    position = end
    while len(found) < 5 and text[position - 1 : position] == " ":
        word = _WORD_BEFORE.search(text, max(0, position - 30), position)
        if not word or not is_street_word(word[1], is_loose) or (found and "," in word[0]):
            break
        found.insert(0, word)
        position = word.start()
    names = [word[1].lower() for word in found]
    if not names or re.fullmatch(UNIT, f"{names[-1]} 1"):
        return None
    for at, name in enumerate(names[:-1]):
        if name in LEADING_TYPES and (name in FOREIGN_TYPES or found[at][1].istitle()):
            return Street(found[at].start(), end, True)
    is_typed = len(names) > 1 and names[-1] in FOREIGN_TYPES
    is_compound = bool(_COMPOUND.search(names[-1])) and not look_up(names[-1]).is_everyday
    if not (is_typed or is_compound) and all(look_up(name).is_everyday for name in names):
        return None
    first = next(
        at for at, name in enumerate(names) if name not in PARTICLES or at == len(names) - 1
    )
    return Street(found[-1 if is_compound else first].start(), end, is_typed or is_compound)
