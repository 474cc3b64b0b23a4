"""Pieces of DuckDB statements that cannot be bound as parameters."""

from collections.abc import Iterable
from typing import Any

import orjson

OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def literal(text: object) -> str:
    """For the statements that take no parameters: views, comments, `attach` and `copy`."""
    return "'" + str(text).replace("'", "''") + "'"


def read_parquet(files: Iterable[object], rows: int | None = None) -> str:
    """Without `rows`, DuckDB takes every file to be like the first, and may join the wrong way."""
    size = f", explicit_cardinality = {rows}" if rows else ""
    return f"read_parquet([{', '.join(map(literal, files))}], hive_partitioning = false{size})"


def from_json(column: str, structure: object) -> str:
    return f"from_json({column}, {literal(orjson.dumps(structure).decode())})"
