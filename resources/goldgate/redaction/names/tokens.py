"""The words that a name is made of."""

import re
from typing import NamedTuple

from goldgate.redaction.authors import Author
from goldgate.redaction.languages import PARTICLES
from goldgate.redaction.lexicon import (
    Reading,
    Word,
    look_up,
)
from goldgate.redaction.names import cues

PARTICLE = f"(?:{'|'.join(sorted(PARTICLES))})"
_TOKEN = re.compile(r"[^\s.]+")
is_particle = re.compile(PARTICLE, re.IGNORECASE).fullmatch
LONGEST_NAME = 5


class Token(NamedTuple):
    start: int
    end: int
    text: str
    word: Word


def tokens_in(text: str, start: int, end: int) -> list[Token]:
    found = _TOKEN.finditer(text, start, end)
    return [Token(*each.span(), each[0], look_up(each[0].rstrip(","))) for each in found]


def is_filler(token: Token) -> bool:
    """An initial, a particle or a title."""
    return len(token.text) == 1 or bool(is_particle(token.text)) or is_title(token)


def is_title(token: Token) -> bool:
    return token.text.lower() in cues.TITLES


def looks_full(first: Word, last: Word, author: Author) -> bool:
    if first.is_given and first.reading == Reading.NAME:
        return True
    if first.is_given:
        return last.is_family or (last.reading in (Reading.RARE, Reading.NAME))
    if last.is_family and last.reading == Reading.NAME and first.reading != Reading.PROPER:
        return not first.is_everyday or author == Author.PERSON
    readings, namelike = {first.reading, last.reading}, {Reading.RARE, Reading.NAME}
    return bool(readings & namelike) if author == Author.PERSON else readings <= namelike
