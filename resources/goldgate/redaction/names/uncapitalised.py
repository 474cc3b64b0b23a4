"""People often type names without capitals: "hi im john smith"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from ahocorasick_rs import AhoCorasick, Implementation

from goldgate.redaction.languages import is_frequent, is_grammar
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
_PRESENTS = ("this is ", "its ", "it's ", "it\u2019s ")


def uncapitalised_names(prose: Prose) -> Iterator[Span]:
    text, style, position = prose.text, prose.style, 0
    for found in _openings(text):
        start, word = found.start(), look_up(found[0])
        is_introduced = start in prose.introduced and (word.is_common or not word.is_everyday)
        if start < position:
            continue
        is_given = (
            word.is_given and not word.is_everyday and (word.is_common or bool(style.language))
        )
        end, last = _rest_of_name(prose, found.end(), expects_surname=is_introduced or is_given)
        if is_introduced or not (last or word.reading == Reading.NAME):
            is_name = is_introduced
        elif style.language:
            is_name = _is_name_abroad(found[0], last, prose.around(start, end), style.language)
        else:
            is_name = style.is_english and _is_name(word, last, prose.around(start, end), style)
        if is_name:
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


def _rest_of_name(prose: Prose, end: int, expects_surname: bool) -> tuple[int, Word | None]:
    text, last, position = prose.text, None, end
    for _ in range(LONGEST_NAME - 1):
        if not (found := _NEXT_WORD.match(text, position)):
            break
        if found[0][0] == "." and text[position - 2 : position - 1] != " ":
            break
        word, position = look_up(found[1]), found.end()
        if not found[1].islower():  # The search for capitalised names has seen it.
            break
        is_surname = word.reading == Reading.EITHER and word.is_common and word.is_family
        is_surname |= expects_surname and (is_little_known(found[1]) or word.is_personal)
        is_next = word.reading in (Reading.NAME, Reading.RARE) or (is_surname and last is None)
        if is_next and (language := prose.style.language) and is_frequent(found[1], language):
            is_next = (word.is_family or word.is_personal) and not prose.style.is_grammar(found[1])
        if is_next:
            end, last = position, word
        elif len(found[1]) > 1 and not is_particle(found[1]):
            break
    return end, last


def _is_name_abroad(written: str, last: Word | None, around: cues.Around, language: str) -> bool:
    """That English lacks a word says nothing here, so it takes a listed name."""
    first, is_a_word = look_up(written), is_frequent(written, language)
    if around.is_thing or is_grammar(written, language):
        return False
    has_surname = last is not None and (last.is_family or last.is_personal)
    if first.is_given and (has_surname or around.is_addressed):
        return (first.is_common and around.is_addressed) or first.is_personal or not is_a_word
    is_plain = first.is_given and first.is_personal
    is_usual = (is_plain and first.is_common) if is_a_word else (is_plain or first.is_common)
    return is_usual and first.reading == Reading.NAME and not first.is_place


def _is_name(first: Word, last: Word | None, around: cues.Around, style: Style) -> bool:
    if around.is_thing or around.is_where:
        return False
    is_listed = first.reading == Reading.NAME
    if last is None:
        # Whoever gives a brand its capital may still give their own name none.
        is_hurried = style.is_uncapitalised or around.before.lower().endswith(_PRESENTS)
        is_in_a_sentence = is_hurried and bool(around.before or around.after)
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
