"""Finds the runs of capitalised words in a text, and where in each a name could be."""

import re
from collections.abc import Iterator
from functools import lru_cache

from goldgate.redaction.authors import Author
from goldgate.redaction.lexicon import (
    GRAMMAR,
    Reading,
    Word,
    is_place,
    is_region,
    look_up,
)
from goldgate.redaction.names import cues
from goldgate.redaction.names.alone import could_be_name
from goldgate.redaction.names.judgement import is_name
from goldgate.redaction.names.prose import Prose
from goldgate.redaction.names.series import series_in
from goldgate.redaction.names.tokens import (
    LONGEST_NAME,
    PARTICLE,
    Token,
    is_filler,
    is_particle,
    is_title,
    tokens_in,
)
from goldgate.redaction.spans import Span
from goldgate.redaction.writing import CAPITAL, LETTERS

_REST = rf"(?:\.(?= ?{CAPITAL})|{LETTERS})?"
# It opens with the capital and then looks behind, as `re` skips fast only to a set of characters.
_RUN = re.compile(
    rf"{CAPITAL}(?:(?<=\b([ae]l-).)|(?<=\b(d['\u2019]).)|(?<![\w@/\\#$-].)(?<!\w[.'\u2019].))"
    rf"{_REST}(?:(?: (?:{PARTICLE} ){{0,2}}|(?<=\.))(?:[ae]l-|d['\u2019])?{CAPITAL}{_REST})"
    r"{0,11}(?![\w@]|[./:]\w)"
)
_INNER_CAPITAL = re.compile(
    r"(?!Ma?c|D[eiau]|L[ae]|Van|Fitz)[^-'\u2019]*(?:[a-z][A-Z]|[A-Z]{2}[a-z])"
)
_ENTRY_START = re.compile(r"(?:^|[\n\t|*;\"(]|[-:] ) ?\Z")
_GIVEN_AFTER = re.compile(rf", ({CAPITAL}{LETTERS})(?= ?(?:$|[\r\n\t|*;\"()<]))")


def capitalised_names(prose: Prose) -> tuple[list[Span], set[str]]:
    """The names, and the words of the places that were passed over."""
    spans: list[Span] = []
    places: set[str] = set()
    for start, end in _runs(prose.text):
        if _is_plain_word(run := prose.text[start:end]):
            # Even an everyday word is a name in "my surname is Bundle".
            if _may_be_introduced(run):
                spans.append(prose.name(start, end))
        elif given_end := _after_surname(prose, start, end):
            spans.append(prose.name(start, given_end))
        elif _is_somewhere(prose, start, end):
            places.update(run.split())
        else:
            spans += _in_run(prose, tokens_in(prose.text, start, end))
    return [*spans, *_listed_with(spans, prose)], places


def _listed_with(names: list[Span], prose: Prose) -> Iterator[Span]:
    """A word that is no name by itself is one in a series of people: "Dev and Marta"."""
    ends = {name.end for name in names}
    for items, _ in series_in(prose.text) if ends and prose.author > Author.MANUAL else ():
        others = [item for item in items if item.end not in ends]
        if len(others) * 2 <= len(items):
            yield from (prose.name(*item[:2]) for item in others if _may_be_listed(item.text))


def _may_be_listed(item: str) -> bool:
    word = look_up(item.split()[0])
    is_possible = word.is_given or (word.reading == Reading.RARE and " " not in item)
    return is_possible and not (word.is_thing or word.is_place) and could_be_name(item)


@lru_cache(maxsize=4)
def _runs(text: str) -> list[tuple[int, int]]:
    """Those worth judging. A text is read again in each step that repeats it, and by the scan."""
    introduced = cues.introductions(text)
    spans = ((found.start(found.lastindex or 0), found.end()) for found in _RUN.finditer(text))
    return [(at, end) for at, end in spans if at in introduced or not _is_plain_word(text[at:end])]


def _may_be_introduced(word: str) -> bool:
    return word.lower() not in GRAMMAR and word.lower() not in cues.NOT_NAMES


def _after_surname(prose: Prose, start: int, end: int) -> int | None:
    """The end of a list's entry such as "Okoro, Chidi"."""
    found = _GIVEN_AFTER.match(prose.text, end)
    if not found or prose.author == Author.MANUAL or not _ENTRY_START.search(prose.before(start)):
        return None
    last, first = look_up(prose.text[start:end]), look_up(found[1])
    is_surname = last.is_family and _is_usual_name(last) and not last.is_everyday
    is_given = _is_usual_name(first) if first.is_given else first.reading == Reading.RARE
    is_other = first.is_thing or last.is_thing or is_region(found[1])
    return found.end() if is_surname and is_given and not is_other else None


def _is_somewhere(prose: Prose, start: int, end: int) -> bool:
    run = prose.text[start:end]
    is_owner = prose.text[end : end + 2] in ("'s", "\u2019s") and not is_place(run)
    return cues.is_somewhere(prose.before(start), run) and not (is_owner or _holds_a_name(run))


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


@lru_cache(maxsize=50_000)
def _is_plain_word(run: str) -> bool:
    return " " not in run and "." not in run and look_up(run).reading == Reading.WORD


def _may_be_in_a_name(token: Token) -> bool:
    if is_title(token) or _INNER_CAPITAL.match(token.text):
        return False
    if token.text.isupper() and len(token.text) > 1:
        is_long = len(token.text) > 4 and not token.word.is_everyday
        return token.word.reading == Reading.NAME or is_long
    return token.word.reading != Reading.WORD


def _in_run(prose: Prose, tokens: list[Token]) -> Iterator[Span]:
    """A run of capitalised words may hold a name anywhere: "Dear Ana Ruiz", "Ana Ruiz Lopez"."""
    at = 0
    while at < len(tokens):
        is_introduced = tokens[at].start in prose.introduced
        stop = _name_end(tokens, at, is_introduced)
        if stop > at and not is_introduced and prose.style.is_grammar(tokens[at].text):
            stop = at
        if stop > at and (is_introduced or is_name(prose, tokens, at, stop)):
            yield prose.name(tokens[at].start, tokens[stop - 1].end)
        at = max(stop, at + 1)


def _name_end(tokens: list[Token], at: int, is_introduced: bool) -> int:
    """Where the words that could be one name end. At `at` if none begins there."""

    def fits(token: Token) -> bool:
        if is_introduced and not is_title(token):
            return _may_be_introduced(token.text)
        return _may_be_in_a_name(token)

    first = tokens[at]
    is_initial = len(first.text) == 1 and at + 1 < len(tokens)
    if not (fits(first) or (is_initial and first.text not in "AI")):
        return at
    stop = at if is_initial else at + 1
    for index in range(at + 1, min(len(tokens), at + LONGEST_NAME + 2)):
        token = tokens[index]
        if _resumes_sentence(tokens[index - 1], token, stop - at):
            break
        if len(token.text) > 1 and fits(token) and not token.text.islower():
            stop = index + 1
        elif is_title(token) or not is_filler(token):
            # An everyday word ends a name only as the surname of a plain given name.
            is_surname = token.word.is_family and token.text.lower() not in cues.THINGS
            follows_particle = is_particle(tokens[index - 1].text) and first.word.is_common
            is_plain = first.word.reading == Reading.NAME
            if is_plain and (follows_particle or (is_surname and first.word.is_given)):
                stop = index + 1
            break
    return stop


def _resumes_sentence(previous: Token, token: Token, n_words: int) -> bool:
    """In "GERALD SMITH I LIVE HERE" or "GERALD SMITH CALLING", capitals do not mark the end."""
    if previous.text == "I" and token.start == previous.end + 1:
        return token.word.is_everyday
    is_shouted = token.text.isupper() and not is_filler(token) and not is_filler(previous)
    return is_shouted and n_words > 1 and token.word.reading == Reading.WORD
