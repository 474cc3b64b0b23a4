"""`goldgate init` and `goldgate doctor`."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from goldgate.onboarding.draft import _flow
from goldgate.onboarding.scales import infer_scale
from goldgate.policy import load_policy
from goldgate.policy.rubric import RubricKey
from goldgate.queues.configs import conflict
from goldgate.sandbox import Reply
from goldgate.sandbox.demo import simulate
from support.openapi import violations
from support.story import Story, days_ago, uid


def init(staged, *flags, **options):
    staged.policy_path.unlink(missing_ok=True)
    return staged.goldgate("init", *flags, **options)


def writes(staged):
    return [r for r in staged.sandbox.requests if r.method != "GET" and "query" not in r.path]


def test_init_finds_the_demos_setup_and_doctor_accepts_it(stage):
    staged = stage(simulate(days=12, scale=0.3))
    init(staged)
    policy = load_policy(staged.policy_path)
    assert policy.write is False
    assert policy.leads == ("lena.lead@example.com", "luis.lead@example.com")
    assert {queue.name: (queue.role, queue.reviewers) for queue in policy.queues} == {
        "Support review": ("triage", 2),
        "Calibration": ("calibration", 3),
        "Adjudication": ("adjudication", 1),
    }
    assert policy.rubric["correctness"] == RubricKey(scale="binary")
    helpfulness = RubricKey(scale="ordinal", min=1, max=5, tolerance=1, pass_at=4)
    assert policy.rubric["helpfulness"] == helpfulness
    assert policy.rubric["tone"].categories == ("curt", "neutral", "warm")
    assert not policy.rubric["proactive"].required

    assert "'Support review' matches the policy" in staged.goldgate("doctor").output
    assert writes(staged) == []
    assert violations(staged.sandbox.requests) == []

    before = staged.policy_path.read_bytes()
    assert "already exists" in staged.goldgate("init", exit_code=2).output
    assert staged.policy_path.read_bytes() == before


@pytest.mark.slow
def test_init_doctor_and_run_need_no_edit(stage):
    staged = stage(simulate())
    init(staged)
    staged.goldgate("doctor")
    staged.goldgate("run")
    assert staged.warehouse("select count(*) > 100 from examples") == [(True,)]
    assert "judge_outage" in staged.goldgate("queue", "status").output
    assert "people needed" in staged.goldgate("queue", "staffing").output
    assert writes(staged) == []


def test_with_no_leads_or_configs_the_scales_come_from_the_answers(stage):
    story = Story()
    story.scenario.queues[0]["name"] = "Review: #1, ünë "
    for n in range(6):
        run = story.reviewed(ann=n % 2)
        story.feedback(run, "stars", n % 4 + 2, by="ann")
        story.feedback(run, "no", n / 10, by="ann")
        story.feedback(run, "mood", value=["good", "bad"][n % 2], by="ann")
        story.feedback(run, "ticked", value=bool(n % 2), by="ann")
        story.feedback(run, "remark", value=f"call customer {n}", by="ann")
        story.feedback(run, "correctness.final", 1, by="bob")
    story.feedback(run, "odd", 7, by="ann")
    config = {"feedback_key": "odd", "feedback_config": {"type": "continuous", "max": 1}}
    story.scenario.feedback_configs.append(config)
    staged = stage(story)
    init(staged)
    assert "  # odd: {" in staged.policy_path.read_text()
    staged.reopen()
    policy = staged.project.policy
    assert policy.leads == ()
    assert {key: (each.scale, each.max, each.required) for key, each in policy.rubric.items()} == {
        "correctness": ("binary", 1, True),
        "stars": ("ordinal", 5, False),
        "no": ("continuous", 1, False),
        "ticked": ("binary", 1, False),
        "mood": ("categorical", 1, False),
    }
    assert staged.policy_path.read_text().count("GUESS: the scale") == 5
    states = staged.ingest().column("select state from review_outcomes order by state")
    assert states == ["agreed"] * 3 + ["disputed"] * 3


def test_several_projects_need_a_flag_and_a_bad_flag_writes_nothing(stage):
    story = Story()
    story.scenario.projects += [{"name": "other"}, {"name": "evaluators"}]
    staged = stage(story)
    assert "--project: 'app', 'other'" in init(staged, exit_code=2).output
    assert "not one email" in init(staged, "--project", "app", "--lead", "x", exit_code=2).output
    assert not staged.policy_path.exists()
    init(staged, "--project", "other", "--lead", "Lead@example.com")
    policy = load_policy(staged.policy_path)
    assert (policy.project, policy.leads, policy.queues) == ("other", ("lead@example.com",), ())


def test_on_a_terminal_it_asks_until_the_answers_fit(stage):
    story = Story()
    story.scenario.projects.append({"name": "other"})
    staged = stage(story)
    output = init(staged, typed="ap\napp\nlaed@example.com\nLead@example.com,\n").output
    assert "Did you mean 'lead@example.com'" in output
    policy = load_policy(staged.policy_path)
    assert (policy.project, policy.leads) == ("app", ("lead@example.com",))


def test_the_start_date_takes_in_reviews_older_than_those_sampled(stage, monkeypatch):
    monkeypatch.setattr("goldgate.onboarding.survey._FEEDBACK_PAGES", 1)
    story = Story()
    for age in [40, *[2] * 50]:
        story.reviewed(age=age)
    staged = stage(story)
    init(staged)
    assert load_policy(staged.policy_path).start_date == days_ago(42).date()


NUMBERS = st.integers(-20, 120) | st.floats(-20, 120).map(lambda number: round(number, 4))
LABELS = st.sampled_from(["yes", "no", "1", "2 - fair", "good", "rude", "Other"])
SHAPES = st.one_of(
    st.just({"type": "continuous"}),
    st.lists(NUMBERS, min_size=2, max_size=2, unique=True).map(
        lambda ends: {"type": "continuous", "min": min(ends), "max": max(ends)}
    ),
    st.builds(
        lambda names, first, several: {
            "type": "categorical",
            "categories": [{"value": v, "label": n} for v, n in enumerate(names, first)],
            "allows_multiple_categories": several,
        },
        st.lists(LABELS, min_size=2, unique=True),
        st.integers(0, 1),
        st.booleans(),
    ),
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(SHAPES, st.booleans(), st.lists(NUMBERS, min_size=1, max_size=5))
def test_an_inferred_scale_is_valid_and_fits_its_config(shape, is_lower_better, scores):
    config = {"feedback_config": shape, "is_lower_score_better": is_lower_better}
    guess = infer_scale(config, [{"score": score} for score in scores])
    assert conflict(RubricKey(**guess.fields), config) is None


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text() | st.sampled_from(["null", "1e3", "2027-01-01", "a: b", "@x", "a #b"]))
def test_any_name_survives_in_the_policy(name):
    assert YAML(typ="safe", pure=True).load(_flow({"name": [name]})) == {"name": [name]}


def test_doctor_names_each_fault(stage):
    story = Story(days=20, leads=["laed@example.com"], alerts={"to": ["$UNSET_HOOK"]})
    story.policy["queues"].append({"name": "Missing"})
    config = {"feedback_key": "correctness", "feedback_config": {"type": "freeform"}}
    story.scenario.feedback_configs.append(config)
    story.item(story.run(age=12), source_type="UI")
    story.item(story.run(age=12), source_rule_id=uid("a rule extends retention"))
    story.item(story.run(age=2), source_type="UI")
    sample = story.queue("Sample", role="calibration")
    rule = {"display_name": "Errors", "filter": 'eq(status, "error")'}
    story.scenario.rules.append(rule | {"add_to_annotation_queue_id": sample["id"]})
    staged = stage(story, version="0.16.3")
    staged.sandbox.faults.add(Reply(403), "GET /api/v1/datasets")
    output = staged.goldgate("doctor", exit_code=1).output
    for expected in (
        "LangSmith is 0.16.3. Upgrade",
        "403 to GET /api/v1/datasets",
        "Did you mean 'lead@example.com'",
        "'correctness': LangSmith has it as free text",
        "no queue 'Missing'",
        "1 open items in 'Review' may lose their traces",
        "The rule 'Errors' has a filter",
        "UNSET_HOOK is not set",
        "These checks failed: server, reading, queues, alerts.",
    ):
        assert expected in output
    assert not (staged.folder / "data").exists()


def test_doctor_asks_only_for_the_permissions_that_the_policy_needs(stage):
    staged = stage(Story(write=True))
    [project] = staged.workspace.projects.values()
    subjects = ("annotation-queues", "datasets", "feedback", "rules")
    editor = {f"{each}:{action}" for each in subjects for action in ("create", "update", "delete")}

    def without(*missing):
        return Reply(200, [{"id": project["tenant_id"], "permissions": [*editor - {*missing}]}])

    for reply, exit_code, expected in (
        (without(), 0, "may make every write"),
        (without("datasets:update"), 1, "lacks datasets:update."),
        (without("rules:update"), 0, "lacks rules:update"),
        (Reply(403), 0, "does not list the key's permissions"),
    ):
        staged.sandbox.faults.add(reply, "GET /api/v1/workspaces$", times=1)
        assert expected in staged.goldgate("doctor", exit_code=exit_code).output


def test_an_organisation_key_and_a_self_hosted_address_work(stage):
    staged = stage(Story(), org_scoped_key=True)
    assert "LANGSMITH_WORKSPACE_ID" in staged.goldgate("doctor", exit_code=1).output
    connection = {
        "LANGSMITH_WORKSPACE_ID": next(iter(staged.workspace.projects.values()))["tenant_id"],
        "LANGSMITH_ENDPOINT": f"{staged.sandbox.url}/api/v1",
    }
    init(staged, **connection)
    assert "has the project 'app'" in staged.goldgate("doctor", **connection).output
