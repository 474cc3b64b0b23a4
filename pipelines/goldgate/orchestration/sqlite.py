"""Makes Dagster's history on SQLite cheap to write, through SQLAlchemy's hooks.

Dagster makes a new engine for each of a run's thousands of statements. Left alone, each compiles
its statement and opens the file afresh, and SQLite syncs the disk at every commit, and folds its
write-ahead log into the database each time that it is closed.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Dialect, Engine, event

_MOST_IDLE = 6  # Each run has a file, and the upkeep may visit thousands.


@contextmanager
def batched_history(home: Path) -> Iterator[None]:
    """A power cut may lose the latest events of a running job, but cannot corrupt the history."""
    idle: list[Kept] = []
    dialects: dict[type, Dialect] = {}
    compiled: dict[Any, Any] = {}

    class Kept(sqlite3.Connection):
        file: str

        def close(self) -> None:
            idle.append(self)
            del idle[:-_MOST_IDLE]

    def is_history(dialect: Dialect, file: object) -> bool:
        return dialect.name == "sqlite" and str(file).startswith(str(home))

    def connect(dialect: Dialect, _: object, arguments: list[Any], options: Any) -> Kept | None:
        if not (arguments and is_history(dialect, file := arguments[0])):
            return None
        for kept in idle:
            if kept.file == file:
                idle.remove(kept)
                return kept
        kept = sqlite3.connect(file, **options | {"factory": Kept, "check_same_thread": False})
        kept.file = file
        kept.execute("pragma synchronous = normal")
        return kept

    def share_statements(connection: Connection) -> None:
        if is_history(connection.dialect, connection.engine.url.database):
            connection.dialect = dialects.setdefault(type(connection.dialect), connection.dialect)
            connection.execution_options(compiled_cache=compiled)

    hooks = ("do_connect", connect), ("engine_connect", share_statements)
    for name, hook in hooks:
        event.listen(Engine, name, hook)
    try:
        yield
    finally:
        for name, hook in hooks:
            event.remove(Engine, name, hook)
        for kept in idle:
            sqlite3.Connection.close(kept)
