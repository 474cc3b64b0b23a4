"""Finds, anywhere in a trace, the values that one of its texts showed to be personal."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ahocorasick_rs import AhoCorasick, Implementation

from goldgate.redaction.decoding import MASK
from goldgate.redaction.fields import KEPT, KEY, THING, TOOL
from goldgate.redaction.lexicon import GRAMMAR, Reading, look_up, words
from goldgate.redaction.names.cues import TITLES, Around
from goldgate.redaction.spans import Span
from goldgate.redaction.values import fold, name_words, spellings

_LONGEST = 300
_NOT_A_NAME = frozenset(map(fold, TITLES)) | words(
    "jr sr ii iii de del la le van von der di da the and of"
)
_MONTHS = frozenset({"march", "april", "may", "june", "august"})
_OBJECTS = words("I you we he she it they the this that your my a an as me")
_IN_A_DATE = re.compile(r"\d(?:st|nd|rd|th)?(?: of)? \0|\0,? \d")
_IN_A_CODE = re.compile(r"\d\0|\0\d+[A-Za-z]")
_LETTERS = re.compile(r"[^\W\d_]{0,40}")
_IN_A_NUMBER = re.compile(r"(?:[$€£]|\d[.,:-])\0|\0[.,:-]\d")


class Recurrences:
    def __init__(self, found: Iterable[tuple[str, Span]]) -> None:
        """`found` pairs each value, as written, with its span."""
        by_spelling: dict[str, Span] = {}
        self._names: set[str] = set()
        self._alone: set[str] = set()
        """The words that were a whole name somewhere."""
        for written, span in {(text, span[2:]): (text, span) for text, span in found}.values():
            for spelling, identity in self._spelt(written, span):
                # A field's stand-in is the one that tool calls carry, so it prevails.
                is_new = spelling not in by_spelling or (
                    span.how == "field" and by_spelling[spelling].how != "field"
                )
                if is_new and len(spelling) <= _LONGEST:
                    by_spelling[spelling] = span._replace(identity=identity)
        self._initials = {name[:1] for name in self._names}
        self._spans = list(by_spelling.values())
        self._search = (
            AhoCorasick(by_spelling, implementation=Implementation.NoncontiguousNFA)
            if by_spelling
            else None
        )

    def _spelt(self, written: str, span: Span) -> list[tuple[str, str]]:
        if span.kind == "name":
            parts = {fold(word[0]) for word in name_words(written, 0, len(written))} - _NOT_A_NAME
            self._names |= parts
            self._alone |= parts if len(parts) == 1 else set()
            return [(part, part) for part in sorted(parts) if len(part) > 1]
        if span.how == "town" or (span.kind == "address" and written.isalpha()):
            return []
        return [(each, span.identity) for each in sorted(spellings(written, span)) if len(each) > 4]

    def suspects(self, texts: list[str]) -> set[str]:
        """The texts in which `find` may find something. One search serves them all."""
        if self._search is None:
            return set()
        ends = list(accumulate(len(text) + 1 for text in texts))
        hits = self._search.find_matches_as_indexes(fold(MASK.join(texts)))
        return {texts[bisect_right(ends, start)] for _, start, _ in hits}

    def find(self, text: str, verdict: str | None) -> Iterator[Span]:
        """`verdict` is on the key above the text."""
        # An amount or id that equals someone's postal code is a coincidence.
        is_short_id = verdict == THING and len(text) < 9 and text.isdigit()
        if self._search is None or verdict == TOOL or is_short_id:
            return
        folded = fold(text)
        for index, start, end in self._search.find_matches_as_indexes(folded, overlapping=True):
            known = self._spans[index]
            if known.kind == "name":
                recurs = self._is_name(text, folded, start, end, verdict in (KEY, KEPT))
            else:
                recurs = _is_whole(text, start, end) and not (verdict == KEY and text.isalpha())
            if recurs:
                yield Span(start, end, known.kind, known.identity, how="repeat")

    def _is_name(self, text: str, folded: str, start: int, end: int, is_label: bool) -> bool:
        word = folded[start:end]
        is_open_left, is_open_right = _joins(text, start), _joins(text, end)
        if is_open_left and is_open_right:
            return False
        if is_open_left or is_open_right:  # as in the handles `miali` and `hlarsen`
            handle = _letters_before(folded, end) if is_open_left else _letters_after(folded, start)
            rest = handle.removesuffix(word) if is_open_left else handle.removeprefix(word)
            is_initial = rest in self._initials and look_up(handle).reading == Reading.RARE
            return (rest in self._names or is_initial) and len(handle) >= 5
        if len(word) <= 3 and _IN_A_CODE.search(_around(text, start, end)):
            return False
        if not look_up(text[start:end]).is_everyday:
            return True
        neighbours = {_letters_before(folded, start - 1), _letters_after(folded, end + 1)}
        if not self._names.isdisjoint(neighbours - {word}):
            return True
        return text[start].isupper() and not is_label and self._is_used_as_name(text, start, end)

    def _is_used_as_name(self, text: str, start: int, end: int) -> bool:
        """For a capitalised word that is an everyday one too."""
        word = fold(text[start:end])
        around = Around(text[max(0, start - 40) : start], text[end : end + 40])
        if around.is_addressed or around.acts:
            return True
        if word in _MONTHS and _IN_A_DATE.search(_around(text, start, end)):
            return False
        following = _letters_after(text, end + 1) if text[end : end + 1] == " " else ""
        is_in_a_phrase = following.istitle() and following.lower() not in GRAMMAR
        is_an_order = around.starts_sentence and following in _OBJECTS  # "Will you", "Mark it"
        if is_in_a_phrase or is_an_order or around.is_thing:
            return False
        if look_up(word).reading == Reading.EITHER:
            return True
        return word in self._alone and (around.is_subject or not around.starts_sentence)


def _around(text: str, start: int, end: int) -> str:
    return f"{text[max(0, start - 8) : start]}\0{text[end : end + 8]}"


def _letters_before(text: str, end: int) -> str:
    return _letters_after(text[max(0, end - 40) : max(0, end)][::-1], 0)[::-1]


def _letters_after(text: str, start: int) -> str:
    return found[0] if (found := _LETTERS.match(text, start)) else ""


def _joins(text: str, position: int) -> bool:
    """Whether one word runs across this position. Scripts without case have no spaces to go by."""
    pair = text[position - 1 : position + 1] if position else ""
    is_cased = len(pair) == 2 and all(letter.lower() != letter.upper() for letter in pair)
    return is_cased and ("\u0370" <= pair[0] <= "\u052f") == ("\u0370" <= pair[1] <= "\u052f")


def _is_whole(text: str, start: int, end: int) -> bool:
    for edge in (start, end):
        pair = text[edge - 1 : edge + 1] if edge else ""
        if len(pair) == 2 and (pair.isdigit() or _joins(text, edge)):
            return False
    if not text[start:end].isdigit():
        return True
    # A postal code's digits may turn up in an amount or an id.
    around = text[max(0, start - 1) : start] + text[end : end + 1]
    is_embedded = any(mark.isascii() and mark.isalpha() for mark in around)
    return not (is_embedded or _IN_A_NUMBER.search(_around(text, start, end)))
