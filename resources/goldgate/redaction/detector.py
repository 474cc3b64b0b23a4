"""Finds the personal data that a single text gives away by itself."""

import re
from collections.abc import Iterator

import re2

from goldgate.policy.redaction import Redaction
from goldgate.redaction.decoding import MASK
from goldgate.redaction.fields import Fields
from goldgate.redaction.labels import label_pattern, labelled_value
from goldgate.redaction.shapes import shapes
from goldgate.redaction.spans import Span
from goldgate.redaction.values import value_spans

_ALPHABETIC = re.compile("[\xc0-\u052f\u1e00-\u1eff]")
_NEXT_GROUP = re.compile(r"[\W_]*[^\W_]*")
_SHORTEST_SHAPE = 6


class Detector:
    def __init__(self, settings: Redaction, fields: Fields) -> None:
        self._fields, self._region = fields, settings.region
        self._shapes = [shape for shape in shapes(self._region) if shape.kind in settings.detectors]
        self._own = {kind: re2.compile(pattern) for kind, pattern in settings.patterns.items()}
        patterns = [*(shape.pattern for shape in self._shapes), label_pattern(fields)]
        options = re2.Options()
        options.encoding, options.max_mem = re2.Options.Encoding.LATIN1, 64 << 20
        self._compiled = [re2.compile(pattern.encode(), options) for pattern in patterns]
        # One pass tells which patterns occur at all. In most texts none does.
        self._any = re2.Set.SearchSet(options)
        for sign in (*(shape.sign or shape.pattern for shape in self._shapes), patterns[-1]):
            self._any.Add(sign.encode())
        self._any.Compile()

    def find(self, text: str) -> tuple[list[Span], list[Span]]:
        """What is known by its shape, and what only by the label before it."""
        shaped, labelled = list(self._own_spans(text)) if self._own else [], []
        if len(text) < _SHORTEST_SHAPE:
            return shaped, []
        # One byte for each character, so that RE2's offsets are the text's.
        plain = text if text.isascii() else _ALPHABETIC.sub("X", text)
        outline = bytearray(plain, "ascii", "replace")
        for index in sorted(self._any.Match(outline) or ()):
            if index < len(self._shapes):
                shaped += self._shaped(index, text, outline)
            else:
                labelled = list(self._labelled(text, outline))
        return shaped, labelled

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
                if shape.is_retried:  # Or each group of its digits is tried as a phone number.
                    outline[span.start : span.end] = bytes(span.end - span.start)
                yield span
            elif shape.is_retried and (group := _NEXT_GROUP.match(text, start)):
                position = group.end()

    def _labelled(self, text: str, outline: bytearray) -> Iterator[Span]:
        for found in self._compiled[-1].finditer(outline):
            for start, end, kind in labelled_value(self._fields, text, found.span(1), found.end()):
                yield from value_spans(text, start, end, kind, self._region)
