"""Decides which streets in a text are addresses."""

import re
from collections.abc import Iterator

from goldgate.redaction.addresses.lines import line, lines_after, lines_before
from goldgate.redaction.addresses.streets import Street, streets_in
from goldgate.redaction.addresses.vocabulary import (
    ANY_UNIT,
    EACH_WORD,
    POSTCODE,
    is_type,
)
from goldgate.redaction.authors import Author
from goldgate.redaction.lexicon import (
    is_place,
    is_region,
    look_up,
)
from goldgate.redaction.spans import Span
from goldgate.redaction.writing import CASELESS

_ANNOUNCED = re.compile(
    r"(?i)(?:\baddress(?:es)?\b[^.\d]{0,40}|\b(?:lives?|living|lived|resides?|located|based|stay"
    r"|staying|is|it's|are|am|i'?m|off|up|me|us|meet) (?:at|on|in)|\b(?:ship|send|sent|deliver"
    r"|mail|move|return|forward|bill|come|go|take)\w* (?:\w+ ){0,3}to)[:\s]+(?:\d+ )?\Z"
)
_FLAT_BEFORE = re.compile(r"(?i)\b(?:flat|apt|apartment)\.? ?#?\d+[a-z]?,? \Z")
_SAID_TO_BE_A_STREET = re.compile(r"(?i)\.? (?:street|st|road|avenue)\b")
_IN_OTHER_SCRIPTS = re.compile(
    r"(?:(?![我住在到是往址])[\u4e00-\u9fff]){2,20}[路街道巷]\d{1,5}[号號](?:\d{1,4}[楼樓栋室])*"
    r"|\b(?:ул\.|улица|проспект|пр-т) ?[\u0400-\u04ff]{3,20},? д(?:\.|ом) ?\d+\w?(?:,? кв\.? ?\d+)?"
)
# The postcodes of the UK and Canada, and those that follow a state, are like nothing else.
_FINE_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
_PLAIN_ENDING = re.compile(
    rf"[,\n].*\b(?:{_FINE_POSTCODE}|[A-Z]{{2}},? \d{{5}}"
    r"|(?:NSW|VIC|QLD|TAS|ACT|WA|SA|NT),? \d{4})\b"
)
# One of those stands for a few houses. "M2 8GB" and "Q5 4WD" are models.
_POSTCODE_ALONE = re.compile(rf"(?<![\w#/-])(?:{_FINE_POSTCODE})(?<!\d[GMT]B|\dWD|2FA)(?![\w/-])")


def find_addresses(text: str, author: Author) -> Iterator[Span]:
    """Each line of an address is a span, so that it lines up with the field that holds it."""
    if not text.isascii():
        yield from (line(text, *found.span()) for found in _IN_OTHER_SCRIPTS.finditer(text))
        text = CASELESS.sub(";", text)
    is_loose = author == Author.PERSON
    position = 0
    for street in sorted(streets_in(text, is_loose), key=lambda each: (each.start, -each.end)):
        if street.end <= position:
            continue
        is_hurried = is_loose and not text[street.start : street.end].istitle()
        tail = list(lines_after(text, street.end, is_hurried))
        start = max(street.start, position)
        start += text[start] == " "
        is_certain = street.is_certain or street.start < position
        if is_certain or (author > Author.MANUAL and _is_supported(text, street, tail)):
            yield from lines_before(text, position, start)
            yield line(text, start, street.end)
            yield from tail
            position = tail[-1].end if tail else street.end
    if is_loose or (author > Author.MANUAL and "postcode" in text.lower()):
        yield from (line(text, *found.span()) for found in _POSTCODE_ALONE.finditer(text))


def _is_supported(text: str, street: Street, tail: list[Span]) -> bool:
    """Whether a number and some capitalised words are an address, though no word says street."""
    names = [word.lower() for word in EACH_WORD.findall(text[street.start : street.end])]
    is_typed = len(names) > 1 and is_type(names[-1])
    is_odd = any(not look_up(name).is_everyday for name in names)
    before = text[max(0, street.start - 60) : street.start]
    if "," in text[street.start : street.end] and not tail:
        return False
    has_code = any(re.fullmatch(POSTCODE, part.identity.upper()) for part in tail)
    if not (has_code or any(map(str.isdigit, text[street.start : street.end]))):
        return False
    if (is_typed or is_odd) and (_ANNOUNCED.search(before) or _FLAT_BEFORE.search(before)):
        return True
    if is_typed and before.endswith((" from ", " at ")):
        return True
    if tail and ANY_UNIT.fullmatch(text, tail[0].start, tail[0].end):
        return is_typed or is_odd or len(tail) > 1
    if tail and _PLAIN_ENDING.search(text, street.end, tail[-1].end):
        return True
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
