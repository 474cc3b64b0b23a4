"""Policies side by side in one code location."""

import os

import dagster as dg
import pytest

from goldgate.definitions import build_definitions, defs
from goldgate.errors import UsageError
from goldgate.graph import asset_key
from goldgate.orchestration.served import POLICIES_VARIABLE, named
from goldgate.policy import Policy
from support.story import Story


def story_of(project):
    story = Story(project=project)
    story.scenario.projects[0]["name"] = project
    return story


def names_in(definitions):
    listed = (*definitions.jobs, *definitions.schedules, *definitions.sensors)
    specs = definitions.resolve_all_asset_specs()
    ops = (node.name for job in definitions.resolve_all_job_defs() for node in job.nodes)
    return {
        *(*(each.name for each in listed), *definitions.resources, *ops),
        *(name for spec in specs for name in (spec.key, spec.group_name)),
    }


def test_a_name_gives_a_policy_names_of_its_own():
    extras = {"alerts": {"to": ["$HOOK"]}, "evaluation": {"target": "app:answer", "prompt": "app"}}
    plain = build_definitions(Policy.model_validate(Story(**extras).policy))
    other = build_definitions(Policy.model_validate(Story(days=9, **extras).policy), name="billing")

    merged = dg.Definitions.merge(plain, other)

    dg.Definitions.validate_loadable(merged)
    assert not names_in(plain) & names_in(other)
    for job, prefix in {
        "goldgate_daily": "goldgate",
        "goldgate_billing_daily": "goldgate_billing",
    }.items():
        keys = merged.resolve_job_def(job).asset_layer.selected_asset_keys
        assert {key.path[0] for key in keys} == {prefix}
    assert asset_key("warehouse", name="billing") in keys


@pytest.mark.parametrize("name", ["", "my app", "a/b", "é"])
def test_a_name_that_dagster_would_refuse_is_explained(name):
    with pytest.raises(UsageError, match="letters, digits and _"):
        build_definitions(Policy.model_validate(Story().policy), name=name)


def test_served_policies_keep_their_own_lakes_and_share_a_history(stage, monkeypatch, tmp_path):
    stages = [stage(story_of(project)) for project in ("Support Bot", "billing")]
    listed = os.pathsep.join(str(each.policy_path) for each in stages)
    for name, value in (stages[1].environment | {POLICIES_VARIABLE: listed}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("DAGSTER_HOME", str(tmp_path))
    monkeypatch.setattr("goldgate.definitions.tune_process", lambda: None)
    served = defs()
    assert {"goldgate_support_bot_daily", "goldgate_billing_daily"} <= {j.name for j in served.jobs}

    job = served.resolve_job_def("goldgate_billing_daily")
    job.execute_in_process(asset_selection=[asset_key("raw_projects", name="billing")])
    assert [each.column("select name from raw_projects") for each in stages] == [[], ["billing"]]

    stages[1].goldgate("forget", "nothing", exit_code=2)
    with dg.DagsterInstance.local_temp(str(tmp_path)) as instance:
        assert [run.job_name for run in instance.get_runs()] == ["goldgate_billing_forget"]


def test_policies_that_would_collide_are_refused(stage):
    one, same = stage(story_of("my-app")), stage(story_of("My App"))
    with pytest.raises(UsageError, match="both be named 'my_app'"):
        named([one.policy_path, same.policy_path])

    same.use_policy(story_of("other").policy | {"data_dir": str(one.folder / "data")})
    refusal = one.goldgate("ui", str(one.policy_path), str(same.policy_path), exit_code=2)
    assert "share a data_dir" in refusal.stderr
