"""Traces that real tracers sent: our own recordings, and others where they are at hand."""

import json
from pathlib import Path

import pytest

from goldgate.policy.trajectories import Trajectories
from goldgate.traces.turn import Turn
from support.paths import extract

OURS = Path(__file__).with_name("recorded")
OTHERS = Path(__file__).parents[3] / "shared" / "langsmith" / "traces"

BOTH, FAILED = "verify:success refund:success", "verify:error refund:success"
MCP = "lookup:success verify:error check_stock:error refund:success"
DONE, DONE_WITH_ID = "I have refunded it.", "I have refunded it: txn_123."

READINGS = {
    (OURS, FAILED, DONE): """anthropic_untraced_tools openai_chat_untraced_tools
        openai_responses_untraced_tools openai_responses_previous_id agents_handoff_tool_raises
        langgraph_js_tool_throws vercel_messages_tool_throws vercel_stream_tool_throws""",
    (OURS, MCP, DONE): "mcp1_results mcp2_results mcp2_wrapped mcp_adapters",
    (OURS, BOTH, DONE): "langgraph_subgraph langgraph_stream_updates",
    (OURS, f"transfer:success {BOTH}", DONE): "langgraph_parent_handoff",
    (OURS, "verify:success refund:unknown", ""): """langgraph_interrupt_1_paused
        langgraph_js_1_paused langgraph_middleware_1_paused""",
    (OURS, "refund:success", DONE): """langgraph_interrupt_2_resumed langgraph_js_2_resumed
        langgraph_middleware_2_approved""",
    (OURS, "", ""): "agents_guardrail_tripped",
    (OURS, "", "Five days."): "traceable_retriever",
    (OTHERS, BOTH, DONE_WITH_ID): """create_agent create_agent_responses create_agent_stream
        agents_chat agents_responses agents_guardrail command_tool vercel""",
    (OTHERS, FAILED, DONE_WITH_ID): """command_tool_failed_verify js_traceable_failed_verify
        vercel_failed_text vercel_failed_verify""",
    (OTHERS, "", DONE_WITH_ID): "chat_root responses_root",
    (OTHERS, "refund:unknown", ""): "approval_2_paused_before_refund",
    (OTHERS, "refund:error", "Not refunded."): "approval_3_resumed_rejected",
}


def recorded(name, folder=OURS):
    if not folder.exists():
        pytest.skip("../shared is not beside the project")
    return json.loads((folder / f"{name}.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("folder", "calls", "reply", "name"),
    [pytest.param(*right, n, id=n) for right, names in READINGS.items() for n in names.split()],
)
def test_the_calls_and_the_reply(folder, calls, reply, name):
    turn = Turn(recorded(name, folder))
    assert " ".join(f"{call.name}:{call.outcome}" for call in turn.calls) == calls
    assert all(call.args == {"order": "A"} for call in turn.calls)
    assert turn.reply == reply
    assert turn.unread_calls(["delete"]) == []


@pytest.mark.parametrize("thread", ["langgraph_interrupt", "langgraph_js"])
def test_a_resume_is_read_alike_with_and_without_the_turn_before(thread):
    paused, resumed = Turn(recorded(f"{thread}_1_paused")), recorded(f"{thread}_2_resumed")
    assert paused.calls[-1].is_interrupted
    alone, in_thread = Turn(resumed), Turn(resumed, [paused.as_earlier()])
    assert not in_thread.is_retry
    assert alone.calls == in_thread.calls
    assert alone.own_outputs == in_thread.own_outputs != resumed["outputs"]
    assert in_thread.history == [paused.as_earlier().exchange]


def test_retrieved_texts_and_named_steps():
    trace = recorded("traceable_retriever")
    turn = Turn(trace)
    texts = ["Refunds take five days.", "Refunds are free.", "Cards are refunded first."]
    assert turn.retrieved == texts
    *_, retriever = [child for child in trace["children"] if child["run_type"] == "RETRIEVER"]
    assert turn.steps[retriever["name"]] == retriever["outputs"]
    assert Turn(recorded("js_traceable_positional")).retrieved == texts[:1]


@pytest.mark.parametrize("name", ["mcp1_results", "mcp2_results", "mcp2_wrapped", "mcp_adapters"])
@pytest.mark.parametrize(("total", "outcome"), [(30, "success"), (31, "error")])
def test_succeeds_when_looks_inside_an_mcp_result(name, total, outcome):
    policy = Trajectories(tools={"lookup": {"succeeds_when": {"total": total}}})
    assert extract(recorded(name), policy).calls[0].outcome == outcome


def test_untraced_tools_are_a_path_only_where_the_policy_speaks_of_tools():
    trace = recorded("openai_chat_untraced_tools")
    assert extract(trace, Trajectories()).calls == []
    assert len(extract(trace, Trajectories(tools={"refund": {}})).calls) == 2
