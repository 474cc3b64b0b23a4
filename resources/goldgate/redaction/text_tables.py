"""Where the cells are in tables written as text: delimited, aligned by spaces, or in SQL."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

Place = tuple[int, int]
Table = list[list[Place]]

_LINE = re.compile(r"[^\n]+")
_CELLS = {mark: re.compile(rf' *(?:"((?:[^"]|"")*+)" *|([^{mark}]*))') for mark in "|\t,;"}
_COLUMN_NAME = re.compile(r"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+\r?")
_RULE = re.compile(r"[\s|:+=-]+")
_GAP = re.compile(r"\S  +\S")
_SPACED_CELL = re.compile(r"\S+(?: \S+)*")
_ONLY_WORDS = re.compile(r"(?: *+[^\W\d](?:[\w-]|\.\w)*+)++\s*")
_DECLARATION = re.compile(r"(?i) *\w+ +(?:str|string|text|varchar|int|integer|bool|boolean)\b")
_INSERT = re.compile(r"(?i:insert into) [^\s(]{1,200}\s*\(([^()]{1,2000})\)\s*(?i:values)")
_SQL_ROW = re.compile(r"[\s,]*+\(((?:'[^']*+'|\([^()]*+\)|[^()'])*+)\)")
_SQL_CELL = re.compile(
    r"""\s*+(?:'((?:[^']|'')*+)'|["`]([^"`]*+)["`]|((?:\([^()]*+\)|[^,])++))[^,]*+,?"""
)
_WIDEST = 100


def tables_in(text: str) -> Iterator[Table]:
    """What may be tables. Only a header or a label shows that one is."""
    yield from _inserted(text)
    if "|" not in text and "\n" not in text:
        return
    lines = [line for line in _LINE.finditer(text) if not _RULE.fullmatch(line[0])]
    if len(lines) > 1 and _COLUMN_NAME.fullmatch(lines[0][0]):
        yield [_delimited(line, "\t")[:1] for line in lines]
    for mark in filter(text.__contains__, _CELLS):
        for is_marked, group in groupby(lines, key=lambda line: mark in line[0]):
            if is_marked and (len(block := list(group)) > 1 or mark == "|"):
                yield from _by_width([_delimited(line, mark) for line in block])
    if "  " in text:
        yield from _aligned(lines)


def _delimited(line: re.Match[str], mark: str) -> list[Place]:
    row = line[0].rstrip().removesuffix("|")
    cells, position = [], int(row.startswith("|"))
    while position <= len(row) and (cell := _CELLS[mark].match(row, position)):
        start, content = line.start() + cell.start(cell.lastindex or 0), cell[cell.lastindex or 0]
        padding = len(content) - len(content.lstrip("*"))
        cells.append((start + padding, start + len(content.rstrip("* "))))
        position = cell.end() + 1
    return cells


def _by_width(rows: Table) -> Iterator[Table]:
    """One ragged row must not cut those below it off from their header."""
    by_width: dict[int, Table] = {}
    runs = [list(run) for _, run in groupby(rows, key=len)]
    for run in runs:
        by_width.setdefault(len(run[0]), []).extend(run)
    yield from runs
    if len(by_width) < len(runs):
        yield from by_width.values()


def _aligned(lines: list[re.Match[str]]) -> Iterator[Table]:
    """As pandas and command-line tools print them."""
    at = 0
    for has_gap, group in groupby(lines, key=lambda line: _GAP.search(line[0]) is not None):
        block = list(group)
        # Pandas may put only one space between headings.
        if has_gap and at and lines[at - 1][0].startswith("  ") and _is_header(lines[at - 1][0]):
            yield _under_headings(lines[at - 1], block)
        elif has_gap and len(block) > 1 and _is_header(block[0][0]):
            yield _under_headings(block[0], block[1:])
        at += len(block)


def _is_header(line: str) -> bool:
    """Code, help text and prose are lined up too. Headings are words, all in one style."""
    if not _ONLY_WORDS.fullmatch(line) or _DECLARATION.match(line):
        return False
    return len({cell[0].isupper() for cell in _SPACED_CELL.findall(line) if cell != "ID"}) == 1


def _under_headings(header: re.Match[str], lines: list[re.Match[str]]) -> Table:
    rows = [[cell.span() for cell in _SPACED_CELL.finditer(line[0])] for line in lines]
    # Where cells are aligned to the right, a heading ends where its cell does.
    ends = {end for _, end in rows[0]} if header[0].startswith(" ") else ()
    spaced = "".join("\t" if at in ends and c == " " else c for at, c in enumerate(header[0]))
    headings = [cell.span() for cell in _SPACED_CELL.finditer(spaced)][:_WIDEST]

    def under(cells: list[Place], heading: Place) -> Place:
        at = bisect_right(cells, heading[0], key=lambda cell: cell[1])
        return cells[at] if at < len(cells) and cells[at][0] < heading[1] else (0, 0)

    table = [headings, *([under(row, heading) for heading in headings] for row in rows)]
    return [
        [(line.start() + start, line.start() + end) for start, end in row]
        for line, row in zip((header, *lines), table, strict=True)
    ]


def _inserted(text: str) -> Iterator[Table]:
    """Only literals are data. The rest are parameters and expressions."""
    has_values = "VALUES" in text or "values" in text
    for statement in _INSERT.finditer(text) if has_values else ():
        columns = _SQL_CELL.finditer(text, *statement.span(1))
        table, position = [[cell.span(cell.lastindex or 0) for cell in columns]], statement.end()
        while row := _SQL_ROW.match(text, position):
            cells = _SQL_CELL.finditer(text, *row.span(1))
            table.append([_literal(cell) for cell in cells])
            position = row.end()
        yield table


def _literal(cell: re.Match[str]) -> Place:
    is_literal = cell[3] is None or cell[3].isdigit()
    is_filled_in = cell[cell.lastindex or 0].startswith(("{", "%", "$", "<"))
    return cell.span(cell.lastindex or 0) if is_literal and not is_filled_in else (0, 0)
