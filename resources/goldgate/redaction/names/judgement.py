"""Whether capitalised words are a name, by the lists, their neighbours and their writer."""

import re

from goldgate.redaction.authors import Author
from goldgate.redaction.dates import MONTHS
from goldgate.redaction.lexicon import (
    GRAMMAR,
    Reading,
    Word,
    is_brand,
    is_little_known,
    is_misspelt,
    is_place,
    is_region,
)
from goldgate.redaction.names import cues
from goldgate.redaction.names.prose import Prose
from goldgate.redaction.names.tokens import (
    Token,
    is_filler,
    looks_full,
)
from goldgate.redaction.writing import Style

_REGION_AFTER = re.compile(r", ((?:[A-Z][a-z]+ ?){1,2}\b|[A-Z]{2}\b)")
_MODALS = ("Will", "May")


def is_name(prose: Prose, run: list[Token], at: int, stop: int) -> bool:
    """Of the words of a run from `at` to `stop`."""
    text, author, style = prose.text, prose.author, prose.style
    tokens = [token for token in run[at:stop] if not is_filler(token)] or run[at:stop]
    start, end = run[at].start, run[stop - 1].end
    around = prose.around(start, end)
    following = [token.text.lower() for token in run[stop : stop + 2]]
    if not cues.THINGS.isdisjoint(following):
        return False
    if len(tokens) > 1 and tokens[-1].text.lower() in cues.THINGS and not tokens[-1].word.is_common:
        return False
    if stop - at > 1 and is_brand(text[start:end]) and not around.is_addressed:
        return False
    region = _REGION_AFTER.match(text, end)
    is_located = bool(region and (region[1].isupper() or is_region(region[1].strip())))
    if len(tokens) > 1 or (stop - at > 1 and len(run[at].text) == 1):
        has_initial = any(len(token.text) == 1 for token in run[at:stop])
        is_somewhere = is_located or around.is_forecast or is_place(text[start:end])
        is_somewhere |= tokens[0].word.is_place and not tokens[0].word.is_given
        return _is_full(tokens, around, author, style, has_initial, is_somewhere)
    word = tokens[0].word
    is_given = word.reading == Reading.NAME and word.is_given and not word.is_thing
    is_marked = is_given and (around.is_entry or around.is_greeted)
    if is_marked or author == Author.MANUAL:
        return is_marked or (word.reading == Reading.NAME and around.is_labelled)
    if tokens[0].text in _MODALS and around.opens_question:
        return False
    if around.is_addressed:
        return word.reading != Reading.PROPER
    if tokens[0].text in MONTHS and around.is_in_a_calendar and not around.acts:
        return False
    in_a_phrase = (following and following[0] not in GRAMMAR and len(following[0]) > 1) or (
        at > 0 and not (at == 1 and cues.starts_sentence(prose.before(run[0].start)))
    )
    is_a_thing = around.is_thing or around.has_model_number or tokens[0].text.isupper()
    if in_a_phrase or is_a_thing or is_located or around.is_forecast:
        return False
    is_lone_name = _is_lone_name(word, around, author, style)
    acts = around.acts and not (word.is_thing and around.after.startswith(" says"))
    return is_lone_name and (acts or not _reads_as_a_thing(tokens[0], around))


def _reads_as_a_thing(token: Token, around: cues.Around) -> bool:
    """Most of the odd capitalised words that customers type are brands, and name nobody."""
    word = token.word
    if word.is_thing or (word.reading == Reading.RARE and is_misspelt(token.text)):
        return True
    is_used = around.is_described or (around.is_tool and not around.is_for)
    return is_used and not (word.is_personal or (word.is_common and word.is_given))


def _is_full(
    tokens: list[Token],
    around: cues.Around,
    author: Author,
    style: Style,
    has_initial: bool,
    is_somewhere: bool,
) -> bool:
    first, last = tokens[0].word, tokens[-1].word
    is_plain = first.is_given and first.reading == Reading.NAME and last.is_family
    if around.is_labelled or (around.is_addressed and author > Author.MANUAL):
        return True
    if first.is_thing and not last.is_personal:
        return False
    if author == Author.PERSON and any(token.word.reading == Reading.PROPER for token in tokens):
        author = Author.PERSON if first.is_given or last.is_family or has_initial else Author.APP
    if around.is_thing and not (is_plain and around.is_owner):
        return False
    is_usual = is_plain and (first.is_common or last.is_common)
    if (is_somewhere or around.has_model_number) and not is_usual:
        return False
    if author == Author.MANUAL:
        is_unlisted = last.reading == Reading.RARE and not last.is_thing
        is_given = any(t.word.is_given and t.word.reading == Reading.NAME for t in tokens[:-1][:2])
        is_given &= first.reading == Reading.NAME
        return is_given and (last.reading == Reading.NAME or (is_unlisted and not is_somewhere))
    is_surname = last.is_family or (author == Author.PERSON and is_little_known(tokens[-1].text))
    if has_initial and not last.is_everyday and (is_surname or len(tokens) > 1):
        return True
    if not style.is_english or any(token.text.isupper() for token in tokens):
        return (first.is_given or last.is_family) and looks_full(first, last, Author.APP)
    return looks_full(first, last, author)


def _is_lone_name(word: Word, around: cues.Around, author: Author, style: Style) -> bool:
    if word.is_place and not (word.is_common and (around.before or around.after)):
        return False
    if word.reading == Reading.EITHER:
        is_set_off = around.acts or (author == Author.PERSON and not around.starts_sentence)
        is_set_off &= word.is_given or around.is_subject or around.is_in_a_list
        return word.is_common and is_set_off and style.is_english and not around.is_date
    if word.reading == Reading.NAME and word.is_given:
        if author == Author.PERSON:
            return not (word.is_place and around.is_origin)
        is_plain = (word.is_common or word.is_personal) and not word.is_place
        is_plain &= around.is_subject or not around.starts_sentence
        return is_plain or around.acts or (word.is_common and around.is_spoken_to)
    if not style.is_english:
        # German gives every noun a capital.
        is_marked = style.language not in (None, "de") and not around.starts_sentence
        return is_marked and author == Author.PERSON and word.reading == Reading.NAME
    if word.reading == Reading.PROPER:
        return False
    if author < Author.PERSON:
        return around.acts and word.reading == Reading.NAME
    if around.is_origin or around.is_tool:
        is_usual = word.is_common or word.is_personal
        return around.acts or (is_usual and (around.is_for or not around.is_tool))
    return word.reading == Reading.NAME or not around.starts_sentence or around.is_subject
