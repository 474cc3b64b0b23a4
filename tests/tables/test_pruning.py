"""However long a job lasts, no other job prunes what it is using."""

import time
from types import SimpleNamespace

import pytest

from goldgate.lake.loading import store
from goldgate.project import Project
from support.story import Story


@pytest.fixture
def hours_pass(monkeypatch):
    def later():
        clock = SimpleNamespace(time=lambda: time.time() + 3 * 3600)
        for module in ("goldgate.tables.store", "goldgate.lake.bucket"):
            monkeypatch.setattr(f"{module}.time", clock)

    return later


def add_run(project, name):
    store(project.tables, "raw_runs", [{"id": name, "start_time": "2026-01-01T00:00:00Z"}])
    return project.tables.value("select count(*) from runs")


@pytest.mark.parametrize("how", ["built", "found", "last built"])
def test_a_long_job_keeps_its_builds_until_it_ends(stage, place, hours_pass, how):
    staged = stage(Story())
    with place(staged) as long_job:
        with place(staged) as earlier:
            add_run(long_job if how == "built" else earlier, "a")
        source = long_job.tables.last_built("runs") if how == "last built" else "runs"
        assert long_job.tables.value(f"select list(run_id) from {source}") == ["a"]
        (draft := long_job.tables.store.draft("runs")).write_text("still being written")

        hours_pass()
        with place(staged) as other:
            assert add_run(other, "b") == 2
            other.tables.store.prune()
        assert long_job.tables.value(f"select list(run_id) from {source}") == ["a"]
        assert draft.exists()

    with place(staged) as upkeep:
        upkeep.tables.store.prune()
    assert len(list(staged.folder.parent.glob("**/tables/runs/*"))) == 1


def test_discarding_builds_takes_those_that_another_job_is_writing(stage):
    """They may hold what has just been erased from the lake."""
    staged = stage(Story())
    with Project(staged.project.policy) as other:
        builds = other.tables.store
        (draft := builds.draft("runs")).write_text("a forgotten run")

        staged.project.tables.discard_builds()

        assert not draft.exists()
        with pytest.raises(FileNotFoundError):
            builds.accept(draft, builds.path("runs", "recipe", "inputs"))
