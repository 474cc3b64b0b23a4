"""Lets Ctrl-C end a query at once.

DuckDB looks for a signal between tasks, so it may see none while one of its workers has a long one.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock, Thread, current_thread, main_thread
from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_databases: "WeakSet[DuckDBPyConnection]" = WeakSet()
_in_turn = Lock()


def interruptible(database: "DuckDBPyConnection") -> "DuckDBPyConnection":
    with _in_turn:
        _databases.add(database)
    return database


@contextmanager
def interrupting_queries() -> Iterator[None]:
    """For a process of Goldgate's own. Whichever handler has the signal still gets it."""
    if current_thread() is not main_thread():
        yield
        return
    heard, told = os.pipe()
    os.set_blocking(told, False)
    Thread(target=_watch, args=[heard], daemon=True).start()
    previous = signal.set_wakeup_fd(told)
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        os.close(told)


def _watch(pipe: int) -> None:
    with open(pipe, "rb", buffering=0) as signals:
        while number := signals.read(1):
            if ord(number) in (signal.SIGINT, signal.SIGTERM):
                _interrupt_all()


def _interrupt_all() -> None:
    from duckdb import ConnectionException

    with _in_turn:
        for database in _databases:
            with suppress(ConnectionException):  # It is closed.
                database.interrupt()
