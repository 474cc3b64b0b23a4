"""Makes Dagster's history on SQLite cheap to write, through SQLAlchemy's hooks.

Dagster makes a new engine for each of a run's thousands of statements. Left alone, each compiles
its statement and opens the file afresh, and SQLite syncs the disk at every commit, and folds its
write-ahead log into the database each time that it is closed.
"""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Dialect, Engine, event

_MOST_IDLE = 6  # Each run has a file, and the upkeep may visit thousands.


@contextmanager
def batched_history(home: Path) -> Iterator[None]:
    """A power cut may lose the latest events of a running job, but cannot corrupt the history."""
    history = _History(home.absolute())
    with ExitStack() as stack:
        stack.callback(history.close)
        for name, hook in (("do_connect", history.lend), ("engine_connect", history.share)):
            event.listen(Engine, name, hook)
            stack.callback(event.remove, Engine, name, hook)
        yield


class _Lent(sqlite3.Connection):
    file: str
    give_back: Callable[["_Lent"], None]

    def close(self) -> None:
        self.give_back(self)


class _History:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._idle = deque[_Lent](maxlen=_MOST_IDLE)
        self._dialects: dict[type, Dialect] = {}
        self._compiled: dict[Any, Any] = {}

    def lend(self, dialect: Dialect, _: object, arguments: Any, options: Any) -> _Lent | None:
        if not (arguments and self._holds(dialect, file := arguments[0])):
            return None
        for connection in [*self._idle]:
            if connection.file == file:
                with suppress(ValueError):  # Another thread took it.
                    self._idle.remove(connection)
                    return connection
        connection = _Lent(file, **options | {"check_same_thread": False})
        connection.file, connection.give_back = file, self._idle.append
        connection.execute("pragma synchronous = normal")  # Safe with Dagster's write-ahead log.
        return connection

    def share(self, connection: Connection) -> None:
        if self._holds(dialect := connection.dialect, connection.engine.url.database):
            # A compiled statement is found again only under the same dialect.
            connection.dialect = self._dialects.setdefault(type(dialect), dialect)
            connection.execution_options(compiled_cache=self._compiled)

    def close(self) -> None:
        while self._idle:
            sqlite3.Connection.close(self._idle.pop())

    def _holds(self, dialect: Dialect, file: object) -> bool:
        return dialect.name == "sqlite" and str(file).startswith(f"{self._home}/")
