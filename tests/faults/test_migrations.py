"""The mechanism, on today's lakes with their format set back. `test_upgrade.py` has real ones."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import count

import pytest

from goldgate.datasets.exports import write_exports
from goldgate.errors import GoldgateError
from goldgate.ingest.ledger import due_days, last_read
from goldgate.lake.delta import FORMAT_VERSION, Lake
from goldgate.lake.loading import store
from goldgate.migrations import format_2
from goldgate.migrations.rereads import ask_to_reread
from support.story import Story, uid

INHERITED = "select id, is_holdout from raw_inherited_examples order by id"


class Killed(BaseException):
    pass


def set_back(project):
    published = [
        {"id": f"example {run}", "source_run_id": run, "splits": [split]}
        for run, split in {"a": "holdout", "b": "base", "forgotten": "base"}.items()
    ]
    store(project.tables, "raw_publications", published)
    store(project.tables, "raw_forgotten", [{"id": "forgotten"}])
    for table in ("raw_runs", "raw_payloads"):
        store(project.tables, table, [{"id": "a", "start_time": "2026-11-01T12:00:00Z"}])
    project.lake.record_format(1)


def assert_upgraded(project):
    assert project.lake.stored_format() == FORMAT_VERSION
    assert project.tables.query(INHERITED).fetchall() == [("a", True), ("b", False)]
    assert project.tables.value("select list(id) from raw_stale_payloads") == ["a"]


@pytest.mark.parametrize("last_append", [1, 2])
def test_a_killed_migration_is_finished_by_the_next_job(stage, place, monkeypatch, last_append):
    staged, append, appends = stage(Story()), Lake.append, count(1)

    def append_and_die(lake, name, rows):
        append(lake, name, rows)
        if next(appends) == last_append:
            raise Killed

    with place(staged) as old:
        set_back(old)
        with monkeypatch.context() as patch, place(staged) as killed:
            patch.setattr(Lake, "append", append_and_die)
            with pytest.raises(Killed):
                killed.lake.refresh()
        assert old.lake.stored_format() == 1
    with place(staged) as project:
        assert_upgraded(project)


def test_jobs_that_start_together_migrate_once(stage, place, monkeypatch):
    staged, migrate, calls = stage(Story()), format_2.migrate, []
    monkeypatch.setattr(format_2, "migrate", lambda tables: calls.append(migrate(tables)))
    with place(staged) as old:
        set_back(old)

    def job(_):
        with place(staged) as project:
            assert_upgraded(project)

    with ThreadPoolExecutor() as pool:
        list(pool.map(job, range(3)))
    assert len(calls) == 1


def test_examples_in_files_are_inherited_and_a_damaged_file_is_named(stage):
    story = Story(dataset={"holdout_share": 0.5})
    for _ in range(6):
        story.reviewed()
    staged = stage(story).ingest()
    sides = staged.rows(
        "select source_run_id as id, 'holdout' in splits as is_holdout from examples"
    )
    export = write_exports(staged.project) / "examples.parquet"
    export.write_text("not a Parquet file")
    staged.project.lake.record_format(1)
    staged.reopen()
    with pytest.raises(GoldgateError, match=r"examples\.parquet is not as Goldgate wrote it"):
        staged.rows(INHERITED)

    export.unlink()
    assert staged.rows(INHERITED) == sorted(sides, key=lambda row: row["id"])
    assert {row["is_holdout"] for row in sides} == {True, False}


@pytest.mark.slow
def test_payloads_are_asked_for_once_more_and_expired_ones_are_kept(stage):
    story = Story(days=9)
    alive, expired = story.reviewed(age=1), story.reviewed(age=7)
    staged = stage(story).ingest()
    staged.workspace.expire(datetime.fromisoformat(alive["start_time"]))
    staged.project.lake.erase("raw_payloads", [alive["id"]])
    store(staged.project.tables, "raw_payloads", [alive | {"outputs": {"answer": "in part"}}])

    def answers():
        return staged.ingest().column(
            "select outputs ->> 'answer' from live(raw_payloads) order by start_time"
        )

    assert answers() == [expired["outputs"]["answer"], "in part"]
    ask_to_reread(staged.project.tables, "payloads")
    assert answers() == [expired["outputs"]["answer"], alive["outputs"]["answer"]]
    assert staged.rows("from live(raw_stale_payloads)") == []


@pytest.mark.slow
def test_a_reread_makes_its_own_source_due_again(stage):
    staged = stage(Story(days=60)).ingest()
    project = staged.project

    def due():
        return {
            "runs": len(due_days(project, "runs")) == 61,
            "feedback": len(due_days(project, "feedback") & due_days(project, "human_feedback"))
            == 61,
            "items": last_read(project, f"items/{uid('queue', 'Review')}") is None,
        }

    asked = []
    for records in due():
        ask_to_reread(project.tables, records)
        asked.append(records)
        assert [name for name, is_due in due().items() if is_due] == asked
    staged.ingest()
    assert not any(due().values())
