"""Tables that are built side by side are those that would be built one after another."""

import os
import signal
import threading
import time

import pytest

from goldgate.errors import GoldgateError
from goldgate.tables.catalog import Check, catalog
from goldgate.tables.checks import ChecksFailed
from goldgate.tables.fingerprints import lineage
from goldgate.tables.interrupts import interrupting_queries
from goldgate.tables.session import Tables
from goldgate.tables.warehouse import public_tables
from support.story import Story

NAMES = [table.name for table in public_tables()]
ENDLESS = "select sum(hash(range)) from range(100_000_000_000)"


@pytest.fixture
def tables(stage):
    story = Story()
    story.reviewed()
    story.reviewed(bob=0)
    return stage(story).ingest().project.tables


@pytest.fixture
def builds(monkeypatch):
    """The thread of each try at each table."""
    tries, build = [], Tables._build

    def noting(self, table, path):
        tries.append((table.name, threading.current_thread()))
        build(self, table, path)

    monkeypatch.setattr(Tables, "_build", noting)
    return tries


def test_the_rows_are_the_same_and_each_table_is_built_and_announced_once(tables, builds):
    def rows():
        return {name: tables.rows(f"from {name} order by all") for name in NAMES}

    tables.discard_builds()
    announced = []
    tables.on_build = lambda table: announced.append((table.name, threading.current_thread()))
    with tables.building(NAMES):
        together = rows()

    assert len(threads := {thread for _, thread in builds}) == 3
    assert [each for each in threads if each.is_alive()] == [threading.current_thread()]
    assert dict(builds)["cases"] is threading.current_thread()
    assert {thread for _, thread in announced} == {threading.current_thread()}
    order = [name for name, _ in announced]
    assert sorted(order) == sorted(name for name, _ in builds) == sorted(set(order))
    assert not [n for at, n in enumerate(order) if set(lineage(n)).intersection(order[at + 1 :])]
    tables.discard_builds()
    assert rows() == together


def test_a_failure_is_raised_to_whoever_needs_that_table_and_no_other(tables, monkeypatch):
    never = Check(about="No row exists.", failing="select run_id from this", advice="Wait.")
    monkeypatch.setitem(catalog()["review_states"].checks, "is_empty", never)
    tables.discard_builds()
    failed = set()

    with tables.building(NAMES):
        for name in NAMES:
            try:
                tables.ensure(name)
            except ChecksFailed:
                failed.add(name)

    assert failed == {name for name in NAMES if "review_states" in lineage(name)} != set(NAMES)


def test_a_damaged_lake_table_fails_only_the_tables_made_from_it(tables):
    log = tables.policy.data_dir / "lake/raw_judge_trials/_delta_log"
    log.mkdir(parents=True)
    (log / f"{0:020}.json").write_text("{broken")
    tables.lake.refresh()
    failed = set()

    with tables.building(NAMES):
        for name in NAMES:
            try:
                tables.ensure(name)
            except GoldgateError:
                failed.add(name)

    assert failed == {name for name in NAMES if "raw_judge_trials" in lineage(name)} != set()


def test_closing_ends_the_builds_of_a_block_that_was_never_left(tables, monkeypatch):
    began = threading.Event()

    def endless(self, table, draft):
        threading.Timer(0.2, began.set).start()
        self.database.execute(ENDLESS)

    tables.discard_builds()
    monkeypatch.setattr(Tables, "_write", endless)
    before, block = set(threading.enumerate()), tables.building(["rubric"])
    block.__enter__()
    began.wait()

    tables.close()

    assert not [
        each
        for each in set(threading.enumerate()) - before
        if each.daemon and each.name.endswith("(_work)")
    ]


@pytest.mark.parametrize("name", ["rubric", "cases"], ids=["in another thread", "in this one"])
def test_ctrl_c_ends_a_long_query_and_leaves_no_draft(tables, monkeypatch, name):
    write = Tables._write

    def endless(self, table, draft):
        if table.name != name:
            return write(self, table, draft)
        draft.touch()
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        return self.database.execute(ENDLESS)

    tables.discard_builds()
    monkeypatch.setattr(Tables, "_write", endless)
    started = time.monotonic()

    with pytest.raises(KeyboardInterrupt), interrupting_queries(), tables.building([name]):
        tables.ensure(name)

    assert time.monotonic() - started < 30
    assert not list(tables.store.root.glob(f"{name}/*"))
    tables.lake.close()
    assert not list(tables.policy.data_dir.rglob("*.draft"))
