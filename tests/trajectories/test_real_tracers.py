"""Traces that the real tracers sent to the sandbox, read back as the daily job reads them."""

from contextlib import suppress

import httpx2
import langsmith
import pytest

from goldgate.traces.fetched import fetch_traces
from support.paths import extract
from support.story import PROJECT_ID, Story

ORDER = {"order": "A"}


@pytest.fixture
def traced(stage):
    project = stage(Story()).project

    def trajectory_of(work):
        client = project.api.client
        with langsmith.tracing_context(enabled=True, client=client, project_name="app"):
            work()
        client.flush()
        query = {"project_ids": [PROJECT_ID], "is_root": True}
        [root] = project.api.request("POST", "/api/v2/runs/query", body=query)["items"]
        [trace] = fetch_traces(project, {root["id"]: None})
        path = extract(trace, project.policy.trajectories)
        return [(c.name, c.args, c.data, c.outcome, c.is_parallel) for c in path.calls], path.reply

    return trajectory_of


def test_traceable(traced):
    @langsmith.traceable(run_type="tool")
    def verify(order):
        return True

    @langsmith.traceable(run_type="tool")
    def refund(order):
        raise ValueError("closed")

    @langsmith.traceable
    def agent(question):
        with suppress(ValueError):
            verify("A"), refund(order="A")
        return "Sorry."

    assert traced(lambda: agent("Refund A")) == (
        [
            ("verify", ORDER, True, "success", False),
            ("refund", ORDER, "ValueError('closed')", "error", False),
        ],
        "Sorry.",
    )


def test_wrap_openai(traced):
    openai = pytest.importorskip("openai")
    from langsmith.wrappers import wrap_openai

    function = {"name": "verify", "arguments": '{"order": "A"}'}
    replies = iter(
        [
            {"tool_calls": [{"id": "1", "type": "function", "function": function}]},
            {"content": "Done."},
        ]
    )

    def respond(_):
        message = {"role": "assistant"} | next(replies)
        return httpx2.Response(200, json={"choices": [{"index": 0, "message": message}]})

    canned = httpx2.Client(transport=httpx2.MockTransport(respond))
    model = wrap_openai(
        openai.OpenAI(api_key="any", base_url="http://127.0.0.1", http_client=canned)
    )

    @langsmith.traceable
    def agent(question):
        messages = [{"role": "user", "content": question}]
        while True:
            reply = model.chat.completions.create(model="m", messages=messages).choices[0].message
            messages.append(reply)
            if not reply.tool_calls:
                return {"messages": messages}
            messages.append({"role": "tool", "tool_call_id": "1", "content": '{"verified": true}'})

    assert traced(lambda: agent("Check A")) == (
        [("verify", ORDER, {"verified": True}, "success", False)],
        "Done.",
    )


@pytest.mark.parametrize("returns_messages", [True, False])
def test_langgraph(traced, returns_messages):
    pytest.importorskip("langgraph")
    from support.graphs import scripted_graph

    graph = scripted_graph([["verify"], ["refund"]], lambda _: None)
    app = graph if returns_messages else graph | (lambda state: state["messages"][-1].content)
    assert traced(lambda: app.invoke({"messages": [("user", "Refund A")]})) == (
        [
            ("verify", ORDER, {"verified": True}, "success", False),
            ("refund", ORDER, "Refunded.", "success", False),
        ],
        "Done.",
    )
