"""Every command that a failed check advises works when it is pasted."""

import re
import shlex

import dagster as dg
import pytest
import yaml

from goldgate.api.prompts import Prompts
from goldgate.orchestration.instance import open_instance
from goldgate.policy import load_policy
from goldgate.sandbox.model import judge_policy
from goldgate.tables.catalog import catalog
from support.golden import NAME, writing_story
from support.story import uid

APP = "def answer(inputs, prompt):\n    return {'answer': inputs['question']}\n"


def failures(folder):
    """What each failing check last said in Dagster's history."""
    with open_instance(load_policy(folder / "goldgate.yaml")) as instance:
        kind = dg.DagsterEventType.ASSET_CHECK_EVALUATION
        logs = (e for run in instance.get_run_ids()[::-1] for e in instance.all_logs(run, kind))
        latest = {e.asset_check_evaluation.check_name: e.asset_check_evaluation for e in logs}
    return {name: each.description for name, each in latest.items() if not each.passed}


def commands(texts):
    found = re.findall(r"`goldgate (.*?)`", "\n".join(texts))
    return [shlex.split(command) for command in dict.fromkeys(found)]


def test_the_demos_failed_checks_name_what_was_planted(demo):
    said = failures(demo.folder)

    assert f"Fails for {demo.truths.harsh_reviewer} (harsh on " in said["no_outliers"]
    assert f"{demo.truths.drift_key} {demo.truths.drift_version}" in said["no_growing_leniency"]


@pytest.mark.slow
@pytest.mark.usefixtures("as_in_a_new_process")
def test_following_the_advice(stage):
    story = writing_story(
        days=30,
        evaluation={"target": "advised:answer", "prompt": "app", "repetitions": 1},
        judge={"prompt": "grader"},
    )
    story.scenario.rules.append({"id": uid("rule"), "display_name": "All"})
    theirs = {"type": "continuous", "min": 0, "max": 10}
    story.scenario.feedback_configs.append(
        {"feedback_key": "helpfulness", "feedback_config": theirs}
    )
    story.queue("Bob's queue")
    for age in (*range(30), *[0] * 60):
        story.item(story.run(age=age), queue="Bob's queue", source_rule_id=uid("rule"))
    for number in range(30):
        story.reviewed(ann=int(number > 5), bob=int(number > 5))
    story.reviewed(bob=7)
    staged = stage(story)
    model = yaml.safe_load(judge_policy(staged.sandbox.url))["judge"]
    story.policy["judge"] |= model
    staged.use_policy(story.policy)
    (staged.folder / "advised.py").write_text(APP)
    commit = Prompts(staged.project.api).commit("app", {"template": "first"}, "")
    staged.goldgate("run")
    staged.project.api.client.create_example({"question": "by hand"}, dataset_name=NAME)
    staged.use_policy(story.policy | {"write": False})
    staged.goldgate("audit", exit_code=1)
    staged.use_policy(story.policy)

    said = failures(staged.folder)
    mended = {"commits_are_evaluated", "findings_are_repaired", "no_finding_stands"}
    assert said.keys() >= mended | {
        "no_flood_now",
        "answers_fit_the_scale",
        "configs_match_the_rubric",
    }
    assert commit in said["commits_are_evaluated"]
    declared = [check.advice for table in catalog().values() for check in table.checks.values()]
    assert not [text for text in said.values() if not text.startswith("Fails for ")]
    advised = commands([*said.values(), *(text for text in declared if "{culprit}" not in text)])
    printed = {tuple(words[:2]): staged.goldgate(*words).output for words in advised}

    assert "would be" in printed["queue", "drain"]
    assert "helpfulness" in printed["plan",]
    assert len(commands(declared)) <= len(advised)
    staged.goldgate("run")
    assert not mended & failures(staged.folder).keys()
