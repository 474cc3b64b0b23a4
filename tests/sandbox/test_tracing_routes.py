"""The SDK's own tracing and evaluation, read back through the v2 queries."""

import os
import subprocess
import sys
from typing import TypedDict

import httpx2
import langsmith
import pytest

from support.small_workspace import PROJECT, uid

FIELDS = ["NAME", "RUN_TYPE", "STATUS", "INPUTS", "OUTPUTS", "THREAD_ID", "ID", "PARENT_RUN_IDS"]


@pytest.fixture
def tracer(sandbox):
    client = langsmith.Client(api_url=sandbox.url, api_key="any")
    yield client
    client.close()


def traced_runs(sandbox, client, work):
    with langsmith.tracing_context(enabled=True, client=client, project_name="traced"):
        work()
    client.flush()
    project = str(client.read_project(project_name="traced").id)
    runs = sandbox.runs(project_ids=[project], selects=[*FIELDS, "TOTAL_TOKENS"])
    return {each.name: each for each in runs}


@langsmith.traceable(run_type="tool")
def look_up(order):
    raise KeyError(order)


@langsmith.traceable(metadata={"thread_id": "t"})
def agent(question):
    with pytest.raises(KeyError):
        look_up(7)
    return "sorry"


@pytest.mark.parametrize("is_batched", [True, False])
def test_traceable(sandbox, tracer, is_batched):
    runs = traced_runs(sandbox, tracer if is_batched else sandbox.client, lambda: agent("where?"))
    root, tool = runs["agent"], runs["look_up"]
    assert (root.inputs, root.outputs) == ({"question": "where?"}, {"output": "sorry"})
    assert (root.status, root.thread_id) == ("SUCCESS", "t")
    assert (tool.run_type, tool.status, tool.parent_run_ids) == ("TOOL", "ERROR", [root.id])


def test_an_end_that_arrives_before_its_start(sandbox):
    shared = {"id": uid(1), "trace_id": uid(1), "session_id": PROJECT}
    shared["dotted_order"] = f"20260101T000000000000Z{uid(1)}"
    end = {"end_time": "2026-01-01T00:00:02Z", "outputs": {"answer": "hi"}}
    sandbox.client.batch_ingest_runs(update=[shared | end])
    sandbox.client.batch_ingest_runs(
        create=[shared | {"name": "n", "run_type": "chain", "inputs": {}, "outputs": {}}]
    )
    fields = ["NAME", "LATENCY_SECONDS", "OUTPUTS"]
    run = sandbox.api.runs.retrieve(uid(1), project_id=PROJECT, selects=fields)
    assert (run.name, run.latency_seconds, run.outputs) == ("n", 2, {"answer": "hi"})


def test_wrap_openai(sandbox, tracer):
    openai = pytest.importorskip("openai")
    from langsmith.wrappers import wrap_openai

    completion = {
        "choices": [{"index": 0, "message": {"role": "assistant", "content": "hi"}}],
        "usage": {"prompt_tokens": 3, "completion_tokens": 1, "total_tokens": 4},
    }
    canned = httpx2.Client(
        transport=httpx2.MockTransport(lambda _: httpx2.Response(200, json=completion))
    )
    model = wrap_openai(openai.OpenAI(api_key="any", base_url=sandbox.url, http_client=canned))
    runs = traced_runs(
        sandbox, tracer, lambda: model.chat.completions.create(model="m", messages=[])
    )
    assert [(each.run_type, each.total_tokens) for each in runs.values()] == [("LLM", 4)]


def test_langgraph(sandbox, tracer):
    graphs = pytest.importorskip("langgraph.graph")

    class Count(TypedDict):
        n: int

    graph = graphs.StateGraph(Count).add_node("double", lambda state: {"n": 2 * state["n"]})
    app = graph.set_entry_point("double").compile()
    runs = traced_runs(sandbox, tracer, lambda: app.invoke({"n": 2}))
    assert runs["LangGraph"].outputs == {"n": 4}
    assert runs["double"].parent_run_ids == [runs["LangGraph"].id]


def test_evaluate_and_compare(sandbox, tracer):
    dataset = tracer.create_dataset("sums")
    examples = [{"inputs": {"n": n}, "reference_outputs": {"n": 2 * n}} for n in range(3)]
    tracer.create_examples(dataset_id=dataset.id, examples=examples)

    def exact(outputs, reference_outputs):
        return outputs == reference_outputs

    def larger(outputs):
        return [int(each["n"] >= max(o["n"] for o in outputs)) for each in outputs]

    targets = (lambda inputs: {"n": 2 * inputs["n"]}, lambda inputs: {"n": inputs["n"] ** 2})
    names = [tracer.evaluate(t, data="sums", evaluators=[exact]).experiment_name for t in targets]
    tracer.flush()
    projects = [tracer.read_project(project_name=name, include_stats=True) for name in names]
    assert [each.feedback_stats["exact"]["avg"] for each in projects] == [1, pytest.approx(2 / 3)]

    ids = [str(each.id) for each in projects]
    results = sandbox.api.datasets.experiment_runs.query(
        str(dataset.id), experiment_ids=ids, selects=["OUTPUTS"]
    )
    outputs = {each.inputs["n"]: [run.outputs["n"] for run in each.runs] for each in results}
    assert outputs == {0: [0, 0], 1: [2, 1], 2: [4, 4]}
    assert len(list(sandbox.api.runs.query(reference_dataset_id=str(dataset.id)))) == 6

    tracer.evaluate(tuple(names), evaluators=[larger])
    tracer.flush()
    preferences = list(tracer.list_feedback(feedback_key=["larger"]))
    assert sorted(each.score for each in preferences) == [0, 1, 1, 1, 1, 1]
    assert len({each.comparative_experiment_id for each in preferences}) == 1


def test_the_pytest_plugin(sandbox, tmp_path):
    (tmp_path / "test_app.py").write_text(
        "import pytest\nfrom langsmith import testing\n"
        "@pytest.mark.langsmith\n"
        "def test_it():\n    testing.log_inputs({'n': 1})\n    testing.log_outputs({'n': 2})\n"
    )
    connection = {
        "ENDPOINT": sandbox.url,
        "API_KEY": "any",
        "TRACING": "true",
        "TEST_SUITE": "suite",
    }
    environment = os.environ | {f"LANGSMITH_{name}": value for name, value in connection.items()}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "langsmith.pytest_plugin"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=120)
    assert [each.inputs for each in sandbox.client.list_examples(dataset_name="suite")] == [
        {"n": 1}
    ]
    assert [each.score for each in sandbox.client.list_feedback(feedback_key=["pass"])] == [1]
