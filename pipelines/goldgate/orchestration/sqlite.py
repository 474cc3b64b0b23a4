"""Makes Dagster's history on SQLite cheap to write, through SQLAlchemy's hook for new connections.

Dagster connects afresh for each of a run's hundreds of events. Left alone, SQLite syncs the disk
at every commit, and folds its write-ahead log into the database each time that it is closed.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import event
from sqlalchemy.pool import Pool


@contextmanager
def batched_history(home: Path) -> Iterator[None]:
    """A power cut may lose the latest events of a running job, but cannot corrupt the history."""
    held: dict[str, sqlite3.Connection] = {}

    def on_connect(connection: object, _record: object) -> None:
        if not isinstance(connection, sqlite3.Connection):
            return
        [(_, _, file)] = connection.execute("pragma database_list")
        if file not in held:
            [(mode,)] = connection.execute("pragma journal_mode")
            if mode != "wal" or not Path(file).is_relative_to(home.resolve()):
                return
            held[file] = sqlite3.connect(file, check_same_thread=False)
            held[file].execute("pragma schema_version").fetchall()  # A first read joins the log.
        connection.execute("pragma synchronous = normal")

    event.listen(Pool, "connect", on_connect)
    try:
        yield
    finally:
        event.remove(Pool, "connect", on_connect)
        for connection in held.values():
            connection.close()
