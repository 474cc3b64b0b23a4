"""What goes wrong with the machine is told in one line, with its cause and its fix."""

import resource
import sqlite3
from contextlib import contextmanager

import duckdb
import pytest

from goldgate.errors import GoldgateError
from goldgate.errors.explaining import TRACEBACK_VARIABLE, explained
from goldgate.lake.delta import FORMAT_VERSION
from goldgate.lake.loading import store
from goldgate.tables.warehouse import write_warehouse
from support.story import Story, uid

RUN = {"id": uid("run"), "start_time": "2026-11-01T00:00:00Z"}


@pytest.fixture
def staged(stage):
    staged = stage(Story())
    store(staged.project.tables, "raw_runs", [RUN])
    return staged


@contextmanager
def one_line(words):
    with pytest.raises(GoldgateError, match=words) as failure, explained():
        yield
    assert "\n" not in str(failure.value)


@contextmanager
def full_disk(largest_file):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_loses_nothing(staged):
    another = RUN | {"id": uid("another")}
    with one_line("Free some space"), full_disk(100):
        store(staged.project.tables, "raw_runs", [another])
    with one_line("Free some space"), full_disk(100):
        staged.rows("from runs")
    assert staged.column("select run_id from runs") == [RUN["id"]]


def test_a_full_disk_under_dagsters_history_is_named(tmp_path):
    history = sqlite3.connect(tmp_path / "runs.db")
    history.execute("pragma journal_mode = wal")
    with one_line("Free some space"), full_disk(100):
        history.execute("create table runs (id)")
    history.close()


@pytest.mark.slow
def test_a_full_disk_keeps_the_last_warehouse(staged):
    write_warehouse(staged.project.tables)
    with one_line("Free some space"), full_disk(100_000):
        write_warehouse(staged.project.tables)
    assert staged.warehouse("select run_id from runs") == [(RUN["id"],)]


def test_out_of_memory_names_the_setting(staged):
    staged.project.tables.database.execute("set memory_limit = '20MB'")
    with one_line("memory_gb"):
        staged.rows("select len(list(range)) from range(1e8::bigint)")


@pytest.mark.parametrize("damage", [b"", b"{rubbish" * 50], ids=["emptied", "overwritten"])
@pytest.mark.parametrize(
    "files", ["raw_runs/*.parquet", "raw_runs/_delta_log/*.json", "format_version"]
)
def test_a_damaged_lake_is_named(staged, files, damage):
    for path in (staged.folder / "data" / "lake").glob(files):
        path.write_bytes(damage)
    staged.reopen()
    with one_line(f"lake is damaged at .*{files.split('/')[0]}.*backup"):
        staged.rows("from runs")


def test_a_missing_lake_file_is_named(staged):
    [path] = (staged.folder / "data" / "lake").glob("raw_runs/*.parquet")
    path.unlink()
    with one_line(f"lake is damaged at .*{path.name}.*forget"):
        staged.rows("from runs")


def test_a_damaged_build_is_built_again(staged):
    before = staged.rows("from runs")
    [path] = (staged.folder / "data" / "lake").glob("tables/runs/*.parquet")
    path.write_bytes(b"")
    staged.reopen()
    assert staged.rows("from runs") == before


def test_a_lake_from_a_later_release_is_refused_untouched(staged):
    lake = staged.folder / "data" / "lake"
    (lake / "format_version").write_text(f"{FORMAT_VERSION + 1}\n")
    before = {path: path.read_bytes() for path in lake.glob("raw_*/**/*.*")}
    [line] = staged.goldgate("run", exit_code=1).output.splitlines()
    assert f"has format {FORMAT_VERSION + 1}" in line
    assert "Upgrade Goldgate" in line
    assert {path: path.read_bytes() for path in lake.glob("raw_*/**/*.*")} == before


def test_an_unforeseen_error_quotes_nothing_unless_asked(staged, monkeypatch):
    choking = "select 'No space left for a ' || $text::int"
    with pytest.raises(duckdb.ConversionException, match="secret"), explained():
        staged.rows(choking, text="secret")
    monkeypatch.delenv(TRACEBACK_VARIABLE)
    with one_line(r"^Unexpected ConversionException at session.py:\d+. (?!.*secret)"):
        staged.rows(choking, text="secret")
