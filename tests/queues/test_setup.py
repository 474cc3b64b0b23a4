"""The policy as the source of feedback configs and queues."""

import pytest

from goldgate.errors import UsageError
from goldgate.policy import load_policy
from goldgate.policy.rubric import RubricKey
from goldgate.queues.configs import conflict
from goldgate.queues.setup import apply_setup, plan_setup
from goldgate.sandbox import LostReply
from support.openapi import violations
from support.story import Story

RUBRIC = {
    "toxic": {"scale": "binary", "lower_is_better": True, "anchors": {1: "Insults someone"}},
    "cites": {"scale": "binary", "assertion": True, "description": "It cites the order."},
    "depth": {"scale": "ordinal", "min": 1, "max": 5, "pass_at": 4, "anchors": {5: "Complete"}},
    "faults": {
        "scale": "categorical",
        "categories": ["none", "rude", "wrong"],
        "multi_select": True,
        "required": False,
    },
}


def categories(**numbers):
    listed = [{"value": value, "label": label} for label, value in numbers.items()]
    return {"type": "categorical", "categories": listed}


def apply(staged):
    project = staged.project
    steps = plan_setup(project.api, project.policy)
    apply_setup(project.api, steps)
    return [step.change for step in steps]


def live_queue(staged, name):
    [queue] = [queue for queue in staged.workspace.queues.values() if queue["name"] == name]
    return queue, {item["feedback_key"]: item for item in queue["rubric_items"]}


def test_an_empty_workspace_is_set_up_and_a_second_apply_writes_nothing(stage):
    story = Story(RUBRIC)
    story.policy["queues"] = [
        {"name": "Triage", "reviewers": 3, "reservation_minutes": 20, "notes": {"why": "Why?"}},
        {"name": "Leads", "role": "adjudication", "instructions": "Settle it."},
    ]
    staged = stage(story)
    lost = staged.sandbox.faults.add(LostReply(), "POST /api/v1/annotation-queues")
    apply(staged)

    configs = staged.workspace.feedback_configs
    assert configs["toxic"]["is_lower_score_better"] is True
    assert configs["faults.final"]["feedback_config"]["allows_multiple_categories"] is True
    assert configs["why"]["feedback_config"] == {"type": "freeform"}
    triage, items = live_queue(staged, "Triage")
    assert (triage["num_reviewers_per_item"], triage["reservation_minutes"]) == (3, 20)
    assert [key for key in items if items[key]["is_required"]] == ["toxic", "cites", "depth"]
    assert items["toxic"]["value_descriptions"] == {"yes": "Insults someone"}
    assert items["depth"]["score_descriptions"] == {"5": "Complete"}
    assert not items["cites"].get("is_assertion")
    _, finals = live_queue(staged, "Leads")
    controls = ("corrected_output", "corrected_trajectory", "assertions", "exclude")
    assert list(finals) == [f"{key}.final" for key in (*RUBRIC, *controls)]
    assert not any(item["is_required"] for item in finals.values())

    assert lost.fired == 1
    assert apply(staged) == []
    assert violations(staged.sandbox.requests) == []


def test_an_update_keeps_what_the_policy_does_not_mention(stage):
    story = Story({"correct": {"scale": "binary", "description": "Is it right?"}})
    condition = {"join": "all", "rules": [{"key": "theirs", "op": "is_not_empty"}]}
    theirs = {"feedback_key": "theirs", "description": "Another team's", "is_required": True}
    ours = {"feedback_key": "correct", "is_required": False, "required_if": condition}
    story.queue("Shared", [theirs, ours]).update(
        num_reviewers_per_item=4, enable_reservations=False, rubric_instructions="Be kind."
    )
    staged = stage(story)
    assert apply(staged)[-1].reason == "correct: description"

    queue, items = live_queue(staged, "Shared")
    assert list(items.values()) == [theirs, ours | {"description": "Is it right?"}]
    assert (queue["num_reviewers_per_item"], queue["enable_reservations"]) == (4, False)
    assert queue["rubric_instructions"] == "Be kind."


def test_a_conflicting_config_is_reported_and_neither_overwritten_nor_asked(stage):
    story = Story()
    theirs = {"type": "continuous", "min": 0, "max": 10}
    story.scenario.feedback_configs.append(
        {"feedback_key": "helpfulness", "feedback_config": theirs}
    )
    staged = stage(story)
    [reported] = [change for change in apply(staged) if change.action == "conflict"]
    assert "a number from 0 up to 10, the policy as a number from 1 up to 5" in reported.reason
    assert staged.workspace.feedback_configs["helpfulness"]["feedback_config"] == theirs
    assert list(live_queue(staged, "Review")[1]) == ["correctness"]


def test_a_misspelt_queue_is_not_created(stage):
    story = Story()
    story.policy["queues"][0]["name"] = "reveiw "
    story.scenario.queues[0]["name"] = "Reveiws"
    with pytest.raises(UsageError, match="Did you mean 'Reveiws'"):
        apply(stage(story))


@pytest.mark.parametrize(
    ("key", "shape", "is_lower_better", "fits"),
    [
        ("cites", {"type": "continuous", "min": 0, "max": 1}, False, True),
        ("cites", categories(bad=0, good=1), False, True),
        ("cites", categories(bad=1, good=2), False, False),
        ("cites", {"type": "freeform"}, False, False),
        ("toxic", categories(no=0, yes=1), True, True),
        ("toxic", categories(no=0, yes=1), False, False),
        ("depth", categories(poor=1, fair=3, good=5), False, True),
        ("depth", {"type": "continuous"}, False, True),
        ("faults", categories(none=0, rude=1, wrong=2), False, False),
    ],
)
def test_equivalent_configs_are_no_conflict(key, shape, is_lower_better, fits):
    config = {"feedback_config": shape, "is_lower_score_better": is_lower_better}
    assert (conflict(RubricKey(**RUBRIC[key]), config) is None) == fits


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rubric: {a: {scale: binary, anchors: {2: x}}}", "'2' is no score from 0 to 1"),
        ("rubric: {a: {scale: categorical, categories: [x, X]}}", "each given once"),
        ("rubric: {a: {scale: binary, assertion: true, required: false}}", "assertion is required"),
        (f"rubric: {{{'k' * 175}: {{scale: binary}}}}", "174 characters"),
        ("queues: [{name: q, route: [errors]}]", "Did you mean 'error'"),
        ("queues: [{name: q, role: calibration, route: [error]}]", "role: triage"),
        ("queues: [{name: q, route: [error], high_risk_only: true}]", "high_risk_categories"),
    ],
)
def test_mistakes_are_refused_before_any_request(tmp_path, text, cause):
    path = tmp_path / "goldgate.yaml"
    path.write_text(f"project: app\nstart_date: 2026-01-01\n{text}")
    with pytest.raises(UsageError, match=cause):
        load_policy(path)
