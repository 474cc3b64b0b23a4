"""Postal addresses in prose: a number beside a street's name, and the lines that follow."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from goldgate.redaction.authors import Author
from goldgate.redaction.lexicon import (
    CALENDAR,
    GRAMMAR,
    Reading,
    is_place,
    is_region,
    look_up,
    words,
)
from goldgate.redaction.spans import Span
from goldgate.redaction.values import fold
from goldgate.redaction.writing import CASELESS

_TYPES = words(
    "street st str road rd avenue ave lane ln drive dr boulevard blvd court ct terrace crescent "
    "place pl close way highway hwy parkway pkwy square sq mews gardens alley turnpike"
)
# Also common after a count, as in "2 Bonus Points", so these need a second sign.
_LOOSE_TYPES = words(
    "row walk grove hill park green view rise circle cir trail loop plaza pike path quay wharf "
    "parade heights crossing ridge point cove creek bend run pass vale gate end manor meadow field "
    "commons esplanade broadway route estate junction landing valley bridge circus yard "
    "plain canyon motorway freeway expressway bypass approach promenade nagar"
)
_FOREIGN_TYPES = words(
    "rue quai chemin impasse allée avenida avda av calle carrer paseo camino carrera rua travessa "
    "praça estrada alameda viale piazza piazzale corso vicolo strada ul ulica aleja utca út u tér "
    "straße strasse str gasse platz weg allee vei veien vej gata gatan väg vägen tie katu terrasse "
    "cesta náměstí třída jalan jl sokak cad caddesi marg "
    "útja rambla callejón ronda travesía pasaje borgo rodovia ул улица проспект пр οδός λεωφόρος"
)
_LEADING_TYPES = _FOREIGN_TYPES | words("via largo plaza avenue boulevard bd place route")
_COMPOUND = re.compile(
    r"\w{3}(?:stra(?:ss|ß)e|str|gasse|platz|weg|allee|damm|straat|laan|gracht|plein|gatan?|vägen"
    r"|gränd|veien|vegen|vej|gade|stræde|katu|[ai]ntie|kuja|-ring|ufer|braut|vegur|stræti)$"
)
_PARTICLES = words(
    "sur am de del della delle dei degli di da das do dos du des la las le les los el van e y"
)
_DIRECTIONS = words("n s e w ne nw se sw north south east west")
_MEASURES = words(
    "am pm mp gb mb kb mah hz ghz mhz mm cm km kg mph hpa usd eur gbp hour hours minute minutes "
    "min day days week weeks month months year years mile miles star lane way"
)
_UNIT = (
    r"(?i:apt|apartment|suite|ste|unit|flat|studio|level|floor|room|bldg|building|h\.no)"
    r"\.? ?#?[A-Z]?\d+[A-Za-z]?\b"
)
POSTCODE = (
    r"(?:(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)|\d{4} ?[A-Z]{2}"
    r"|\d{5}-\d{3,4}|\d{2,4}-\d{3,4}|\d{3} \d\d|\d{4,6})"
)

_NUMBER = re.compile(
    r"(?=\d)(?<![\w$€£.:/#+%-])\d{1,6}(?:[A-Za-z]|[-/]\d{1,4})?(?![\w%°]|[.,:/-]\d)"
)
_COUNTED = re.compile(r"(?i)\b(?:step|option|section|chapter|page|version|item|figure) \Z")
_WORD = r"(?:(?:[^\W\d_]|∆)[\w'\u2019∆-]{0,40}|\d{1,3}(?:st|nd|rd|th)\b)"
_WORDS_AFTER = re.compile(rf",?(?: {_WORD}(?:(?<!\w{{5}})\.(?= ))?){{1,6}}")
_WORD_BEFORE = re.compile(rf"(?<![\w'\u2019-])({_WORD})(?:(?<!\w{{5}})\.)?,? \Z")
_ANY_UNIT = re.compile(rf"\b{_UNIT}")
_UNIT_BEFORE = re.compile(rf"\b{_UNIT}\Z")
_EACH_WORD = re.compile(_WORD)
_LEAD = re.compile(rf"(?:{_UNIT},? |(?<![\w$.,:/-])\d{{1,6}} ){{1,2}}\Z")
_BOX = re.compile(
    r"(?i)\b(?:(?:p\.? ?o\.? box|post office box|postfach|postbus|apartado) \d+"
    r"|(?:psc|unit|cmr) \d+,? box \d+|us(?:s|ns|nv|cgc) \w+(?=\s+fpo))"
    r"|\b[adf]po,? a[aep] \d{5}\b"
)
_CORNER = re.compile(
    rf"(?i:(?:the )?(?:corner|intersection) of) ((?:(?:{_WORD}|\d+)\.? ){{1,7}}?)(?:and|&)"
    rf"((?: (?:{_WORD}|\d+)(?:(?<!\w{{5}})\.(?= ))?){{1,6}})"
)
_ANNOUNCED = re.compile(
    r"(?i)(?:\baddress(?:es)?\b[^.\d]{0,40}|\b(?:lives?|living|lived|resides?|located|based|stay"
    r"|staying|is|it's|are|am|i'?m|off|up|me|us|meet) (?:at|on|in)|\b(?:ship|send|sent|deliver"
    r"|mail|move|return|forward|bill|come|go|take)\w* (?:\w+ ){0,3}to)[:\s]+(?:\d+ )?\Z"
)
_FLAT_BEFORE = re.compile(r"(?i)\b(?:flat|apt|apartment)\.? ?#?\d+[a-z]?,? \Z")
_SAID_TO_BE_A_STREET = re.compile(r"(?i)\.? (?:street|st|road|avenue)\b")
_BREAK = r"(?:[ ,]{0,3}(?:\r?\n[^\w\n(#]{0,8}){1,2}|, ?| [/-] | {1,2})"
_PART = re.compile(
    rf"\.?({_BREAK})(?:(?P<unit>{_UNIT}|#\d+\w?)|(?P<code>{POSTCODE}(?![\w%°]|[.,:/-]\d))"
    rf"|(?P<town>(?:St\. )?\(?{_WORD}\)?)|(?P<district>\d{{1,3}}(?=[,\n]|\Z)))"
)
# The postcodes of the UK and Canada, and those that follow a state, are like nothing else.
_PLAIN_ENDING = re.compile(
    r"[,\n].*\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|[A-Z]{2},? \d{5}"
    r"|(?:NSW|VIC|QLD|TAS|ACT|WA|SA|NT),? \d{4})\b"
)
_ZIP = re.compile(r" \d{5}\b")
_LINE = re.compile(r"[^\n]{0,80}")
_LONGEST_TAIL = 16


class _Street(NamedTuple):
    start: int
    end: int
    is_certain: bool


def find_addresses(text: str, author: Author) -> Iterator[Span]:
    """Each line of an address is a span, so that it lines up with the field that holds it."""
    if not text.isascii():
        text = CASELESS.sub(";", text)
    is_loose = author == Author.PERSON
    position = 0
    for street in sorted(_streets(text, is_loose), key=lambda each: (each.start, -each.end)):
        if street.end <= position:
            continue
        tail = list(
            _tail(text, street.end, is_loose and not text[street.start : street.end].istitle())
        )
        start = max(street.start, position)
        start += text[start] == " "
        is_certain = street.is_certain or street.start < position
        if is_certain or (author > Author.MANUAL and _is_supported(text, street, tail)):
            if lead := _LEAD.search(text, max(position, start - 30), start):
                yield _span(text, lead.start(), lead.start() + len(lead[0].rstrip(", ")))
            yield _span(text, start, street.end)
            yield from tail
            position = tail[-1].end if tail else street.end


def _span(text: str, start: int, end: int, how: str = "prose") -> Span:
    return Span(start, end, "address", fold(text[start:end]), True, how)


def _streets(text: str, is_loose: bool) -> Iterator[_Street]:
    for number in _NUMBER.finditer(text):
        if _COUNTED.search(text, max(0, number.start() - 12), number.start()):
            continue
        if unit := _UNIT_BEFORE.search(text, max(0, number.start() - 12), number.end()):
            yield _Street(*unit.span(), False)
        after = _street_after(text, number.end(), is_loose)
        before = _street_before(text, number.start(), is_loose)
        if after and (after.is_certain or not (before and before.is_certain)):
            yield after._replace(start=number.start())
        if before and (before.is_certain or not (after and after.is_certain)):
            yield before._replace(end=number.end())
    lowered = text.lower()
    if "box " in lowered or "po a" in lowered or "post" in lowered or "apartado" in lowered:
        yield from (_Street(*found.span(), True) for found in _BOX.finditer(text))
    if "corner of" in lowered or "intersection of" in lowered:
        yield from _corners(text, is_loose)


def _corners(text: str, is_loose: bool) -> Iterator[_Street]:
    for found in _CORNER.finditer(text):
        if not _is_street_word(found[1].split()[0], is_loose):
            continue
        end = 0
        for word in re.finditer(r"[^ .]+", found[2]):
            if not _is_street_word(word[0], is_loose):
                break
            end = found.start(2) + word.end()
        if end:
            yield _Street(found.start(), end, True)


def _is_odd(word: str, gap: str) -> bool:
    """Whether a word without a capital may be a town."""
    known = look_up(word)
    return (
        known.is_place or known.reading == Reading.RARE or ("\n" in gap and not known.is_everyday)
    )


def _is_type(word: str) -> bool:
    return word in _TYPES or word in _LOOSE_TYPES or word.removesuffix("s") in _LOOSE_TYPES


def _is_street_word(word: str, is_loose: bool) -> bool:
    lowered = word.lower()
    if lowered in CALENDAR or (lowered in GRAMMAR and word not in _PARTICLES):
        return False
    if not word.islower() or word[0].isdigit() or lowered in _PARTICLES:
        return True
    if lowered in _FOREIGN_TYPES:
        return True
    return is_loose and (_is_type(lowered) or not look_up(word).is_everyday)


def _street_after(text: str, start: int, is_loose: bool) -> _Street | None:
    """As in "18 Alder Court" or "12, rue de Rivoli"."""
    if not (following := _WORDS_AFTER.match(text, start)):
        return None
    unit = _ANY_UNIT.search(text, start + 2, following.end() + 8)
    end = min(following.end(), unit.start()) if unit else following.end()
    if not (found := list(_EACH_WORD.finditer(text, start, end))):
        return None
    names = [word[0].lower() for word in found]
    is_typed = names[0] in _LEADING_TYPES or any(map(_is_type, names[1:3]))
    if names[0] in _MEASURES or (text[start] == "," and not is_typed):
        return None
    count = int(found[0][0] == "The" and len(found) > 1)
    while count < len(found) and _is_street_word(found[count][0], is_loose):
        count += 1
    for at in range(1, min(len(names), 4)):
        if names[at] in GRAMMAR or names[at - 1] in GRAMMAR or names[at - 1] in _MEASURES:
            break
        # "18 alder court" and "18 Alder court" are addresses, though not every word has a capital.
        is_written_so = (
            at < count or at == count or (is_loose and names[at] not in ("way", "close"))
        )
        if names[at] in _TYPES and is_written_so and _TYPES.isdisjoint(names[at + 1 : at + 2]):
            last = at + (at + 1 < count and names[at + 1] in _DIRECTIONS)
            is_plain = at < count or names[at] in ("street", "road", "avenue", "lane", "st", "rd")
            return _Street(start, found[last].end(), is_plain)
    while count and names[count - 1] in _PARTICLES:
        count -= 1
    if not count:
        return None
    is_led = count > 1 and names[0] in _LEADING_TYPES and not found[count - 1][0].islower()
    is_led |= count > 1 and names[0] in _FOREIGN_TYPES and len(names[0]) > 2
    return _Street(start, found[count - 1].end(), is_led)


def _street_before(text: str, end: int, is_loose: bool) -> _Street | None:
    """As in "Via Tasso 129" or "Hauptstraße 5"."""
    found: list[re.Match[str]] = []
    position = end
    while len(found) < 5 and text[position - 1 : position] == " ":
        word = _WORD_BEFORE.search(text, max(0, position - 30), position)
        if not word or not _is_street_word(word[1], is_loose) or (found and "," in word[0]):
            break
        found.insert(0, word)
        position = word.start()
    names = [word[1].lower() for word in found]
    if not names or re.fullmatch(_UNIT, f"{names[-1]} 1"):
        return None
    for at, name in enumerate(names[:-1]):
        if name in _LEADING_TYPES and (name in _FOREIGN_TYPES or found[at][1].istitle()):
            return _Street(found[at].start(), end, True)
    is_typed = len(names) > 1 and names[-1] in _FOREIGN_TYPES
    is_compound = bool(_COMPOUND.search(names[-1])) and not look_up(names[-1]).is_everyday
    if not (is_typed or is_compound) and all(look_up(name).is_everyday for name in names):
        return None
    first = next(
        at for at, name in enumerate(names) if name not in _PARTICLES or at == len(names) - 1
    )
    return _Street(found[-1 if is_compound else first].start(), end, is_typed or is_compound)


def _tail(text: str, position: int, is_loose: bool) -> Iterator[Span]:
    """The flat, town, region and postcode after a street."""
    town: Span | None = None
    for _ in range(_LONGEST_TAIL):
        part = _PART.match(text, position)
        if not part or not _continues(text, part, is_loose):
            break
        start, position = part.span(part.lastgroup or 0)
        if town and part["town"] and part[1] == " ":
            town = _span(text, town.start, position, "town")
            continue
        if town:
            yield town
        town = _span(text, start, position, "town") if part["town"] else None
        if not town:
            yield _span(text, start, position)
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
        if is_label or is_contraction or not (is_code or is_odd or _is_street_word(word, is_loose)):
            return False
    if "\n" not in part[1]:
        return True
    # A new line belongs to the address only if it is no sentence.
    line = _LINE.match(text, part.start(part.lastgroup or 0))
    opening = re.split(r"[,.!?\d]", line[0] if line else "")[0].lower().split()
    return len(opening) <= 4 and _CLOSINGS.isdisjoint(opening) and GRAMMAR.isdisjoint(opening[1:3])


_CLOSINGS = words("regards sincerely cheers best kind tel phone mobile email order")


def _is_supported(text: str, street: _Street, tail: list[Span]) -> bool:
    """Whether a number and some capitalised words are an address, though no word says street."""
    names = [word.lower() for word in _EACH_WORD.findall(text[street.start : street.end])]
    is_typed = len(names) > 1 and _is_type(names[-1])
    is_odd = any(not look_up(name).is_everyday for name in names)
    before = text[max(0, street.start - 60) : street.start]
    if "," in text[street.start : street.end] and not tail:
        return False
    if (is_typed or is_odd) and (_ANNOUNCED.search(before) or _FLAT_BEFORE.search(before)):
        return True
    if tail and _ANY_UNIT.fullmatch(text, tail[0].start, tail[0].end):
        return is_typed or is_odd or len(tail) > 1
    if tail and _PLAIN_ENDING.search(text, street.end, tail[-1].end):
        return True
    has_code = any(re.fullmatch(POSTCODE, part.identity.upper()) for part in tail)
    towns = [text[part.start : part.end] for part in tail if part.how == "town"]
    has_region = any(map(is_region, towns))
    if is_typed and towns and (has_code or has_region or any(map(is_place, towns))):
        return True
    is_block = "\n" in text[street.end : tail[-1].start] if tail else False
    return is_odd and (
        _SAID_TO_BE_A_STREET.match(text, street.end) is not None
        or (has_code and bool(towns) and (has_region or is_block))
        or (is_block and (has_region or any(map(is_place, towns))))
        or (has_region and len(towns) > 1)
    )
