"""Reads any ratings file as a table of trimmed text, indexed by the row numbers that people see."""

import csv
import json
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from goldgate.errors import UsageError, suggest
from goldgate.ingest.files.layout import folded, likeness_to_header
from goldgate.jsontext import dumps
from goldgate.policy.files import RatingsFile

_HEADER_WITHIN = 50
_LONGEST_CELL = 2**28
_TEXT = pd.ArrowDtype(pa.large_string())  # Asked for `str`, pandas makes an object of each cell.


def read_cells(file: RatingsFile, folder: Path) -> pd.DataFrame:
    path = file.path_in(folder)
    if not (read := _READERS.get(path.suffix.lower())):
        raise UsageError(f"{file.name}: a ratings file must end in {', '.join(_READERS)}.")
    try:
        cells = read(path, file).apply(lambda column: column.str.strip())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from None
    except UnicodeError:
        raise UsageError(f"{file.name} is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (ValueError, csv.Error, CalamineError) as error:
        raise UsageError(f"{file.name} cannot be read: {str(error).strip()}") from None
    if cells.columns.empty:
        raise UsageError(f"{file.name} is empty.")
    return _tidied(cells, file)


def _tidied(cells: pd.DataFrame, file: RatingsFile) -> pd.DataFrame:
    names = [str(name).strip() for name in cells.columns]
    for place, name in enumerate(names):
        # pandas and R write their row numbers in a first column with no name.
        if place and not name and len(filled := cells.index[cells.iloc[:, place] != ""]):
            raise UsageError(
                f"{file.name}, row {filled[0]}: column {place + 1} has a value and no name. Name "
                "the column, or quote any text that holds the separator."
            )
    cells = cells.set_axis(names, axis="columns").loc[:, [bool(name) for name in names]]
    for name, count in Counter(map(folded, cells.columns)).items():
        if count > 1:
            raise UsageError(f"{file.name} has {count} columns named {name!r}. Rename one.")
    # Files that were joined end to end repeat their header.
    is_header: pd.Series = cells.apply(lambda column: column == column.name).all(axis="columns")
    return cells[(cells != "").any(axis="columns") & ~is_header]


def _delimited(path: Path, file: RatingsFile) -> pd.DataFrame:
    csv.field_size_limit(_LONGEST_CELL)
    tops = {}
    for separator in ",;\t|":
        with path.open(encoding="utf-8-sig", newline="") as text:
            tops[separator] = list(islice(csv.reader(text, delimiter=separator), _HEADER_WITHIN))
    if not tops[","]:
        return pd.DataFrame()
    separator = max(tops, key=lambda each: max(likeness_to_header(r, file) for r in tops[each]))
    grid = pd.read_csv(
        path,
        sep=separator,
        encoding="utf-8-sig",
        names=range(max(map(len, tops[separator])) + 1),
        index_col=False,
        dtype=_TEXT,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return _under_header(grid.astype(str).fillna(""), file)


def _workbook(path: Path, file: RatingsFile) -> pd.DataFrame:
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
    grids = {
        name: _as_text(pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object))
        for name, sheet in sheets.items()
        if sheet.height and file.sheet in (None, name)
    }
    if file.sheet and not grids:
        filled = [name for name, sheet in sheets.items() if sheet.height]
        raise UsageError(f"{file.path} has no such sheet. {suggest(file.sheet, filled)}")
    tables = {name: _under_header(grid, file) for name, grid in grids.items()}
    # A sheet of instructions has no column of items.
    rated = [name for name, each in tables.items() if likeness_to_header([*each.columns], file)[0]]
    if len(names := rated or list(tables)) != 1:
        raise UsageError(
            f"{file.name} has {len(names)} sheets that may hold ratings: {names}. Choose one: "
            "`init --sheet NAME`, or `sheet` in the policy."
        )
    return tables[names[0]]


def _json_lines(path: Path, file: RatingsFile) -> pd.DataFrame:
    records = {}
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            try:
                # Unlike orjson, this takes the NaN that Python writes for a missing score.
                record = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise UsageError(f"{file.name}, row {number}: this is not one JSON object.")
            records[number] = record
    return _as_text(pd.DataFrame(list(records.values()), index=list(records), dtype=object))


def _parquet(path: Path, file: RatingsFile) -> pd.DataFrame:
    table = pd.read_parquet(path, dtype_backend="pyarrow")
    table = table.reset_index(drop=not any(table.index.names))
    return _as_text(table.astype(object).set_axis(range(1, len(table) + 1)))


def _under_header(grid: pd.DataFrame, file: RatingsFile) -> pd.DataFrame:
    top = grid.head(_HEADER_WITHIN).to_numpy().tolist()
    at = max(range(len(top)), key=lambda row: likeness_to_header(top[row], file))
    return grid.set_axis(grid.index + 1).set_axis(top[at], axis="columns").iloc[at + 1 :]


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    def text(cell: Any) -> str:
        if isinstance(cell, dict | list):
            return dumps(cell).decode()
        if isinstance(cell, np.ndarray):
            return dumps(cell.tolist()).decode()
        if pd.isna(cell):
            return ""
        # A spreadsheet stores every number as a float, ids too.
        return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

    return table.map(text).astype(str)


_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), _delimited),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), _workbook),
    **dict.fromkeys((".jsonl", ".ndjson"), _json_lines),
    ".parquet": _parquet,
}
