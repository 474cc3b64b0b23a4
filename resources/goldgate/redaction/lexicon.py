"""What a word is likely to be, by published lists. They load on first use."""

import gzip
import json
import re
import unicodedata
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

LISTS = Path(__file__).parent / "words" / "lists.json.gz"
_KNOWN_WORDS = 60_000
_FAMOUS_WORDS = 12_000
_SHORTEST_TYPO, _LONGEST_TYPO = 6, 20
_FOREIGN_WORDS, _LANGUAGES = 1_000, ("de", "es", "fr", "it", "nl", "pt", "ru")
_SYLLABLE = r"(?:[cs]h|[bcdghjkmnprstw])?[wy]?[aeiou]{1,2}(?:ng|[klmn])?"
_TWO_SYLLABLES = re.compile(f"{_SYLLABLE}-{_SYLLABLE}")
"""As Korean and Chinese given names are romanised. "Ping-pong" fits too."""
UNACCENTED = {
    code: plain
    for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
    if (plain := unicodedata.normalize("NFD", chr(code))[0]).isascii()
} | dict(zip(map(ord, "łøđ\u0131"), "lodi", strict=True))


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


GRAMMAR = words(
    "a about after all also am an and any are as at be because been before both but by can could "
    "did do does each for from had has have he hello her here hey hi him his how i if in into is "
    "it its just let me my no nor not now of off oh ok okay on once only or our out over please "
    "she should so some than thank thanks that the their them then there these they this those to "
    "too under until up us very was we were what when where which while who why with would yes "
    "you your im ive dont cant pls plz thx"
)
CALENDAR = words(
    "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri "
    "sat january february march july september october november december feb mar apr jul aug sep "
    "sept oct nov dec christmas easter"
)
# The dictionary has these as words, but on a page they are nearly always people.
_MOSTLY_NAMES = words(
    "angelica bailey billy bob bobby brad carol chad charlie colleen dale dean derrick earl glen "
    "graham harry heather hector holly jay jenny jimmy john johnny josh maria martin mike molly "
    "peter randy rick robin sally sheila terry timothy tom tony veronica victor warren ken ted "
    "nick joey homer hank smith miller turner walker carter cooper wright nelson khan shah yang "
    "rogers peters tucker fisher foster freeman sanders wheeler chandler sawyer hogan begum stein "
    "collier bowman mercer lam berg hicks cox reeves bates gibbons ponce"
)
_ALSO_NAMES = words("april may june august jan will pat rob ray rich art penny lily ruby ivy iris")


class Reading(Enum):
    WORD = auto()
    """An everyday word, and no common name."""
    EITHER = auto()
    """An everyday word and a common name: Mark, Price."""
    NAME = auto()
    PROPER = auto()
    """Well known, yet not as a name: Samsung, merci."""
    RARE = auto()


class Word(NamedTuple):
    reading: Reading
    is_given: bool
    is_family: bool
    is_common: bool
    """Among the most frequent names of the US or the UK."""
    is_place: bool
    is_personal: bool = False
    """In print it nearly always stands for a person."""
    is_thing: bool = False
    """In print it seldom does, or it is a brand: Zipcar, Claritin."""

    @property
    def is_everyday(self) -> bool:
        return self.reading in (Reading.WORD, Reading.EITHER)


class _Lists(NamedTuple):
    given: frozenset[str]
    family: frozenset[str]
    common_given: frozenset[str]
    common_family: frozenset[str]
    english: frozenset[str]
    towns: frozenset[str]
    regions: frozenset[str]
    known: frozenset[str]
    famous: frozenset[str]
    foreign: frozenset[str]
    everyday: frozenset[str]
    people: frozenset[str]
    things: frozenset[str]


def most_frequent(language: str, count: int, size: str = "small") -> list[str]:
    from wordfreq import available_languages, read_cBpack

    # `get_frequency_list` would keep the whole list in memory.
    return list(
        islice(chain.from_iterable(read_cBpack(available_languages(size)[language])), count)
    )


@cache
def _lists() -> _Lists:
    shipped = json.loads(gzip.decompress(LISTS.read_bytes()))
    shipped["common_given"] += _ALSO_NAMES
    english = most_frequent("en", _KNOWN_WORDS, "large")
    others = [most_frequent(language, _FOREIGN_WORDS) for language in _LANGUAGES]
    return _Lists(
        **{name: frozenset(entries) for name, entries in shipped.items()},
        known=frozenset(english),
        famous=frozenset(english[:_FAMOUS_WORDS]),
        foreign=frozenset(chain(*others)),
    )


@lru_cache(maxsize=100_000)
def look_up(written: str) -> Word:
    lists, word = _lists(), written.lower().replace("\u2019", "'")
    if "-" in word and word not in lists.given and word not in lists.family:
        found = _hyphenated([look_up(part) for part in word.split("-")], is_place(word))
        if len(word) <= len("li-po"):
            found = Word(Reading.PROPER, False, False, False, False)
        is_given = _TWO_SYLLABLES.fullmatch(word) and found.reading != Reading.NAME
        return Word(Reading.EITHER, True, False, False, False) if is_given else found
    is_given, is_family = word in lists.given, word in lists.family
    is_common = word in lists.common_given or word in lists.common_family or word in _MOSTLY_NAMES
    is_personal, is_thing = word in lists.people, word in lists.things
    if word in GRAMMAR or word in CALENDAR or len(word) < 2:
        reading, is_given, is_family = Reading.WORD, False, False
    elif word in _ALSO_NAMES or (word not in _MOSTLY_NAMES and word in lists.everyday):
        # The lists of other languages hold many a word that is a name only there.
        is_obscure = (is_given or is_family) and word not in lists.famous
        reading = Reading.EITHER if is_common or is_obscure else Reading.WORD
        is_given = word in lists.common_given or (is_given and is_obscure)
    elif is_common or word in lists.english:
        reading = Reading.NAME
    elif word in lists.foreign:
        reading, is_given = Reading.PROPER, is_given and is_personal
    elif (is_given or is_family) and (is_personal or word not in lists.famous):
        reading = Reading.NAME
    elif is_personal and word not in lists.famous:
        reading, is_family = Reading.NAME, True
    else:
        reading = Reading.PROPER if word in lists.known else Reading.RARE
    return Word(reading, is_given, is_family, is_common, is_place(word), is_personal, is_thing)


def _hyphenated(parts: list[Word], is_a_place: bool) -> Word:
    readings = {part.reading for part in parts}
    likeliest = (Reading.WORD, Reading.NAME, Reading.RARE, Reading.PROPER, Reading.EITHER)
    return parts[0]._replace(
        reading=next(each for each in likeliest if each in readings),
        is_family=any(part.is_family for part in parts),
        is_place=is_a_place,
        is_thing=all(part.is_thing for part in parts),
    )


def is_little_known(word: str) -> bool:
    """Seen in print, though seldom and in no dictionary, as most unlisted surnames are."""
    is_proper = look_up(word).reading == Reading.PROPER and word.lower() not in _lists().foreign
    return is_proper and word.lower() not in _lists().famous


def is_misspelt(written: str) -> bool:
    """A frequent word with a letter left out, added or swapped, as in "Invoce"."""
    word, lists = written.lower(), _lists()
    if not _SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO:
        return False
    meant = set()
    for at in range(1, len(word) - 1):
        head, tail = word[:at], word[at:]
        meant |= {head + tail[1:], head + tail[1::-1] + tail[2:]}
        meant |= {head + letter + tail for letter in ascii_lowercase}
    return not lists.everyday.isdisjoint(meant & lists.famous)


def is_brand(phrase: str) -> bool:
    return phrase.lower() in _lists().things


def is_place(phrase: str) -> bool:
    return phrase.lower() in _lists().towns or is_region(phrase)


def is_region(phrase: str) -> bool:
    """A country, or a state or province of an English-speaking one."""
    return phrase.lower() in _lists().regions
