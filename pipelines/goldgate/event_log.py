"""Dagster's SQLite event log, with its connections kept open.

The stock class opens an engine for every statement, which is about half of a small run's time.
The files are the same, so the UI reads them with the stock class. This is the one place that
leans on Dagster's internals, and the reason that its minor version is pinned.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage


class PooledEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(base_dir, inst_data)
        # Dagster asks these about its own schema for every event.
        for question in ("has_table", "has_asset_key_col", "has_secondary_index"):
            setattr(self, question, cache(getattr(self, question)))

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "PooledEventLog":
        return cls(inst_data=inst_data, **config_value)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            if shard not in self._engines:
                self._engines[shard] = _engine(self.conn_string_for_shard(shard))
                self._initdb(self._engines[shard])
            with self._engines[shard].begin() as connection:
                yield connection

    def dispose(self) -> None:
        for engine in self._engines.values():
            engine.dispose()
        super().dispose()


def _engine(url: str) -> sqlalchemy.Engine:
    engine = sqlalchemy.create_engine(url, connect_args={"timeout": 60})

    @sqlalchemy.event.listens_for(engine, "connect")
    def flush_less_often(connection: sqlite3.Connection, _: object) -> None:
        """A power cut may cost the last few events, but cannot damage the file."""
        connection.executescript("pragma journal_mode = wal; pragma synchronous = normal")

    return engine
