import dagster as dg
import pytest

from goldgate.automation.judge import JOB_NAME
from goldgate.cli.running import run_job
from goldgate.definitions import build_definitions
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.sandbox.demo import simulate
from goldgate.sandbox.model import judge_policy
from support.story import Story


def tick(project):
    definitions = build_definitions(project.policy, project)
    sensor = definitions.resolve_sensor_def("goldgate_judge_drift_sensor")
    return sensor.evaluate_tick(dg.build_sensor_context(resources={"goldgate": project}))


def test_a_drift_alarm_asks_for_one_refresh(demo):
    [(day,)] = demo.query(
        "select max(began) from (select min(day) as began from judge_drift where is_alarm "
        "group by key, judge_version)"
    )
    with Project(load_policy(demo.folder / "goldgate.yaml")) as project:
        assert [each.run_key for each in tick(project).run_requests] == [f"drift-{day}"]


def test_no_alarm_asks_for_nothing_and_the_schedule_is_the_policys(stage):
    project = stage(Story(judge={"schedule": "30 4 * * 5"})).project
    assert not tick(project).run_requests
    schedule = build_definitions(project.policy).resolve_schedule_def("goldgate_judge_schedule")
    assert (schedule.cron_schedule, schedule.job_name) == ("30 4 * * 5", JOB_NAME)


@pytest.mark.parametrize(("judge", "n_runs"), [({}, 0), ({"prompt": "grader"}, 1)])
def test_the_schedule_starts_nothing_without_a_judge(stage, judge, n_runs):
    project = stage(Story(judge=judge)).project
    definitions = build_definitions(project.policy, project)
    schedule = definitions.resolve_schedule_def("goldgate_judge_schedule")
    ticked = schedule.evaluate_tick(dg.build_schedule_context(resources={"goldgate": project}))
    assert len(ticked.run_requests) == n_runs


@pytest.mark.slow
def test_the_demo_goes_from_drift_to_a_promoted_judge(stage):
    demo = simulate()
    staged = stage(demo)
    staged.use_policy(demo.policy + judge_policy(staged.sandbox.url))
    staged.ingest()
    assert staged.rows("from judge_drift where is_alarm")
    assert tick(staged.project).run_requests

    run_job(staged.project, JOB_NAME)

    [(verdict, caught)] = staged.warehouse(
        "select verdict, candidate_tnr from judge_history where key = 'correctness'"
    )
    assert verdict == "promote"
    assert caught > 0.2
    assert "0% -> " in staged.goldgate("judge", "refresh").output
    staged.goldgate("judge", "promote")
    assert staged.warehouse("select bool_and(promoted_at > tried_at) from judge_history") == [
        (True,)
    ]
