"""Finds, anywhere in a trace, the values that one of its fields showed to be personal."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ahocorasick_rs import AhoCorasick, Implementation

from goldgate.redaction.decoding import MASK
from goldgate.redaction.spans import Span
from goldgate.redaction.values import fold, spellings

_LONGEST = 300
# Names that are also everyday words count when capitalised, or beside another name.
_EVERYDAY = frozenset(
    "an april art august baker bank bell best bill black book brown case chance chase close "  # noqa: SIM905
    "cook customer dawn day do drew early faith field ford frank free gold good grace grant gray "
    "green guest hall he hill hope house hunter in jack joy june key king lane law lee long love "
    "low ma major man march mark max may miles min more new no page park pat penny post price "
    "ray read rich rob rose sky small so stone strong sue summer sun test to user ward water "
    "way weeks west white will wood young".split()
)
_NOT_A_NAME = frozenset(
    "mr mrs ms miss dr prof sir jr sr ii iii de del la le van von der di da the and of".split()  # noqa: SIM905
)
_MONTHS = frozenset({"march", "april", "may", "june", "august"})
_IN_A_DATE = re.compile(r"\d(?:st|nd|rd|th)?(?: of)? \0|\0,? \d")
_IN_A_CODE = re.compile(r"\d\0|\0\d+[A-Za-z]")
_LETTERS = re.compile(r"[^\W\d_]{0,40}")
_IN_A_NUMBER = re.compile(r"(?:[$€£]|\d[.,:-])\0|\0[.,:-]\d")


class Recurrences:
    def __init__(self, found: Iterable[tuple[str, Span]]) -> None:
        """`found` pairs each value, as written, with its span."""
        by_spelling: dict[str, Span] = {}
        for written, span in {(text, span.kind): (text, span) for text, span in found}.values():
            shortest = 2 if span.kind == "name" else 5
            for spelling in spellings(written, span) - _NOT_A_NAME:
                if shortest <= len(spelling) <= _LONGEST:
                    by_spelling.setdefault(spelling, span)
        self._spans = list(by_spelling.values())
        self._names = {spelling for spelling, span in by_spelling.items() if span.kind == "name"}
        self._search = (
            AhoCorasick(by_spelling, implementation=Implementation.NoncontiguousNFA)
            if by_spelling
            else None
        )

    def suspects(self, texts: list[str]) -> set[str]:
        """The texts in which `find` may find something. One search serves them all."""
        if self._search is None:
            return set()
        ends = list(accumulate(len(text) + 1 for text in texts))
        hits = self._search.find_matches_as_indexes(fold(MASK.join(texts)))
        return {texts[bisect_right(ends, start)] for _, start, _ in hits}

    def find(self, text: str) -> Iterator[Span]:
        if self._search is None:
            return
        folded = fold(text)
        for index, start, end in self._search.find_matches_as_indexes(folded, overlapping=True):
            known = self._spans[index]
            if known.kind == "name":
                recurs = self._is_name(text, folded, start, end)
            else:
                recurs = _is_whole(text, start, end)
            if recurs:
                yield Span(start, end, known.kind, known.identity)

    def _is_name(self, text: str, folded: str, start: int, end: int) -> bool:
        word = folded[start:end]
        is_open_left, is_open_right = _joins(text, start), _joins(text, end)
        if is_open_left and is_open_right:
            return False
        if is_open_left or is_open_right:  # as in the handle `miali`
            handle = _letters_before(folded, end) if is_open_left else _letters_after(folded, start)
            rest = handle.removesuffix(word) if is_open_left else handle.removeprefix(word)
            return rest in self._names and len(handle) >= 5
        if len(word) <= 3 and _IN_A_CODE.search(_around(text, start, end)):
            return False
        if word not in _EVERYDAY:
            return True
        neighbours = {_letters_before(folded, start - 1), _letters_after(folded, end + 1)}
        if not self._names.isdisjoint(neighbours - {word}):
            return True
        is_month = word in _MONTHS and _IN_A_DATE.search(_around(text, start, end))
        return text[start].isupper() and not is_month


def _around(text: str, start: int, end: int) -> str:
    return f"{text[max(0, start - 8) : start]}\0{text[end : end + 8]}"


def _letters_before(text: str, end: int) -> str:
    return _letters_after(text[max(0, end - 40) : max(0, end)][::-1], 0)[::-1]


def _letters_after(text: str, start: int) -> str:
    return found[0] if (found := _LETTERS.match(text, start)) else ""


def _joins(text: str, position: int) -> bool:
    """Whether one word runs across this position. Scripts without case have no spaces to go by."""
    pair = text[position - 1 : position + 1] if position else ""
    return len(pair) == 2 and all(letter.lower() != letter.upper() for letter in pair)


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
