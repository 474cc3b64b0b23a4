"""With no daemon, `goldgate run` sees to the upkeep."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from goldgate.automation import maintenance
from goldgate.cli import running
from goldgate.orchestration.instance import open_instance, own_home
from support.story import Story


@pytest.fixture
def keep_up_after(monkeypatch):
    def keep_up(project, days):
        later = datetime.now(UTC) + timedelta(days)
        for module in (running, maintenance):
            monkeypatch.setattr(module, "datetime", SimpleNamespace(now=lambda zone: later))
        running.keep_up(project)
        with open_instance(project.policy) as instance:
            return [run.job_name for run in instance.get_runs()]

    return keep_up


@pytest.mark.slow
def test_upkeep_comes_daily_and_old_history_gives_its_space_back(stage, keep_up_after):
    project = stage(Story()).project
    running.run_job(project, "goldgate_daily", only=["raw_projects"])
    with open_instance(project.policy) as instance:
        [first] = instance.get_run_ids()

    assert keep_up_after(project, 0.5) == ["goldgate_daily"]
    assert keep_up_after(project, 1) == [maintenance.JOB_NAME, "goldgate_daily"]
    assert list(own_home(project.policy).rglob(f"{first}.db"))
    assert keep_up_after(project, 401) == [maintenance.JOB_NAME]
    assert not list(own_home(project.policy).rglob(f"{first}.db"))
