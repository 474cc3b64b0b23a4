"""The main job, from real tracers' traces to the gate, on the simulated rough workspace."""

import json
import re
import sys

import pytest
from langchain_core.load import dumpd
from langchain_core.prompts import ChatPromptTemplate

from goldgate.api.prompts import Prompts
from goldgate.experiments.testing import Regression
from goldgate.judge.candidate import propose
from goldgate.judge.sets import choose_sets
from goldgate.sandbox import model
from support import rough
from support.rough import help_centre, orders

pytestmark = pytest.mark.usefixtures("as_in_a_new_process")


@pytest.fixture(scope="module")
def workspace():
    return rough.simulate()


def published(stage, workspace, project):
    """Runs the job twice. Returns the stage, and the examples by the label of their run."""
    staged = stage(workspace.scenario, workspace.policies[project])
    rough.install_apps(staged.folder)
    staged.goldgate("run")
    staged.sandbox.requests.clear()
    staged.goldgate("run")
    sent = {(request.method, request.path) for request in staged.sandbox.requests}
    assert [each for each in sent if each[0] != "GET" and not each[1].endswith("/query")] == []
    labels = {run_id: label for label, run_id in workspace.runs.items()}
    client = staged.project.api.client
    dataset = client.read_dataset(dataset_name=f"{project}-golden")
    examples = client.list_examples(dataset_id=dataset.id)
    return staged, {labels[example.metadata["source_run_id"]]: example for example in examples}


def assert_every_score_is_one(staged, n_examples):
    totals = staged.goldgate("evaluate", "--name", "main").stdout
    assert staged.rows("select n_runs, pass_rate from experiments") == [
        {"n_runs": n_examples, "pass_rate": 1}
    ], totals
    assert staged.column("select distinct score from experiment_results") == [1]


def test_the_help_centre(stage, workspace, monkeypatch):
    staged, examples = published(stage, workspace, "help-centre")

    assert examples.keys() == {
        *(f"about {topic}" for topic in help_centre.PAGES),
        *("refunds: follow-up", "returns: follow-up", "our own field names", "json in a string"),
    }
    assert "too many digits" in staged.goldgate("explain", workspace.runs["huge integer"]).stdout
    for topic in ("refunds", "returns"):
        [opening] = examples[f"{topic}: follow-up"].inputs["history"]
        assert opening["inputs"] == {"question": f"Do you do {topic}?"}
    assert "customer.example" not in str(examples)
    assert_every_score_is_one(staged, len(examples))
    assert_a_judge_sees_what_was_retrieved(staged, workspace.policies["help-centre"], monkeypatch)


def assert_a_judge_sees_what_was_retrieved(staged, policy, monkeypatch):
    """In its examples, and again in the gate, where the app retrieves afresh."""
    template = ChatPromptTemplate(["{context}\n{draft}"])
    prompts = Prompts(staged.project.api)
    prompts.move_tag("grounded", "production", prompts.commit("grounded", dumpd(template), ""))
    scripted = {"name": model.NAME, "base_url": staged.sandbox.url + model.BASE_PATH}
    variables = {"context": "retrieved", "draft": "steps.StrOutputParser.output"}
    judge = {"prompt": "grounded", "keys": ["correctness"], "variables": variables}
    staged.use_policy(policy | {"write": False, "judge": judge | {"model": scripted}})

    choose_sets(staged.project)
    candidate = propose(staged.project, "grounded", print)
    shown = candidate.manifest["kwargs"]["messages"][0]["kwargs"]["content"].splitlines()[1:]
    runs = [json.loads(line)["run"] for line in shown]
    assert runs
    assert all(run["draft"] == run["context"][0] in help_centre.PAGES.values() for run in runs)

    def reply(messages, _):
        context, draft = messages[-1]["content"].split("\n")
        return {"correctness": draft in json.loads(context)}

    monkeypatch.setattr(model, "reply", reply)
    totals = staged.goldgate("evaluate", "--name", "judged").stdout
    assert re.search(r"rubric.correctness +8/8\n", totals), totals
    assert re.search(r"graded by grounded:\w{8}: unmeasured", totals)


def test_the_order_desk(stage, workspace, monkeypatch):
    staged, examples = published(stage, workspace, "orders")

    repeats = {label for label in examples if label.startswith("repeat")}
    assert len(repeats) == 1
    assert examples.keys() - repeats == {
        *(
            f"{t}: {n}"
            for t, turns in orders.REVIEWED_RUNS.items()
            for n in range(1, len(turns) + 1)
        ),
        *(f"{thread}: {len(turns)}" for thread, turns in orders.REVIEWED_THREADS.items()),
    }
    thanks = examples["cancel 101: 3"]
    assert json.dumps([thanks.inputs, thanks.outputs]).count("Yes, cancel it") == 1
    [refused] = examples["closed card: 2"].metadata["trajectory"]["calls"]
    assert (refused["tool"], refused["outcome"]) == ("refund", "error")

    assert_every_score_is_one(staged, len(examples))
    broken = ("--target", "order_agent:unguarded.invoke", "--baseline", "main")
    summary = staged.goldgate("evaluate", *broken, exit_code=1).stdout
    assert "Regression gate: blocked" in summary
    assert "refund ran, where the example waits for approval" in summary

    for name, value in staged.environment.items():
        monkeypatch.setenv(name, value)
    scores = Regression("order_agent:hosted.ainvoke").check(str(examples["two pauses: 3"].id))
    assert {score.value for score in scores.values()} == {1}
    app = sys.modules["order_agent"]
    assert (app.REACHED, list(app.graph.checkpointer.list(None))) == ([], [])
