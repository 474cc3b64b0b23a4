"""Finds the personal data that a single text gives away by itself."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import re2

from goldgate.policy.redaction import Redaction
from goldgate.redaction.addresses.search import find_addresses
from goldgate.redaction.authors import Author
from goldgate.redaction.dates import early_dates, early_dates_in_rows, is_long_ago
from goldgate.redaction.decoding import MASK, Decoded
from goldgate.redaction.fields import KEPT, THING, TOOL, Fields
from goldgate.redaction.grids import judged_cells
from goldgate.redaction.labels import label_pattern, labelled_value
from goldgate.redaction.markup import cells_in_html, elements_in
from goldgate.redaction.names.search import find_names
from goldgate.redaction.presidio import PresidioNames
from goldgate.redaction.shapes import shapes
from goldgate.redaction.spans import Span, merged
from goldgate.redaction.text_tables import tables_in
from goldgate.redaction.values import value_spans

_ALPHABETIC = re.compile("[\xc0-\u052f\u1e00-\u1eff]")
_LATIN = re.compile("[\xc0-\u02af\u1e00-\u1eff]")
_NEXT_GROUP = re.compile(r"[\W_]*[^\W_]*")
_ID_OR_VERSION = re.compile(r"\d+|\d+(?:\.\d+)+|\d{3}-\d{2,3}-\d{4}")
_SHORTEST_SHAPE = 6


class Findings(NamedTuple):
    decoded: Decoded
    spans: Sequence[Span]
    harmless: Sequence[tuple[str, str]] = ()
    """The ids and products in its tables, each with its verdict."""
    is_whole: bool = False
    """All of it is the value of a personal field."""

    def written(self, span: Span) -> str:
        return self.decoded.text[span.start : span.end]


class Detector:
    def __init__(self, settings: Redaction, fields: Fields) -> None:
        self._fields, self._region, self._kinds = fields, settings.region, settings.detectors
        self._shapes = [shape for shape in shapes(self._region) if shape.kind in settings.detectors]
        self._own = {kind: re2.compile(pattern) for kind, pattern in settings.patterns.items()}
        model = settings.presidio_model if settings.enabled else None
        self._presidio = PresidioNames(model) if model else None
        patterns = [*(shape.pattern for shape in self._shapes), label_pattern(fields)]
        options = re2.Options()
        options.encoding, options.max_mem = re2.Options.Encoding.LATIN1, 64 << 20
        self._compiled = [re2.compile(pattern.encode(), options) for pattern in patterns]
        # One pass tells which patterns occur at all. In most texts none does.
        self._any = re2.Set.SearchSet(options)
        for sign in (*(shape.sign or shape.pattern for shape in self._shapes), patterns[-1]):
            self._any.Add(sign.encode())
        self._any.Compile()

    def read(self, source: str, verdict: str | None, author: Author) -> Findings:
        """`verdict` is on the key above the text."""
        decoded = Decoded(source)
        text = decoded.text
        spans = self.by_pattern(text)
        if verdict == THING and _ID_OR_VERSION.fullmatch(text):
            return Findings(decoded, [span for span in spans if span.kind in self._own])
        if verdict and (kind := self._fields.of_leaf(text, verdict)):
            # `"address": "mia@example.com"` is still an email.
            is_other = kind in ("name", "address") and (0, len(text)) in [s[:2] for s in spans]
            if not is_other:
                spans = list(value_spans(text, 0, len(text), kind, self._region))
            return Findings(decoded, spans, is_whole=True)
        if author == Author.PROGRAM or verdict in (KEPT, TOOL):
            return Findings(decoded, spans)
        harmless = []
        for start, end, verdict in self._fields_in(text):
            if kind := self._fields.of_leaf(text[start:end], verdict):
                spans += value_spans(text, start, end, kind, self._region)
            else:
                harmless.append((text[start:end], verdict))
        return Findings(decoded, spans + self._in_prose(text, author, spans), harmless)

    def by_pattern(self, text: str) -> list[Span]:
        """What is known by its shape, or by the label before it."""
        spans = list(self._own_spans(text)) if self._own else []
        if len(text) < _SHORTEST_SHAPE:
            return spans
        # One byte for each character, so that RE2's offsets are the text's.
        letters = outline = bytearray(text, "ascii", "replace")
        if not text.isascii():
            # An email may be in any alphabet. To anything else, another script is a boundary.
            letters = bytearray(_ALPHABETIC.sub("X", text), "ascii", "replace")
            outline = bytearray(_LATIN.sub("X", text), "ascii", "replace")
        indexes = {*(self._any.Match(outline) or ())}
        if letters != outline:
            indexes.update(self._any.Match(letters) or ())
        for index in sorted(indexes):
            if index == len(self._shapes):
                spans[:0] = self._labelled(text, outline)  # A label says more than a shape.
            else:
                is_email = self._shapes[index].kind == "email"
                spans += self._shaped(index, text, letters if is_email else outline)
        return spans

    def _fields_in(self, text: str) -> Iterator[tuple[int, int, str]]:
        for table in tables_in(text):
            yield from judged_cells(text, table, self._fields)
        if "<" in text:
            yield from elements_in(text, self._fields)
            yield from cells_in_html(text, self._fields)

    def _in_prose(self, text: str, author: Author, found: list[Span]) -> list[Span]:
        spans = list(find_addresses(text, author)) if "address" in self._kinds else []
        names = list(find_names(text, author)) if "name" in self._kinds else []
        if "birth_date" in self._kinds:
            spans += _birth_dates(text, author, names)
        if names:
            # The Alder of "18 Alder Court" is nobody.
            taken = merged(span for span in (*found, *spans) if span.how != "town")
            towns = {span[:2] for span in spans if span.how == "town"}
            spans += [
                name
                for name in names
                if not name.is_doubtful
                or not (_is_within(name, taken) or (name[:2] in towns and " " not in name.identity))
            ]
        if self._presidio and author > Author.MANUAL and " " in text:
            spans += self._presidio.find(text)
        return spans

    def _own_spans(self, text: str) -> Iterator[Span]:
        for kind, pattern in self._own.items():
            for found in pattern.finditer(text):
                if found[0] and MASK not in found[0]:
                    yield Span(found.start(), found.end(), kind, found[0])

    def _shaped(self, index: int, text: str, outline: bytearray) -> Iterator[Span]:
        shape, pattern, position = self._shapes[index], self._compiled[index], 0
        last_start = len(text) - _SHORTEST_SHAPE
        while position <= last_start and (found := pattern.search(outline, position)):
            start, position = found.span(pattern.groups)
            if span := shape.check(text, start, position):
                position = span.end
                if (
                    shape.kind != "secret"
                ):  # Or each group of its digits is tried as a phone number.
                    outline[span.start : span.end] = bytes(span.end - span.start)
                yield span
            elif shape.is_retried and (group := _NEXT_GROUP.match(text, start)):
                position = group.end()

    def _labelled(self, text: str, outline: bytearray) -> Iterator[Span]:
        for found in self._compiled[-1].finditer(outline):
            for start, end, kind in labelled_value(self._fields, text, found.span(1), found.end()):
                # `first_name=mia@example.com` is still an email.
                if kind != "name" or not re.search(r"[@\d]", text[start:end]):
                    yield from value_spans(text, start, end, kind, self._region)


def _birth_dates(text: str, author: Author, names: list[Span]) -> Iterator[Span]:
    if author > Author.MANUAL:
        yield from early_dates_in_rows(text)
    if author == Author.PERSON:
        # A full name and then a date is how people say who they are.
        ends = {name.end for name in names if " " in name.identity}
        for day in early_dates(text):
            follows_name = not ends.isdisjoint(range(day.start - 3, day.start))
            yield day._replace(is_doubtful=not (follows_name and is_long_ago(day)))


def _is_within(span: Span, others: list[Span]) -> bool:
    """`others` are in order, and apart."""
    at = bisect_right(others, span.start, key=lambda other: other.start) - 1
    return at >= 0 and span.end <= others[at].end
