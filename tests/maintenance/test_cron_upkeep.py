"""With no daemon, `goldgate run` sees to the upkeep."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import dagster as dg
import pytest

from goldgate.automation import maintenance
from goldgate.cli import running
from goldgate.orchestration.history import restart_if_long
from goldgate.orchestration.instance import open_instance, own_home
from support.story import Story

DONE = dg.DagsterRunStatus.SUCCESS


@pytest.fixture
def keep_up_after(monkeypatch):
    def keep_up(project, days):
        later = datetime.now(UTC) + timedelta(days)
        monkeypatch.setattr(running, "datetime", SimpleNamespace(now=lambda zone: later))
        running.keep_up(project)
        with open_instance(project.policy) as instance:
            return [run.job_name for run in instance.get_runs()]

    return keep_up


@pytest.mark.slow
def test_upkeep_comes_daily_and_a_year_of_history_gives_its_space_back(stage, keep_up_after):
    project = stage(Story()).project
    running.run_job(project, "goldgate_daily", only=["raw_projects"])
    with open_instance(project.policy) as instance:
        [first] = instance.get_run_ids()

    assert keep_up_after(project, 0.5) == ["goldgate_daily"]
    assert keep_up_after(project, 1) == [maintenance.JOB_NAME, "goldgate_daily"]
    assert list(own_home(project.policy).rglob(f"{first}.db"))
    assert keep_up_after(project, 366) == [maintenance.JOB_NAME]
    assert not list(own_home(project.policy).rglob(f"{first}.db"))


def test_a_history_that_is_not_goldgates_own_is_never_wiped(
    stage, keep_up_after, monkeypatch, tmp_path
):
    monkeypatch.setenv("DAGSTER_HOME", str(tmp_path))
    project = stage(Story()).project
    with open_instance(project.policy) as instance:
        instance.add_run(dg.DagsterRun("goldgate_daily", status=DONE))

    assert keep_up_after(project, 366) == [maintenance.JOB_NAME, "goldgate_daily"]


@pytest.mark.parametrize("run", [{"status": DONE, "tags": {"dagster/sensor_name": "any"}}, {}])
def test_nor_is_one_with_a_daemon_or_a_run_still_going(stage, monkeypatch, run):
    policy = stage(Story()).project.policy
    monkeypatch.setattr("goldgate.orchestration.history._MOST_RUNS", 0)
    with open_instance(policy) as instance:
        instance.add_run(dg.DagsterRun("goldgate_daily", **run))
        assert not restart_if_long(instance, own_home(policy), datetime.now(UTC))
        assert instance.get_runs_count() == 1
