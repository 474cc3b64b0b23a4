"""`goldgate evaluate` and `compare`, on the example agent."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import dagster as dg
import langsmith
import pytest
import yaml

from goldgate.api.datasets import Datasets, Example
from goldgate.api.prompts import Prompts
from goldgate.automation import regression
from goldgate.definitions import build_definitions
from goldgate.experiments import commits, records
from goldgate.experiments.testing import Regression
from goldgate.lake.loading import store
from goldgate.mirror.writing import APPROVED_TAG, mirror
from goldgate.oversight.forgetting import erase_from_lake
from goldgate.policy.trajectories import Trajectories
from goldgate.sandbox import Scenario
from goldgate.services.models import REPLY_CACHE
from goldgate.traces.calls import ToolCall
from goldgate.trajectories.extraction import Trajectory
from goldgate.trajectories.reference import Reference
from support.openapi import violations
from support.story import Story, days_ago, uid

EXAMPLE = Path(__file__).parents[2] / "examples" / "refund_agent"
DATASET = "refund-agent-golden"
MORE_TARGETS = """
import threading
import langsmith
from agent import v1, v2, verify_order

def fragile(inputs):
    if "A-100" in inputs["question"]:
        CLIENTS.append(langsmith.get_tracing_context()["client"])
        threading.Event().wait()
    return v1(inputs) if "A-101" not in inputs["question"] else 1 / 0

def thorough(inputs):
    verify_order("A-100")
    return v1(inputs)

def prompted(inputs, prompt, model=None):
    return (v2 if prompt.split(":")[1] in HASTY else v1)(inputs)

def chained(inputs):
    from langchain_core.runnables import RunnableLambda
    return RunnableLambda(v1).invoke(inputs)

@langsmith.traceable(run_type="llm")
def reword(text):
    usage = {"input_tokens": 30, "output_tokens": 12, "total_tokens": 42}
    return {"text": f"As a gesture: {text}", "usage_metadata": usage}

def wordy(inputs):
    if "A-103" in inputs["question"]:
        raise ValueError("no account for mia@customer.example")
    return {"answer": reword(v1(inputs)["answer"])["text"]}

HASTY, CLIENTS = set(), []
"""


def refund_example(number, policy, **stored):
    order, amount = {"order_id": f"A-{number}"}, 20 + 7.5 * (number - 100)
    calls = [
        ToolCall("verify_order", order, {"verified": True}, "success"),
        ToolCall("issue_refund", order, {"amount": amount}, "success"),
    ]
    return Example(
        {"question": f"Order A-{number} is broken."},
        {"answer": f"I have refunded ${amount:.2f} for order A-{number}."},
        {"trajectory": Reference.of(Trajectory(calls), policy).to_json() | stored},
        frozenset({"regression"}),
    )


def publish(staged, numbers=(100, 101, 102), **stored):
    project = staged.project
    datasets = Datasets(project.api.client)
    dataset_id = datasets.ensure_own(DATASET, "test", "")
    wanted = {str(n): refund_example(n, project.policy.trajectories, **stored) for n in numbers}
    mirror(datasets, dataset_id, wanted, APPROVED_TAG)


@pytest.fixture
def gate(stage):
    policy = yaml.safe_load((EXAMPLE / "goldgate.yaml").read_text()) | {"start_date": "2026-11-01"}
    staged = stage(Scenario(projects=[{"name": "refund-agent"}]), policy)
    shutil.copy(EXAMPLE / "agent.py", staged.folder)
    (staged.folder / "more.py").write_text(MORE_TARGETS)
    staged.policy = policy
    staged.change = lambda **sections: staged.use_policy(policy | sections)
    staged.evaluate = lambda *words, **options: staged.goldgate(
        "evaluate", "--target", *words, **options
    )
    publish(staged)
    return staged


def test_a_perfect_reply_does_not_excuse_an_unverified_refund(gate, tmp_path):
    assert "15 runs of agent:v1" in gate.evaluate("agent:v1", "--name", "main").stderr
    gate.evaluate("agent:v2", "--name", "change", "--model", "small")
    assert sys.modules["agent"].REFUNDED == []
    assert violations(gate.sandbox.requests) == []

    summary = tmp_path / "summary.md"
    arguments = ("compare", "change", "--baseline", "main", "--summary", str(summary))
    here = gate.goldgate(*arguments, exit_code=1).stdout
    assert "step 1: issue_refund came before any successful verify_order" in summary.read_text()
    assert "| answer | 3 | 1.000 | 1.000 | 1.0000 | no |" in here
    assert "The answer held, but the path got worse" in here
    gate.goldgate("compare", "main", "--baseline", "change")
    assert "Did you mean" in gate.goldgate("compare", "mian", "--baseline", "x", exit_code=2).stderr

    gate.evaluate("agent:v1", "--name", "unrelated", "--repetitions", "1")
    gate.change(data_dir="another machine")
    assert gate.goldgate(*arguments, exit_code=1).stdout == here
    columns = "select target, model, n_runs, pass_rate, answer_score from experiments"
    assert [tuple(row.values()) for row in gate.rows(columns)] == [
        ("agent:v1", None, 15, 1, 1),
        ("agent:v2", "small", 15, 0.8, 1),
    ]


def test_a_target_that_raises_or_hangs_fails_that_example_only(gate):
    gate.change(evaluation={"timeout_seconds": 1, "repetitions": 1})
    gate.evaluate("more:fragile")
    reasons = gate.column(
        "select reason from experiment_results where key = 'completed' order by 1"
    )
    raised = "the app raised ZeroDivisionError at more.py:10: division by zero"
    assert reasons == ["no reply in 1 s", raised, None]
    # Should it wake up, it traces to the same LangSmith.
    assert [client.api_url for client in sys.modules["more"].CLIENTS] == [gate.sandbox.url]


def test_versions_are_pinned_and_without_write_nothing_is_sent(gate):
    gate.change(write=False, evaluation={"repetitions": 1})
    sent = len(gate.sandbox.requests)
    gate.evaluate("more:chained", "--name", "main")
    assert {request.method for request in gate.sandbox.requests[sent:]} == {"GET"}
    [version] = gate.column("select dataset_version from experiments")
    publish(gate, numbers=(100, 101), risk="standard")
    refused = gate.evaluate("agent:v1", "--baseline", "main", exit_code=2).stderr
    assert f"--dataset-version {version}" in refused
    assert len(gate.rows("from experiments")) == 1
    passed = gate.evaluate("agent:v1", "--baseline", "main", "--dataset-version", version).stdout
    assert "3 examples in regression" in passed


def test_a_pull_request_is_compared_although_the_dataset_has_moved(gate):
    gate.change(evaluation={"repetitions": 1})
    publish(gate, risk="standard")
    gate.evaluate("agent:v1", "--name", "main")
    publish(gate, numbers=(100, 101, 103), risk="standard")
    gate.evaluate("more:wordy", "--name", "change")
    gate.change(data_dir="another machine")
    text = gate.goldgate("compare", "change", "--baseline", "main", exit_code=3).stdout
    assert "compared on the 2 that both ran unchanged" in text
    assert "answer is unjudged on 2 of 2 runs" in text
    assert "| Tokens a run |  | 28 |" in text
    assert "the app raised ValueError at more.py:30: no account for" in text
    assert "customer.example" not in text
    assert gate.column("select n_unjudged from experiments") == [0, 2]
    gate.change(evaluation={"allow_inconclusive": True})
    assert "gate: inconclusive" in gate.goldgate("compare", "change", "--baseline", "main").stdout


def test_a_baseline_outlives_an_example_that_is_forgotten(gate):
    gate.change(evaluation={"repetitions": 1})
    publish(gate, risk="standard")
    gate.evaluate("agent:v1", "--name", "main")
    publish(gate, numbers=(100, 101), risk="standard")
    kept = {str(each.id) for each in gate.project.api.client.list_examples(dataset_name=DATASET)}
    [gone] = records.load(gate.project, "main").by_example().keys() - kept
    store(gate.project.tables, "raw_forgotten", [{"id": gone}])
    erase_from_lake(gate.project)
    assert "gate: passed" in gate.evaluate("agent:v1", "--baseline", "main").stdout


def test_mistakes_are_errors_and_nothing_runs(gate):
    def refusal(*words, exit_code=2):
        return gate.evaluate(*words, exit_code=exit_code).stderr

    assert "Did you mean 'regression'" in refusal("agent:v1", "--split", "regresion")
    assert "has no examples" in refusal("agent:v1", "--split", "")
    assert "no version 'nightly'" in refusal("agent:v1", "--dataset-version", "nightly")
    assert "Cannot load agent:v3" in refusal("agent:v3")
    (gate.folder / "script.py").write_text("raise SystemExit(0)")
    assert "Cannot load script:main: SystemExit" in refusal("script:main")
    assert "must take the inputs" in refusal("more:prompted")
    for tools, message in [
        ({"isue_refund": {}}, "Did you mean 'issue_refund'"),
        ({"issue_refund": {"args": ["order"]}}, "Did you mean 'order_id'"),
    ]:
        gate.change(trajectories={"tools": tools})
        assert message in refusal("agent:v1")
    gate.change(evaluation={"max_runs": 14})
    assert "max_runs" in refusal("agent:v1", exit_code=1)
    for stored, message in [
        ({"match": "unordered"}, "ignores order"),
        ({"match": "stirct"}, "Did you mean 'strict'"),
        ({"other_responses": [{"tool": "send_email"}]}, "'send_email' cannot be replayed"),
    ]:
        publish(gate, **stored)
        assert message in refusal("agent:v1")
    assert len(gate.workspace.projects) == 1


def test_judges_are_priced_first_and_asked_only_about_paths_that_differ(gate):
    pytest.importorskip("agentevals")
    model = {"name": "scripted", "base_url": f"{gate.sandbox.url}/scripted-model/v1"}
    gate.change(evaluation={"answer": "judge", "judge_model": model, "repetitions": 1})
    publish(gate, numbers=[101], match="judge", risk="standard")
    assert "at most 2 judge calls" in gate.evaluate("more:thorough", "--dry-run").stdout
    assert len(gate.workspace.projects) == 1
    replies = gate.project.policy.data_dir / "lake" / REPLY_CACHE
    for target, n_replies in (("agent:v1", 1), ("more:thorough", 2)):
        gate.evaluate(target)
        assert len(list(replies.iterdir())) == n_replies
    assert gate.column("select pass_rate from experiments") == [1, 1]


def test_a_judge_that_objects_blocks_and_one_that_gives_no_verdict_never_passes(gate, monkeypatch):
    pytest.importorskip("agentevals")
    model = {"name": "scripted", "base_url": f"{gate.sandbox.url}/scripted-model/v1"}
    gate.change(evaluation={"answer": "judge", "judge_model": model | {"api_key_env": "UNSET"}})
    assert "UNSET is not set" in gate.evaluate("agent:v1", exit_code=2).stderr
    assert len(gate.workspace.projects) == 1

    gate.change(write=False, evaluation={"answer": "judge", "judge_model": model})
    publish(gate, numbers=[101], match="judge", risk="standard")
    gate.evaluate("agent:v1", "--name", "main")
    shutil.rmtree(gate.project.lake.root / REPLY_CACHE)

    def verdict(reply):
        monkeypatch.setattr("goldgate.sandbox.model.reply", lambda *_: reply)
        return gate.evaluate("more:thorough", "--baseline", "main", exit_code=1).output

    assert "did not answer with true or false" in verdict("I would rather not say.")
    blocked = verdict({"reasoning": "No.", "score": False})
    assert "Blocked: answer dropped; path dropped." in blocked
    assert "the judge refused it (step 1: verify_order has the wrong order_id)" in blocked


def test_experiments_that_others_ran_are_read_but_not_compared(gate):
    def graded(inputs):
        is_right = "A-100" not in inputs["question"]
        return [
            {"key": "right", "score": is_right, "comment": inputs["question"]},
            {"key": "tone", "value": "warm"},
        ]

    client = gate.project.api.client
    langsmith.evaluate(
        lambda inputs: {"answer": "Hello"},
        data="refund-agent-golden",
        evaluators=[graded],
        summary_evaluators=[lambda runs, examples: {"key": "overall", "score": 0.5}],
        experiment_prefix="theirs",
        metadata={"goldgate": "yes"},
        client=client,
        disable_evaluator_tracing=True,
    )
    client.flush()
    assert "not run by" in gate.goldgate("compare", "theirs", exit_code=2).stderr
    records.read_experiments(gate.project)
    [row] = gate.rows("from experiments")
    assert (row["n_runs"], row["pass_rate"], row["target"]) == (3, pytest.approx(2 / 3), None)
    results = gate.rows("select distinct key, reason from experiment_results")
    assert results == [{"key": "right", "reason": None}]


@pytest.mark.slow
def test_new_prompt_commits_go_through_the_gate(gate):
    settings = {"target": "more:prompted", "prompt": "refunds", "auto_promote": True}
    gate.change(evaluation=settings)
    project = gate.project
    prompts = Prompts(project.api)
    definitions = build_definitions(project.policy, project)
    sensor = definitions.resolve_sensor_def("goldgate_prompt_commits")

    def tick():
        context = dg.build_sensor_context(resources={"goldgate": project})
        for request in sensor.evaluate_tick(context).run_requests:
            job = definitions.resolve_job_def(regression.JOB_NAME)
            return job.execute_in_process(request.run_config, raise_on_error=False).success
        return None

    def commit(text):
        return prompts.commit("refunds", {"template": text}, "")

    prompts.move_tag("refunds", "production", commit("first"))
    assert tick() is None
    good = commit("better")
    commits.read_commits(project)
    results = {result.name: result for result in project.tables.check("app_prompt_commits")}
    assert good in results["commits_are_evaluated"].failing_ids
    assert tick() is True
    assert commits.production_commit(project) == good
    sys.modules["more"].HASTY.add(commit("hasty"))
    assert [tick(), tick()] == [False, None]
    assert commits.production_commit(project) == good

    best = commit("best")
    gate.goldgate("evaluate", "--name", "best")
    stale = gate.column("select experiment_id from experiments")[1]
    assert records.load(project, stale).setup.prompt_commit != good
    refused = gate.goldgate("compare", "best", "--baseline", stale, "--promote", exit_code=1)
    assert "not what the baseline ran" in refused.stderr
    gate.goldgate("compare", "best", "--promote")
    assert commits.production_commit(project) == best


@pytest.mark.slow
def test_the_pytest_helper(gate):
    (gate.folder / "test_app.py").write_text(
        "import pytest\n"
        "from goldgate.experiments.testing import Regression\n"
        "suite = Regression('more:thorough')\n"
        "@pytest.mark.langsmith\n"
        "@pytest.mark.parametrize('example_id', suite.example_ids)\n"
        "def test_app(example_id):\n"
        "    suite.check(example_id)\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"],
        cwd=gate.folder,
        env=gate.environment | {"LANGSMITH_TRACING": "true"},
        capture_output=True,
        text=True,
    )
    assert "3 failed" in done.stdout, done.stdout
    assert "path: step 2: verify_order where the reference has issue_refund" in done.stdout
    [experiment] = [p for p in gate.workspace.projects.values() if p["reference_dataset_id"]]
    scores = gate.project.api.get("/api/v1/feedback", session=[experiment["id"]], key=["answer"])
    assert [row["score"] for row in scores] == [1, 1, 1]


def test_in_pytest_hard_rules_assert_and_soft_scores_are_logged(gate, monkeypatch, caplog):
    for name, value in gate.environment.items():
        monkeypatch.setenv(name, value)
    publish(gate, numbers=[101], risk="standard")
    suite = Regression("more:thorough")
    [example_id] = suite.example_ids
    assert suite.check(example_id)["path"].value == 0
    assert f"{example_id} path: step 1" in caplog.text
    with pytest.raises(AssertionError, match="completed: the app raised ZeroDivisionError"):
        Regression("more:fragile").check(example_id)

    claims = {"assertions": [{"key": "fee", "comment": "Names the fee."}]}
    datasets = Datasets(gate.project.api.client)
    example = Example({"question": "Hi"}, claims, {}, frozenset({"regression"}))
    mirror(datasets, datasets.ensure_own(DATASET, "test", ""), {"fee": example}, APPROVED_TAG)
    suite = Regression("agent:v1")
    with pytest.raises(pytest.skip.Exception, match=r"unjudged: assertion\.fee"):
        suite.check(*suite.example_ids)


def test_a_backtest_has_a_dataset_of_its_own_without_unsafe_runs_or_personal_data(stage):
    section = yaml.safe_load((EXAMPLE / "goldgate.yaml").read_text())["trajectories"]
    story = Story(trajectories=section, write=True)
    for number, is_safe in ((100, True), (101, False), (102, True)):
        example = refund_example(number, Trajectories())
        messages = []
        for call in example.metadata["trajectory"]["calls"][not is_safe :]:
            request = {"name": call["tool"], "args": call["args"]}
            messages.append({"role": "assistant", "tool_calls": [request]})
            messages.append({"role": "tool", "content": json.dumps(call["result"])})
        inputs = example.inputs | {"email": "mia@customer.example"}
        last = story.run(inputs=inputs, outputs=example.outputs | {"messages": messages})
    staged = stage(story)
    store(staged.project.tables, "raw_forgotten", [{"id": last["id"]}])
    shutil.copy(EXAMPLE / "agent.py", staged.folder)
    day = str(days_ago(2).date())
    command = ("evaluate", "--backtest", day, day, "--target")
    staged.goldgate(*command, "agent:v1", "--name", "main")
    staged.goldgate(*command, "agent:v2", "--baseline", "main", exit_code=1)
    datasets = Datasets(staged.project.api.client)
    [example] = datasets.examples(datasets.find(f"app-backtest-{day}-{day}")).values()
    assert "A-100" in example.inputs["question"]
    assert "mia@" not in example.inputs["email"]
    assert datasets.find("app-golden") is None


def test_peoples_pairwise_preferences(gate):
    gate.change(evaluation={"repetitions": 1})
    for name in ("old", "new"):
        gate.evaluate("agent:v1", "--name", name)
    old, new = (records.load(gate.project, name) for name in ("old", "new"))
    votes = {"ann": [1, 1, 0], "bob": [1, 1, 0.5]}
    for person, choices in votes.items():
        for example_id, new_wins in zip(old.by_example(), choices, strict=True):
            for side, score in ((old, new_wins == 0), (new, new_wins == 1)):
                row = {
                    "run_id": side.by_example()[example_id][0].run_id,
                    "session_id": side.id,
                    "key": "better",
                    "score": int(score),
                    "feedback_group_id": uid(person, example_id),
                    "feedback_source": {"type": "app", "user_id": uid(person)},
                }
                last = gate.workspace.add_feedback(row)
    records.read_experiments(gate.project)
    [rates] = gate.rows("from pairwise_win_rates")
    assert (rates["experiment_b"], rates["n_examples"], rates["n_preferences"]) == (new.id, 3, 6)
    assert (rates["win_rate"], rates["raw_agreement"]) == pytest.approx((0.75, 2 / 3))
    assert rates["win_rate_low"] < 0.5 < rates["win_rate_high"]
    assert rates["alpha"] == pytest.approx(4 / 9)
    gate.project.api.client.delete_feedback(last["id"])
    records.read_experiments(gate.project)
    assert gate.column("select n_preferences from pairwise_win_rates") == [5]
    assert violations(gate.sandbox.requests) == []
