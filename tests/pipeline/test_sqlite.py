"""Connections to Dagster's history are kept open, and behave as if they were not."""

import pytest
from sqlalchemy import NullPool, create_engine

from goldgate.orchestration.sqlite import batched_history


def connect(file):
    return create_engine(f"sqlite:///{file}", poolclass=NullPool).connect()


def ask(file, sql):
    with connect(file) as connection, connection.begin():
        result = connection.exec_driver_sql(sql)
        return result.scalar() if result.returns_rows else None


@pytest.mark.parametrize(("folder", "is_kept"), [("home", True), ("home-of-another", False)])
def test_only_the_historys_files_stay_open_and_only_for_the_block(tmp_path, folder, is_kept):
    (file := tmp_path / folder / "runs.db").parent.mkdir()
    with batched_history(tmp_path / "home"):
        ask(file, "create temp table seen (x)")
        assert ask(file, "select count(*) from sqlite_temp_master") == is_kept
    assert ask(file, "select count(*) from sqlite_temp_master") == 0


def test_what_was_not_committed_is_neither_seen_nor_kept(tmp_path):
    file = tmp_path / "runs.db"
    with batched_history(tmp_path):
        ask(file, "create table events (x)")
        with connect(file) as abandoned:
            abandoned.exec_driver_sql("insert into events values (1)")
            assert ask(file, "select count(*) from events") == 0
        ask(file, "insert into events values (2)")
    assert ask(file, "select group_concat(x) from events") == "2"
