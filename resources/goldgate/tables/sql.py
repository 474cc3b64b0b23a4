"""Pieces of DuckDB statements that cannot be bound as parameters."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def literal(text: object) -> str:
    """For the statements that take no parameters: views, comments, `attach` and `copy`."""
    return "'" + str(text).replace("'", "''") + "'"


def read_parquet(
    files: Iterable[object], rows: int | None = None, columns: Mapping[str, str] | None = None
) -> str:
    """Unless told, DuckDB takes every file to be like the first.

    `rows`, their total, lets it plan joins well. `columns`, with their types, are null in files
    that lack them.
    """
    options = ["hive_partitioning = false"]
    if rows:
        options.append(f"explicit_cardinality = {rows}")
    if columns:
        fields = (
            f"{literal(name)}: {{name: {literal(name)}, type: '{type_}', default_value: null}}"
            for name, type_ in columns.items()
        )
        options.append(f"schema = map {{{', '.join(fields)}}}")
    return f"read_parquet([{', '.join(map(literal, files))}], {', '.join(options)})"


def typed_columns(types: Mapping[str, str]) -> str:
    return ", ".join(f'"{name}"::{type_} as "{name}"' for name, type_ in types.items())


def from_json(column: str, structure: object) -> str:
    return f"from_json({column}, {literal(orjson.dumps(structure).decode())})"
