import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

from goldgate.automation import decisions, maintenance
from goldgate.cli.running import run_job
from goldgate.errors import GoldgateError
from goldgate.lake.loading import store, tombstone
from goldgate.orchestration.instance import open_instance
from goldgate.orchestration.scope import Scope
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.store import GRACE_SECONDS


@pytest.fixture
def policy(tmp_path):
    return Policy(project="app", start_date=datetime.now(UTC).date(), data_dir=tmp_path)


def add_runs(project, names):
    for name in names:
        store(project.tables, "raw_runs", [{"id": name, "start_time": "2026-01-01T00:00:00Z"}])


def run_ids(project):
    project.lake.refresh()
    return project.tables.value("select list(run_id order by run_id) from runs")


def test_upkeep_merges_files_and_changes_no_row(policy):
    with Project(policy) as project, Project(policy) as reader:
        add_runs(project, "abcdefghij")
        tombstone(project.tables, "raw_runs", ["a"])
        history = reader.tables.rows("from raw_runs order by id, observed_at")
        for name in "kl":
            with Project(policy) as earlier:
                run_ids(earlier)
            add_runs(project, name)
        builds = project.tables.store.root / "runs"
        for age, build in enumerate(builds.iterdir(), start=2):
            os.utime(build, (time.time() - age * GRACE_SECONDS,) * 2)

        run_job(project, maintenance.JOB_NAME)

        assert len(list(builds.iterdir())) == 1
        assert run_ids(project) == list("bcdefghijkl")
        assert (
            project.tables.rows("from raw_runs where id < 'k' order by id, observed_at") == history
        )
        assert len(project.lake._snapshot("raw_runs").files) == 1
        # A job that began before the upkeep still finds the files that it listed.
        assert reader.tables.rows("from raw_runs order by id, observed_at") == history
        project.lake.vacuum("raw_runs", at_once=True)
        assert len(list((project.lake.root / "raw_runs").glob("*.parquet"))) == 1


def test_people_s_feedback_stays_in_files_of_its_own(policy):
    def row(id_, source, key="tone"):
        written = {"key": key, "created_at": "2026-01-01T00:00:00Z"}
        return {"id": id_, "feedback_source": {"type": source}, **written}

    with Project(policy) as project:
        lake, tables = project.lake, project.tables
        for n in range(3):
            store(tables, "raw_feedback", [row(f"review{n}", "app"), row(f"anon{n}", None)])
            store(tables, "raw_feedback", [row(f"final{n}", "api", "tone.final")])
        store(tables, "raw_feedback", [row(f"score{n}", "model") for n in range(900)])
        # From its first file alone, DuckDB would expect 4 rows by machines, or 3,600.
        assert "~903 rows" in tables.query("explain select id from raw_feedback").fetchone()[1]

        assert lake.compact("raw_feedback") == 10
        lake.erase("raw_feedback", ["review0", "score0"])
        people = "select id from raw_feedback where is_by_person order by id"
        assert [each["id"] for each in tables.rows(people)] == [
            *("final0", "final1", "final2", "review1", "review2")
        ]
        assert tables.value("select count(*) from raw_feedback") == 907
        assert tables.query(f"explain {people}").fetchone()[1].count("READ_PARQUET") == 1


def test_rows_appended_during_a_merge_are_kept(policy):
    names = [f"{number:02}" for number in range(30)]

    def append():
        with Project(policy) as writer:
            add_runs(writer, names[8:])

    with Project(policy) as project, ThreadPoolExecutor() as pool:
        add_runs(project, names[:8])
        appending, n_merged = pool.submit(append), 0
        while not appending.done():
            project.lake.refresh()
            n_merged += project.lake.compact("raw_runs")
        appending.result()

        assert n_merged >= 8
        assert run_ids(project) == names


def test_only_goldgate_s_old_runs_are_pruned(policy):
    @dg.op
    def step():
        pass

    def steps():
        step()

    with open_instance(policy) as instance:
        ids = {
            name: dg.job(name=name)(steps).execute_in_process(instance=instance).run_id
            for name in (decisions.JOB_NAME, "goldgate_daily", "someone_elses")
        }

        def left_after(days):
            maintenance.prune_own_runs(Scope(policy), instance, datetime.now(UTC) + timedelta(days))
            return [name for name, run_id in ids.items() if instance.all_logs(run_id)]

        assert left_after(6) == list(ids)
        assert left_after(8) == ["goldgate_daily", "someone_elses"]
        assert left_after(401) == ["someone_elses"]


def test_nothing_is_pruned_on_dagster_plus(policy, monkeypatch):
    later = datetime.now(UTC) + timedelta(401)
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_run(dg.DagsterRun("goldgate_daily", status=dg.DagsterRunStatus.SUCCESS))

        monkeypatch.setenv("DAGSTER_CLOUD_DEPLOYMENT_NAME", "prod")
        assert maintenance.prune_own_runs(Scope(policy), instance, later) == 0
        monkeypatch.delenv("DAGSTER_CLOUD_DEPLOYMENT_NAME")
        assert maintenance.prune_own_runs(Scope(policy), instance, later) == 1


@pytest.mark.parametrize(
    ("limits", "query", "advice"),
    [
        ("", "select list(md5(i::text)) from range(3e6::int) as t(i)", "memory. Raise memory_gb"),
        (
            "set max_temp_directory_size = '1MB'",
            "select md5(i::text) from range(3e6::int) as t(i) order by 1",
            "disk space. Free some",
        ),
    ],
)
def test_running_out_of_room_is_one_line(policy, limits, query, advice):
    with Project(policy) as project:
        project.tables.database.execute(f"set memory_limit = '30MB'; {limits}")

        with pytest.raises(GoldgateError, match=f"^A query ran out of {advice}[^\n]*$"):
            project.tables.arrow(query)
