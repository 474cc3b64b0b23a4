"""People often type names without capitals: "hi im john smith"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from ahocorasick_rs import AhoCorasick, Implementation

from goldgate.redaction.lexicon import (
    Reading,
    Word,
    is_little_known,
    look_up,
)
from goldgate.redaction.names import cues
from goldgate.redaction.names.prose import Prose
from goldgate.redaction.names.tokens import (
    LONGEST_NAME,
    is_particle,
)
from goldgate.redaction.spans import Span
from goldgate.redaction.writing import LETTERS, Style

_ANY_WORD = re.compile(rf"(?<![\w@/\\#$.'\u2019-])[^\W\d_](?:{LETTERS})?(?![\w@]|[./:]\w)")
_NEXT_WORD = re.compile(rf"\.? ([^\W\d_](?:{LETTERS})?)(?![\w@]|[./:]\w)")


def uncapitalised_names(prose: Prose) -> Iterator[Span]:
    text, style, position = prose.text, prose.style, 0
    for found in _openings(text):
        start, word = found.start(), look_up(found[0])
        is_introduced = start in prose.introduced and (word.is_common or not word.is_everyday)
        if start < position:
            continue
        is_given = word.is_given and word.is_common and not word.is_everyday
        end, last = _rest_of_name(text, found.end(), expects_surname=is_introduced or is_given)
        is_possible = (last or word.reading == Reading.NAME) and style.is_english
        is_possible = is_possible and not style.is_grammar(found[0])
        if is_introduced or (is_possible and _is_name(word, last, prose.around(start, end), style)):
            yield prose.name(start, end)._replace(is_doubtful=not is_introduced)
            position = end


def _openings(text: str) -> Iterator[re.Match[str]]:
    """The words that could begin a name. Most cannot, so each distinct one is judged once."""
    if not (words := set(chain.from_iterable(map(_openings_in, set(text.split()))))):
        return
    search = AhoCorasick(words, implementation=Implementation.NoncontiguousNFA)
    for start in sorted({start for _, start, _ in search.find_matches_as_indexes(text, True)}):
        if (found := _ANY_WORD.match(text, start)) and found[0] in words:
            yield found


@lru_cache(maxsize=50_000)
def _openings_in(piece: str) -> tuple[str, ...]:
    return tuple(filter(_may_open, _ANY_WORD.findall(piece)))


def _may_open(written: str) -> bool:
    if not written.islower() or written in cues.NOT_NAMES or written in cues.TITLES:
        return False
    return look_up(written).reading != Reading.WORD


def _rest_of_name(text: str, end: int, expects_surname: bool) -> tuple[int, Word | None]:
    last, position = None, end
    for _ in range(LONGEST_NAME - 1):
        if not (found := _NEXT_WORD.match(text, position)):
            break
        if found[0][0] == "." and text[position - 2 : position - 1] != " ":
            break
        word, position = look_up(found[1]), found.end()
        if not found[1].islower():  # The search for capitalised names has seen it.
            break
        is_surname = word.reading == Reading.EITHER and word.is_common and word.is_family
        is_surname |= expects_surname and is_little_known(found[1])
        if word.reading in (Reading.NAME, Reading.RARE) or (is_surname and last is None):
            end, last = position, word
        elif len(found[1]) > 1 and not is_particle(found[1]):
            break
    return end, last


def _is_name(first: Word, last: Word | None, around: cues.Around, style: Style) -> bool:
    if around.is_thing or around.is_where:
        return False
    is_listed = first.reading == Reading.NAME
    if last is None:
        is_in_a_sentence = style.is_uncapitalised and bool(around.before or around.after)
        is_likely = first.is_given and (first.is_common or around.is_subject)
        is_likely |= first.is_personal and is_in_a_sentence
        is_likely &= not (around.is_origin and first.is_place)
        is_alone = is_likely and not (around.before or around.after.strip(".!") or first.is_place)
        return is_listed and (
            around.is_addressed or around.acts or is_alone or (is_likely and is_in_a_sentence)
        )
    if is_listed and first.is_given:
        return True
    if last.reading == Reading.NAME and last.is_family:
        if first.is_everyday:
            return first.is_common and first.is_given and last.is_common
        return first.reading != Reading.PROPER
    return style.is_uncapitalised and is_listed and last.reading == Reading.RARE
