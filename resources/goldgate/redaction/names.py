"""People's names in prose, by word lists, the words around them, and who wrote the text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from goldgate.redaction import cues
from goldgate.redaction.authors import Author
from goldgate.redaction.lexicon import (
    GRAMMAR,
    Reading,
    Word,
    is_little_known,
    is_place,
    is_region,
    look_up,
)
from goldgate.redaction.spans import Span
from goldgate.redaction.writing import CAPITAL, CASELESS, LETTERS, Code, Style

_PARTICLE = "(?:van|von|der|den|de|del|della|di|da|dos|das|du|la|le|el|al|bin|binti|ibn|ter|ten)"
_CAPITALISED = rf"(?:(?:al|el)-|d['\u2019])?{CAPITAL}(?:\.(?= ?{CAPITAL})|{LETTERS})?"
_RUN = re.compile(
    rf"(?={CAPITAL}|[ae]l-|d['\u2019])(?<![\w@/\\#$-])(?<!\w[.'\u2019]){_CAPITALISED}"
    rf"(?:(?: (?:{_PARTICLE} ){{0,2}}|(?<=\.)){_CAPITALISED}){{0,11}}(?![\w@]|[./:]\w)"
)
_ANY_WORD = re.compile(rf"(?<![\w@/\\#$.'\u2019-])[^\W\d_](?:{LETTERS})?(?![\w@]|[./:]\w)")
_NEXT_WORD = re.compile(rf"\.? ([^\W\d_](?:{LETTERS})?)(?![\w@]|[./:]\w)")
_TOKEN = re.compile(r"[^\s.]+")
_IS_PARTICLE = re.compile(_PARTICLE, re.IGNORECASE).fullmatch
_INNER_CAPITAL = re.compile(
    r"(?!Ma?c|D[eiau]|L[ae]|Van|Fitz)[^-'\u2019]*(?:[a-z][A-Z]|[A-Z]{2}[a-z])"
)
_REGION_AFTER = re.compile(r", ((?:[A-Z][a-z]+ ?){1,2}\b|[A-Z]{2}\b)")
_NAMED_IN_CJK = re.compile(
    r"(?:我叫|我的名字[是叫]|姓名[是:] ?|名前は|氏名[は:] ?|이름은 )"
    r"(?!什|何)([\u4e00-\u9fff\u30a0-\u30ff]{2,4}|[\uac00-\ud7af]{3})"
    r"|([\u4e00-\u9fff]{2,4})と申します"
)
_MODALS = ("Will", "May")
_LONGEST_NAME = 5
_LOOK = 64


class _Token(NamedTuple):
    start: int
    end: int
    text: str
    word: Word


def find_names(text: str, author: Author) -> Iterator[Span]:
    """Each name as one span. It is doubtful unless the text itself says that it is a name."""
    if not text.isascii():
        for found in _NAMED_IN_CJK.finditer(text):
            yield _span(text, *found.span(found.lastindex or 0), is_doubtful=False)
        text = CASELESS.sub(";", text)
    style, code = Style(text), Code(text)
    spans: list[Span] = []
    places: set[str] = set()
    for run in _RUN.finditer(text):
        if _is_plain_word(run[0]):
            spans += _after_introduction(text, *run.span())
        elif _is_somewhere(text, run):
            places.update(run[0].split())
        else:
            spans += _in_run(text, _tokens(text, *run.span()), author, style)
    if author == Author.PERSON:
        spans += _uncapitalised(text, style)
    for span in spans:
        parts = span.identity.split()
        # "Las Rosas will be sunny" follows "the weather in Las Rosas".
        is_a_thing = places.issuperset(parts) or (len(parts) == 1 and span.start in code)
        if not (span.is_doubtful and is_a_thing):
            yield span


def _is_somewhere(text: str, run: re.Match[str]) -> bool:
    is_owner = text[run.end() : run.end() + 2] in ("'s", "\u2019s") and not is_place(run[0])
    return cues.is_somewhere(_before(text, run.start()), run[0]) and not (
        is_owner or _holds_a_name(run[0])
    )


def _holds_a_name(run: str) -> bool:
    """Plainly enough to outweigh a word such as "at" or "visit" before it."""
    parts = [look_up(part) for part in run.split()]
    return run.split()[0].rstrip(".").lower() in cues.TITLES or (
        len(parts) == 2
        and all(map(_is_usual_name, parts))
        and parts[0].is_given
        and not is_place(run)
    )


def _is_usual_name(word: Word) -> bool:
    return word.is_common or (word.reading == Reading.NAME and not word.is_place)


def could_be_name(value: str) -> bool:
    """For a value under a key that may be a person's: "Ana Ruiz", but not "Family Bundle"."""
    tokens = [each for each in _tokens(value, 0, len(value)) if not _is_filler(each)]
    if not 0 < len(tokens) <= _LONGEST_NAME or is_a_thing(value):
        return False
    first, *rest = (token.word for token in tokens)
    if is_place(value) and (rest or not first.is_common):
        return False
    if first.reading == Reading.WORD:
        return len(rest) == 1 and rest[0].reading == Reading.NAME and rest[0].is_family
    if first.reading == Reading.PROPER and not (rest or first.is_given or first.is_family):
        return False
    everyday = [word for word in rest if word.reading == Reading.WORD]
    return not everyday or (len(everyday) == 1 and first.is_given and not first.is_everyday)


def is_a_thing(value: str) -> bool:
    """Plainly no person, whatever key it is under: "Acme Corp", "Track My Parcel"."""
    *others, last = parts = value.lower().replace(".", " ").split() or [""]
    is_a_sentence = len(parts) > 2 and not GRAMMAR.isdisjoint(parts)
    if is_a_sentence and all(look_up(part).is_everyday for part in parts):
        return True
    return bool(others) and last in cues.THINGS and not look_up(last).is_common


def is_full_name(value: str) -> bool:
    """For a value with nothing around it to go by."""
    tokens = _tokens(value, 0, len(value))
    if not (len(tokens) > 1 and value[0].isupper() and could_be_name(value)):
        return False
    first, last = tokens[0].word, tokens[-1].word
    is_listed = first.is_given or last.is_family
    return is_listed and last.reading != Reading.WORD and _looks_full(first, last, Author.APP)


def _span(text: str, start: int, end: int, is_doubtful: bool) -> Span:
    return Span(start, end, "name", text[start:end], is_doubtful, "prose")


def _tokens(text: str, start: int, end: int) -> list[_Token]:
    found = _TOKEN.finditer(text, start, end)
    return [_Token(*each.span(), each[0], look_up(each[0].rstrip(","))) for each in found]


@lru_cache(maxsize=50_000)
def _is_plain_word(run: str) -> bool:
    return " " not in run and "." not in run and look_up(run).reading == Reading.WORD


def _after_introduction(text: str, start: int, end: int) -> Iterator[Span]:
    """Even an everyday word is a name in "my surname is Bundle"."""
    word = text[start:end].lower()
    if word not in GRAMMAR and word not in cues.NOT_NAMES and cues.introduces(_before(text, start)):
        yield _span(text, start, end, is_doubtful=False)


def _before(text: str, start: int) -> str:
    return text[max(0, start - _LOOK) : start]


def _is_filler(token: _Token) -> bool:
    """An initial, a particle or a title."""
    return len(token.text) == 1 or bool(_IS_PARTICLE(token.text)) or _is_title(token)


def _is_title(token: _Token) -> bool:
    return token.text.lower() in cues.TITLES


def _may_be_in_a_name(token: _Token) -> bool:
    if _is_title(token) or _INNER_CAPITAL.match(token.text):
        return False
    if token.text.isupper() and len(token.text) > 1:
        is_long = len(token.text) > 4 and not token.word.is_everyday
        return token.word.reading == Reading.NAME or is_long
    return token.word.reading != Reading.WORD


def _in_run(text: str, tokens: list[_Token], author: Author, style: Style) -> Iterator[Span]:
    """A run of capitalised words may hold a name anywhere: "Dear Ana Ruiz", "Ana Ruiz Lopez"."""
    at = 0
    while at < len(tokens):
        is_introduced = cues.introduces(_before(text, tokens[at].start))
        is_grammar = not is_introduced and style.is_grammar(tokens[at].text)
        stop = at if is_grammar else _name_end(tokens, at, is_introduced)
        if stop > at:
            start, end = tokens[at].start, tokens[stop - 1].end
            if is_introduced:
                yield _span(text, start, end, is_doubtful=False)
            elif _is_name(text, tokens, at, stop, author, style):
                yield _span(text, start, end, is_doubtful=True)
        at = max(stop, at + 1)


def _name_end(tokens: list[_Token], at: int, is_introduced: bool) -> int:
    """Where the words that could be one name end. At `at` if none begins there."""

    def fits(token: _Token) -> bool:
        if is_introduced and not _is_title(token):
            return token.text.lower() not in cues.NOT_NAMES and token.text.lower() not in GRAMMAR
        return _may_be_in_a_name(token)

    first = tokens[at]
    is_initial = len(first.text) == 1 and at + 1 < len(tokens)
    if not (fits(first) or (is_initial and first.text not in "AI")):
        return at
    stop = at if is_initial else at + 1
    for index in range(at + 1, min(len(tokens), at + _LONGEST_NAME + 2)):
        token = tokens[index]
        if _resumes_sentence(tokens[index - 1], token, stop - at):
            break
        if len(token.text) > 1 and fits(token) and not token.text.islower():
            stop = index + 1
        elif _is_title(token) or not _is_filler(token):
            # An everyday word ends a name only as the surname of a plain given name.
            is_surname = token.word.is_family and token.text.lower() not in cues.THINGS
            follows_particle = _IS_PARTICLE(tokens[index - 1].text) and first.word.is_common
            is_plain = first.word.reading == Reading.NAME
            if is_plain and (follows_particle or (is_surname and first.word.is_given)):
                stop = index + 1
            break
    return stop


def _resumes_sentence(previous: _Token, token: _Token, n_words: int) -> bool:
    """In "GERALD SMITH I LIVE HERE" or "GERALD SMITH CALLING", capitals do not mark the end."""
    if previous.text == "I" and token.start == previous.end + 1:
        return token.word.is_everyday
    is_shouted = token.text.isupper() and not _is_filler(token) and not _is_filler(previous)
    return is_shouted and n_words > 1 and token.word.reading == Reading.WORD


def _is_name(
    text: str, run: list[_Token], at: int, stop: int, author: Author, style: Style
) -> bool:
    tokens = [token for token in run[at:stop] if not _is_filler(token)] or run[at:stop]
    start, end = run[at].start, run[stop - 1].end
    around = cues.Around(_before(text, start), text[end : end + _LOOK], author)
    following = [token.text.lower() for token in run[stop : stop + 2]]
    if not cues.THINGS.isdisjoint(following):
        return False
    if len(tokens) > 1 and tokens[-1].text.lower() in cues.THINGS and not tokens[-1].word.is_common:
        return False
    region = _REGION_AFTER.match(text, end)
    is_located = bool(region and (region[1].isupper() or is_region(region[1].strip())))
    if len(tokens) > 1 or (stop - at > 1 and len(run[at].text) == 1):
        has_initial = any(len(token.text) == 1 for token in run[at:stop])
        is_somewhere = is_located or around.is_forecast or is_place(text[start:end])
        is_somewhere |= tokens[0].word.is_place and not tokens[0].word.is_given
        return _is_full(tokens, around, author, style, has_initial, is_somewhere)
    word = tokens[0].word
    if author == Author.MANUAL:
        return around.is_labelled and word.reading == Reading.NAME
    is_a_verb = tokens[0].text in _MODALS and around.opens_question
    if is_a_verb or (around.is_eponym and not word.is_given):
        return False
    if around.is_addressed:
        return word.reading != Reading.PROPER
    in_a_phrase = (following and following[0] not in GRAMMAR and len(following[0]) > 1) or (
        at > 0 and not (at == 1 and cues.starts_sentence(_before(text, run[0].start)))
    )
    is_a_thing = around.is_thing or around.has_model_number or tokens[0].text.isupper()
    if in_a_phrase or is_a_thing or is_located or around.is_forecast:
        return False
    return _is_lone_name(word, around, author, style)


def _is_full(
    tokens: list[_Token],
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
    if author == Author.PERSON and any(token.word.reading == Reading.PROPER for token in tokens):
        author = Author.PERSON if first.is_given or last.is_family or has_initial else Author.APP
    if around.is_thing and not (is_plain and around.is_owner):
        return False
    is_usual = is_plain and (first.is_common or last.is_common)
    if (is_somewhere or around.has_model_number) and not is_usual:
        return False
    if author == Author.MANUAL:
        return is_plain and last.reading == Reading.NAME
    if has_initial and not last.is_everyday and (last.is_family or len(tokens) > 1):
        return True
    if not style.is_english or any(token.text.isupper() for token in tokens):
        return (first.is_given or last.is_family) and _looks_full(first, last, Author.APP)
    return _looks_full(first, last, author)


def _looks_full(first: Word, last: Word, author: Author) -> bool:
    if first.is_given and first.reading == Reading.NAME:
        return True
    if first.is_given:
        return last.is_family or (last.reading in (Reading.RARE, Reading.NAME))
    if last.is_family and last.reading == Reading.NAME and first.reading != Reading.PROPER:
        return not first.is_everyday or author == Author.PERSON
    readings, namelike = {first.reading, last.reading}, {Reading.RARE, Reading.NAME}
    return bool(readings & namelike) if author == Author.PERSON else readings <= namelike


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
        is_plain = word.is_common and not word.is_place
        is_plain &= around.is_subject or not around.starts_sentence
        return is_plain or around.acts or (word.is_common and around.is_spoken_to)
    if word.reading == Reading.PROPER or not style.is_english:
        return False
    if author < Author.PERSON:
        return around.acts and word.reading == Reading.NAME
    if around.is_origin or around.is_tool:
        return around.acts or (word.is_common and not around.is_tool)
    return word.reading == Reading.NAME or not around.starts_sentence or around.is_subject


def _uncapitalised(text: str, style: Style) -> Iterator[Span]:
    """People often type names without capitals: "hi im john smith"."""
    position = 0
    for found in _ANY_WORD.finditer(text):
        if found.start() < position or not found[0].islower() or found[0] in GRAMMAR:
            continue
        word = look_up(found[0])
        if word.reading == Reading.WORD or found[0] in cues.NOT_NAMES or found[0] in cues.TITLES:
            continue
        before = _before(text, found.start())
        is_introduced = cues.introduces(before) and (word.is_common or not word.is_everyday)
        if not is_introduced and style.is_grammar(found[0]):
            continue
        is_given = word.is_given and word.is_common and not word.is_everyday
        end, last = _rest_of_name(text, found.end(), expects_surname=is_introduced or is_given)
        around = cues.Around(before, text[end : end + _LOOK], Author.PERSON)
        if is_introduced:
            yield _span(text, found.start(), end, is_doubtful=False)
        elif style.is_english and _is_uncapitalised_name(word, last, around, style):
            yield _span(text, found.start(), end, is_doubtful=True)
        else:
            continue
        position = end


def _rest_of_name(text: str, end: int, expects_surname: bool) -> tuple[int, Word | None]:
    last, position = None, end
    for _ in range(_LONGEST_NAME - 1):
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
        elif len(found[1]) > 1 and not _IS_PARTICLE(found[1]):
            break
    return end, last


def _is_uncapitalised_name(
    first: Word, last: Word | None, around: cues.Around, style: Style
) -> bool:
    if around.is_thing or around.is_where:
        return False
    is_listed = first.reading == Reading.NAME
    if last is None:
        is_likely = first.is_given and (first.is_common or around.is_subject)
        is_likely &= not (around.is_origin and first.is_place)
        is_in_a_sentence = style.is_uncapitalised and bool(around.before or around.after)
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
