"""Fields named by an XML tag, by an attribute as in an HTML form, or by an HTML table."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from goldgate.redaction.fields import Fields
from goldgate.redaction.grids import judged_cells

_ELEMENT = re.compile(
    r"<(?:\w{1,30}:)?([\w.-]{1,80})(\s[^<>]{0,500})?>(?:\s*+(?:<!\[CDATA\[)?([^<>]{1,300}?)(?:]]>)?\s*</)?"
)
_LABEL = re.compile(r"""\b(?:name|key|id|field|label)=["']([^"']+)""")
_VALUE = re.compile(r"""\bvalue=["']([^"']+)""")
_TABLE = re.compile(r"<table\b.*?(?:</table>|\Z)", re.DOTALL)
_ROW = re.compile(r"<tr\b")
_CELL = re.compile(r"<t[dh]\b[^<>]*>\s*+(?:<(?:b|strong|span)\b[^<>]*>)?([^<>]*)")
_WIDEST_RECORD = 40


def elements_in(text: str, fields: Fields) -> Iterator[tuple[int, int, str]]:
    """The start, end and verdict of each value. Neighbouring elements are judged as one record."""
    places: dict[str, tuple[int, int]] = {}
    parent = ""
    for element in _ELEMENT.finditer(text):
        label, place = element[1], element.span(3)
        if element[2] and (named := _LABEL.search(element[2])) and not fields.is_field(label):
            value = _VALUE.search(text, *element.span(2))
            label, place = html.unescape(named[1]), value.span(1) if value else place
        if place[0] < 0 or label in places or len(places) == _WIDEST_RECORD:
            yield from _judged(text, places, parent, fields)
            places = {}
        if place[0] < 0:
            parent = element[1]
        else:
            places[label] = place
    yield from _judged(text, places, parent, fields)


def cells_in_html(text: str, fields: Fields) -> Iterator[tuple[int, int, str]]:
    for table in _TABLE.finditer(text):
        edges = [row.start() for row in _ROW.finditer(text, *table.span())] + [table.end()]
        rows = [[cell.span(1) for cell in _CELL.finditer(text, *row)] for row in pairwise(edges)]
        if rows := [row for row in rows if row]:
            yield from judged_cells(text, rows, fields)


def _judged(
    text: str, places: dict[str, tuple[int, int]], parent: str, fields: Fields
) -> Iterator[tuple[int, int, str]]:
    record = {label: text[start:end] for label, (start, end) in places.items()}
    around = fields.of_key(parent)
    # An element's end is not tracked, so a parent says nothing about the unnamed fields after it.
    verdicts = fields.of_entries(record, around if around and around.startswith("_") else None)
    for (start, end), verdict in zip(places.values(), verdicts, strict=True):
        if verdict:
            yield start, end, verdict
