"""Production judges and assertions in the regression gate, with a scripted model."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from langchain_core.load import dumpd
from langchain_core.prompts import ChatPromptTemplate

from goldgate.api.datasets import Datasets, Example
from goldgate.api.prompts import Prompts
from goldgate.experiments import records
from goldgate.experiments.cases import Case
from goldgate.experiments.comparison import compare
from goldgate.experiments.panel import convene
from goldgate.experiments.results import Experiment, Result, Setup
from goldgate.experiments.scoring import Scorer
from goldgate.experiments.target import Attempt
from goldgate.ingest.prompts import read_versions
from goldgate.mirror.writing import APPROVED_TAG, mirror
from goldgate.sandbox import model
from goldgate.traces.calls import ToolCall
from goldgate.trajectories.extraction import Trajectory
from goldgate.trajectories.reference import Reference
from support.story import Story, days_ago

APP = """
def good(inputs):
    return {"answer": "It arrives on Friday."}

def vague(inputs):
    return {"answer": "No idea."}
"""


def prompt(name, *texts, age=4):
    commit = {"manifest": dumpd(ChatPromptTemplate(texts)), "tags": ["production"]}
    return {"name": name, "commits": [commit | {"created_at": days_ago(age).isoformat()}]}


def with_model(staged, policy):
    scripted = {"name": model.NAME, "base_url": staged.sandbox.url + model.BASE_PATH}
    staged.use_policy(policy | {"judge": {"model": scripted}})


def scored(staged, case, reply="Hello.", calls=()):
    project = staged.project
    run = Attempt({"answer": reply}, Trajectory(list(calls), reply=reply), None, None, None)
    return Scorer(project.policy, project.redactor, convene(project)).score(case, run)


@pytest.mark.slow
def test_a_reliable_judge_blocks_what_words_cannot_judge(stage, monkeypatch):
    story = Story(write=True, dataset={"name": "golden"}, evaluation={"repetitions": 2})
    story.queue("Sample", role="calibration", reviewers=2)
    for number in range(100):
        run = story.reviewed(queue="Sample", ann=number % 2, bob=number % 2)
        story.feedback(run, "correctness", number % 2 if number >= 2 else 1, source="auto_eval")
    story.scenario.prompts.append(prompt("app-judge", "{input} {output}"))
    staged = stage(story)
    with_model(staged, story.policy)
    read_versions(staged.ingest().project)
    datasets, hub = Datasets(staged.project.api.client), Prompts(staged.project.api)
    reference, split = {"answer": "It arrives on Friday."}, frozenset({"regression"})
    examples = {str(n): Example({"question": n}, reference, {}, split) for n in range(3)}
    mirror(datasets, datasets.ensure_own("golden", "test", ""), examples, APPROVED_TAG)
    (staged.folder / "app.py").write_text(APP)
    monkeypatch.setattr(model, "reply", lambda said, _: {"score": "No idea" not in str(said)})

    staged.goldgate("evaluate", "--target", "app:good", "--name", "main")
    [first] = hub.commits("app-judge")
    hub.move_tag(
        "app-judge",
        "production",
        hub.commit("app-judge", prompt("", "{output}")["commits"][0]["manifest"], ""),
    )
    with_model(staged, story.policy | {"data_dir": "a machine in CI"})
    change = ("--target", "app:vague", "--name", "change", "--baseline", "main")
    text = staged.goldgate("evaluate", *change, exit_code=1).output

    assert "Blocked: rubric.correctness dropped." in text, text
    rates = "reliable, fails 0% of good runs, passes 2% of bad runs"
    assert f"| app-judge:{first.hash[:8]} | {model.NAME} | {rates} |" in text
    old, new = (records.load(staged.project, name) for name in ("main", "change"))
    for difference in ({"verdict": "unreliable"}, {"verdict": "too_few_runs"}, {"commit": "other"}):
        judges = {key: record | difference for key, record in new.setup.judges.items()}
        other = replace(new, setup=replace(new.setup, judges=judges))
        settings = staged.project.policy.evaluation
        assert compare(old, other, old.by_example().keys(), settings).outcome == "inconclusive"


@pytest.mark.slow
@pytest.mark.parametrize("named", [{}, {"judge_version": "v1"}])
def test_a_drifting_or_reversed_judge_only_informs(stage, monkeypatch, named):
    keys = ("steady", "drifting", "reversed")
    rubric = {key: {"scale": "binary", "assertion": True} for key in keys}
    drift = {"baseline_days": 7, "baseline_runs": 30}
    story = Story(rubric, days=16, calibration={"drift": drift})
    story.queue("Sample", role="calibration", reviewers=2)
    for age in range(15, 0, -1):
        for number in range(12):
            run, truth = story.run(age=age), number % 2
            for key, score in zip(keys, (truth, truth or int(age < 3), 1 - truth), strict=True):
                story.feedback(run, key, score, source="auto_eval", metadata=named)
                for name in ("ann", "bob"):
                    story.feedback(run, key, truth, by=name)
            story.item(run, ["ann", "bob"], "Sample")
    story.scenario.prompts.append(prompt("app-judge", "{input} {output}", age=20))
    staged = stage(story)
    with_model(staged, story.policy)
    project = staged.ingest().project
    read_versions(project)
    monkeypatch.setattr(
        model, "reply", lambda said, _: {k: k == "steady" or "Bad" not in str(said) for k in keys}
    )

    def verdicts(pinned=None):
        return {key: each["verdict"] for key, each in convene(project, pinned).records.items()}

    def experiment(reply):
        scores = scored(staged, Case("id", {"q": "?"}, {"answer": reply}, None, False), reply)
        results = [Result(str(n), "id", False, scores) for n in range(9)]
        setup = Setup("dataset", "v1", "regression", 1, 9, "app", judges=convene(project).records)
        return Experiment(reply, reply, datetime.now(UTC), setup, results)

    standing = {"assertion.steady": "reliable"} | {f"rubric.{key}": key for key in keys[1:]}
    assert verdicts() == standing
    old, new = experiment("Good."), experiment("Bad.")
    comparison = compare(old, new, {"id"}, project.policy.evaluation)
    assert comparison.outcome == "passed"
    dropped = {s.key: s.only_informs for s in comparison.soft_scores if s.candidate < s.baseline}
    assert dropped == {"rubric.drifting": "drifting", "rubric.reversed": "reversed"}

    # A new commit inherits nothing, and the one that a baseline pins stays as it last stood.
    hub, [edited] = Prompts(project.api), prompt("", "{output}")["commits"]
    hub.move_tag("app-judge", "production", hub.commit("app-judge", edited["manifest"], ""))
    read_versions(project)
    assert set(verdicts().values()) == {"unmeasured"}
    before = {key: each | {"verdict": "reliable"} for key, each in old.setup.judges.items()}
    assert verdicts(old.setup.judges if named else before) == standing


def test_assertions_are_graded_one_by_one_and_are_unjudged_without_a_model(stage, monkeypatch):
    rubric = {"polite": {"scale": "binary", "assertion": True, "description": "It is polite."}}
    story = Story(rubric)
    staged = stage(story)
    claims = [{"key": "fee", "comment": "Names the fee."}, {"key": "day", "comment": "Says when."}]
    case = Case("id", {}, {"assertions": claims}, None, False)

    unjudged = {key for key, score in scored(staged, case).items() if score.is_unjudged}
    assert unjudged == {"assertion.fee", "assertion.day", "assertion.polite"}

    def reply(messages, _):
        return {"score": json.loads(messages[-1]["content"])["requirement"] != "Names the fee."}

    monkeypatch.setattr(model, "reply", reply)
    with_model(staged, story.policy)
    assert {key: score.value for key, score in scored(staged, case).items()} == {
        "completed": 1,
        "replay": 1,
        "assertion.polite": 1,
        "assertion.fee": 0,
        "assertion.day": 1,
    }
    both = scored(staged, Case("id", {}, {"answer": "Hello.", "assertions": claims}, None, False))
    assert [both[key].value for key in ("answer", "assertion.fee", "assertion.day")] == [1, 0, 1]


def test_a_path_that_differs_goes_to_the_production_trajectory_judge(stage, monkeypatch):
    story = Story({"sensible": {"scale": "binary", "judge": {"prompt": "paths"}}})
    story.scenario.prompts.append(prompt("paths", "Our own words. {trajectory}"))
    staged = stage(story)
    with_model(staged, story.policy)
    look, wander, guess = (
        ToolCall(name, {}, "", "success") for name in ("look", "wander", "guess")
    )
    reference = Reference.of(Trajectory([look]), staged.project.policy.trajectories)
    case = Case("id", {}, {"answer": "Hello."}, replace(reference, match="judge"), False)

    def reply(messages, _):
        return {"sensible": "Our own words" in str(messages) and "wander" in str(messages)}

    monkeypatch.setattr(model, "reply", reply)
    assert scored(staged, case, calls=[wander])["path"].value == 1
    refused = scored(staged, case, calls=[guess])
    assert (refused["rubric.sensible"].value, refused["path"].is_unjudged) == (0, True)
