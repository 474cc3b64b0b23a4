"""Prints results. Whatever came from a trace is shown as text, never run as markup or a formula."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from math import isfinite
from typing import TYPE_CHECKING, Any

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Rows = Iterable[Sequence[Any]]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")  # noqa: RUF001


def console() -> Console:
    """Piped output is not wrapped, so that ids and paths can be searched for."""
    return Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 10_000
    )


def shown(value: object) -> str:
    """For a terminal, where a control character could rewrite the screen."""
    match value:
        case None:
            text = ""
        case float():
            text = f"{value:.6g}" if abs(value) < 1 else f"{round(value, 4):.15g}"
        case datetime():
            text = f"{value:%Y-%m-%d %H:%M:%S}"
        case _:
            text = _as_text(value)
    return _escaped(text)


def say(text: object, err: bool = False) -> None:
    """For any line that may quote a trace, a reviewer or LangSmith."""
    click.echo(shown(text), err=err)


def _escaped(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def print_table(names: Sequence[str], rows: Rows) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in names:
        table.add_column(Text(shown(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(shown(value)) for value in row))
    console().print(table)


def print_result(result: "DuckDBPyConnection") -> None:
    print_table([column[0] for column in result.description], result.fetchall())


def print_csv(names: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(map(_csv_cell, names))
    writer.writerows(map(_csv_cell, row) for row in rows)


def print_json(names: Sequence[str], rows: Rows) -> None:
    """One array, a row to a line."""
    separator = "\n"
    sys.stdout.write("[")
    for row in rows:
        finite = (None if isinstance(v, float) and not isfinite(v) else v for v in row)
        line = _json(dict(zip(names, finite, strict=True)))
        # JSON itself escapes only the first 32 control characters.
        line = _CONTROL_CHARACTERS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
        sys.stdout.write(separator + line)
        separator = ",\n"
    sys.stdout.write("\n]\n")


def _csv_cell(value: object) -> object:
    if value is None or isinstance(value, int | float | Decimal):
        return value
    text = _as_text(value)
    lines = "\r\n".join(map(_escaped, text.split("\r\n")))
    return f"'{lines}" if _FORMULA_START.match(text) else lines


def _as_text(value: object) -> str:
    return _json(value) if isinstance(value, dict | list | tuple | bool) else str(value)


def _json(value: object) -> str:
    def plain(other: object) -> object:
        if isinstance(other, Decimal):
            return float(other)
        return other.isoformat() if isinstance(other, date) else str(other)

    return json.dumps(value, ensure_ascii=False, default=plain)
