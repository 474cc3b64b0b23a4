"""Tables, whose fields are named by a header or by the cell to their left."""

from collections.abc import Iterator, Sequence
from typing import Any

from goldgate.redaction.fields import Fields, key_words
from goldgate.redaction.lexicon import Reading, look_up
from goldgate.redaction.text_tables import Table

HEADERS = frozenset({"columns", "headers", "header", "fields", "cols", "column_names", "keys"})
Verdicts = tuple[str | None, ...]
Row = Sequence[Any]

_WIDEST_HEADING = 60


def is_grid(items: Row) -> bool:
    return bool(items) and all(isinstance(item, list | tuple) for item in items)


def with_rows(record: dict[str, Any], verdicts: list[Any], fields: Fields) -> list[Any]:
    """The verdicts on a record such as `{"columns": [...], "rows": [[...]]}`, cell by cell."""
    lists = [record[key] for key in record if key in HEADERS and isinstance(record[key], list)]
    header = [each.get("name") if isinstance(each, dict) else each for each in (*lists, [])[0]]
    if not header or not all(isinstance(name, str) for name in header):
        return verdicts

    def judged(key: str, value: Any, verdict: Any) -> Any:
        if key in HEADERS or not isinstance(value, list | tuple):
            return verdict
        if is_grid(value):
            return tuple(_under(header, row, fields) for row in value)
        is_row = key in ("row", "values") and len(value) == len(header)
        return _under(header, value, fields) if is_row else verdict

    return list(map(judged, record, record.values(), verdicts))


def of_cells(rows: Sequence[Row], fields: Fields) -> tuple[Verdicts, ...] | None:
    """None if neither the first row nor the first column names a field."""
    first = rows[0]
    is_pairs = all(len(row) == 2 and isinstance(row[0], str) for row in rows)
    if is_pairs and not (_is_header(first, fields) and fields.is_field(first[1])):
        is_named_below = any(fields.is_field(label) for label, _ in rows[1:])
        if is_named_below or (fields.is_field(first[0]) and not _is_header(first, fields)):
            labels, values = zip(*rows, strict=True)
            return tuple((None, verdict) for verdict in _under(labels, values, fields))
    if len(rows) > 1 and _is_header(first, fields):
        return (None,) * len(first), *(_under(first, row, fields) for row in rows[1:])
    return None


def _under(header: Row, row: Row, fields: Fields) -> Verdicts:
    """Cells are judged as the record that they would make, as far as its keys are distinct."""
    record = dict(zip(header, row, strict=False))
    verdicts = dict(zip(record, fields.of_entries(record, None), strict=True))
    return (*(verdicts[name] for name in header[: len(row)]), *[None] * (len(row) - len(header)))


def _is_header(row: Row, fields: Fields) -> bool:
    if not all(isinstance(cell, str) and len(cell) <= _WIDEST_HEADING for cell in row):
        return False
    others = [cell for cell in row if not fields.is_field(cell)]
    if len(others) == len(row):
        # Nothing in it is personal, but its shops and towns are then known for what they are.
        return len(row) > 2 and any(map(fields.is_kept, row)) and all(map(_is_heading, row))
    # Two cells may as well be a label and its value.
    return len(row) != 2 or all(map(_is_heading, others))


def _is_heading(cell: str) -> bool:
    readings = [look_up(word).reading for word in key_words(cell)]
    is_wordy = all(each != Reading.NAME for each in readings) and Reading.RARE not in readings[:1]
    return (bool(readings) and is_wordy and not cell[0].isdigit()) or not cell


def judged_cells(text: str, table: Table, fields: Fields) -> Iterator[tuple[int, int, str]]:
    """The start, end and verdict of each cell."""
    # Sentences have commas too, and their clauses are no headings.
    first = [text[start:end] for start, end in table[0]]
    if len(first) > 2 and any(cell.count(" ") > 4 or cell.endswith((".", "?")) for cell in first):
        return
    rows = [[text[start:end] for start, end in row] for row in table]
    for row, verdicts in zip(table, of_cells(rows, fields) or (), strict=False):
        for (start, end), verdict in zip(row, verdicts, strict=True):
            if verdict and start < end:
                yield start, end, verdict
