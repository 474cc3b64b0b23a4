"""`init` on the rough workspace's billing desk, and what is said of feedback that goes unused."""

import pytest

from goldgate.onboarding.effects import approvals
from support.rough import billing
from support.stage import Stage
from support.story import PROJECT_ID, Story


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    story = Story()
    billing.add_to(story, PROJECT_ID, "Review")
    with Stage(tmp_path_factory.mktemp("billing"), story.scenario, story.policy) as staged:
        first_doctor = staged.goldgate("doctor").output
        staged.policy_path.unlink()
        staged.goldgate("init")
        staged.reopen()
        yield staged.ingest(), staged.policy_path.read_text(), first_doctor


@pytest.fixture
def staged(drafted):
    staged, text, _ = drafted
    yield staged
    if staged.policy_path.read_text() != text:
        staged.use_policy(text)


def test_init_finds_judges_users_fields_and_the_sample(staged):
    policy = staged.project.policy
    assert {
        key: rules.judge.model_dump(exclude_none=True) for key, rules in policy.rubric.items()
    } == {
        "correctness": {"key": "check_7"},
        "grounded": {"key": "hallucination", "min": 1, "max": 0, "prompt": "eval-hallucination"},
        "politeness": {"key": "tone_grade", "min": 0, "max": 100},
    }
    assert (policy.routing.user_keys, policy.calibration.user_pass_at) == (("liked",), {"stars": 4})
    assert (policy.version_field, policy.category_field) == ("app_version", "intent")
    assert policy.segments == ("user_tier",)
    assert [queue.role for queue in policy.queues] == ["calibration"]
    assert (
        "its judge, reversed: their names are related and they correlate at -0."
        in staged.policy_path.read_text()
    )


def test_the_draft_measures_every_judge_and_uses_every_row(staged):
    judges = staged.rows("select n_items, kappa > 0.5 as is_good from judge_agreement")
    assert judges == [{"n_items": 84, "is_good": True}] * 3
    assert staged.column("select distinct state from review_outcomes") == ["agreed"]
    assert staged.column("select n_reviewed from reviewer_agreement") == [120] * 3
    usage = staged.rows("select outcome, sum(n_rows) as n from feedback_usage group by all")
    assert {row["outcome"]: row["n"] for row in usage} == {
        "review": 270,
        "inline_label": 90,
        "note": 120,
        "judge_score": 450,
        "user_opinion": 76,
    }
    assert sum(row["n"] for row in usage) == len(staged.workspace.feedback.rows)


def test_a_key_on_no_form_is_drafted_into_its_queue_or_else_named_with_it(stage):
    story = Story()
    story.queue("Forms", [{"feedback_key": "correctness"}])
    for mode in ("wrong_amount", "Wrong amount"):
        run = story.reviewed(queue="Forms", ann=0, bob=0)
        story.feedback(run, "tone", 1, by="ann")
        story.feedback(run, "why", value=mode, by="ann")
    staged = stage(story)
    staged.policy_path.unlink()
    staged.goldgate("init")
    staged.reopen()
    [asked] = [q.keys for q in staged.project.policy.queues if q.name == "Forms"]
    assert "tone" in (asked or staged.project.policy.rubric)

    narrow = {
        "rubric": {key: {"scale": "binary"} for key in ("correctness", "tone")},
        "queues": [{"name": "Forms", "keys": ["correctness"]}],
        "failure_modes": {"wrong_amount": "The sum is wrong."},
    }
    staged.use_policy(story.policy | narrow)
    usage = staged.ingest().rows("select key, outcome, policy_line from feedback_usage")
    assert {tuple(row.values()) for row in usage} == {
        ("correctness", "review", None),
        ("why", "failure_mode", None),
        ("tone", "key_not_asked", 'queues: [{name: "Forms", keys: [..., "tone"]}]'),
    }


def test_doctor_names_unused_keys_even_before_a_first_run(drafted):
    assert "no use for these keys: check_7, grounded, hallucination" in drafted[2]


def edited(staged, *replacements):
    text = staged.policy_path.read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    staged.use_policy(text)


def test_a_judge_that_is_unmapped_or_reversed_is_called_that(staged):
    edited(staged, ("key: check_7", "key: check_8"), ("min: 1, max: 0", "min: 0, max: 1"))
    [unused] = staged.rows("from feedback_usage where not is_used")
    assert (unused["key"], unused["source"], unused["n_rows"]) == ("check_7", "api", 150)
    assert '{judge: {key: "check_7"}}' in unused["policy_line"]
    [cause] = staged.column("select cause from unmeasured_judges")
    assert "maps none of these keys: check_7" in cause
    [reading] = staged.column("select reading from judge_agreement where looks_reversed")
    assert reading.startswith("The judge looks reversed")
    listed = staged.goldgate("judge", "list", COLUMNS="200").output.splitlines()
    assert ["reversed" in line for line in listed if "grounded" in line] == [True]


@pytest.mark.slow
def test_every_command_says_what_an_edit_would_do(staged):
    staged.goldgate("run")
    assert approvals(staged.project)[0]
    [(n_examples,)] = staged.warehouse("select count(*) from examples")
    edited(
        staged,
        ("reviewers: 1", "reviewers: 2"),
        ("key: check_7", "key: check_8"),
        ("min: 1, max: 0", "min: 0, max: 1"),
    )
    for command in ("doctor", "plan"):
        said = staged.goldgate(command).output
        assert f"withdraws {n_examples} of the last run's {n_examples} examples" in said
        assert "150 rows under 'check_7' (api) are unused" in said
    # The guard against large removals stops the exports, and the report is written all the same.
    status = staged.goldgate("run", exit_code=1).output
    report = (staged.folder / "data" / "report.html").read_text()
    for expected in (
        "Unused: 150 rows under check_7",
        "looks reversed on grounded",
        "No judge is measured on correctness",
    ):
        assert expected in status
        assert expected in report
