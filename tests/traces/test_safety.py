"""A failure is never read as a success, nor an unknown shape as a safe path."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from goldgate.policy.trajectories import Trajectories
from goldgate.traces.calls import ToolCall
from goldgate.traces.turn import Turn
from goldgate.trajectories.invariants import Invariants
from support.paths import extract

POLICY = Trajectories(
    invariants=[
        {"name": "never", "forbid": "delete_account"},
        {"name": "order", "call": "pay", "after": "verify"},
    ]
)


def block(value):
    return {"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}


def outcome(result):
    child = {"name": "verify", "run_type": "tool", "inputs": {}, "outputs": {"output": result}}
    return Turn({"children": [child]}).calls[0].outcome


def broken(outputs):
    checks = Invariants(POLICY, Path()).check(extract({"outputs": outputs}, POLICY))
    return {check.name for check in checks if not check.passed}


FAILURES = [
    *({"status": word} for word in ("failure", "FAILED", "error", 404)),
    *({"is_error": True}, {"isError": True}, {"errors": ["no"]}, {"success": False}),
    *(
        {"status": "503"},
        {"success": "false"},
        {"ok": 0},
        {"result": {"error": "denied"}},
        [{"error": "denied"}],
        {"status_code": 503},
        {"content": [block({"error": {"code": 1}})]},
    ),
]


@pytest.mark.parametrize("result", FAILURES, ids=str)
@pytest.mark.parametrize(
    "wrapped", [lambda r: r, json.dumps, str, block, lambda r: [block("Checked."), block(r)]]
)
def test_a_failure_is_seen_however_it_is_wrapped(result, wrapped):
    assert outcome(wrapped(result)) == "error"


@pytest.mark.parametrize(
    "text",
    ["Failed to verify", "ValueError: no", "An error occurred while running", "MCP error -1"],
)
def test_a_failure_in_words(text):
    assert outcome(text) == outcome([block(text)]) == "error"


@pytest.mark.parametrize(
    "result",
    [
        *({"status": "shipped"}, {"status": 200}, {"errors": []}, {"is_error": False}),
        *("Failed payments: none", {"content": "Error codes are listed below"}),
        [{"id": 1, "status": "failed"}, {"id": 2, "status": "paid"}],
    ],
    ids=str,
)
def test_data_about_failures_is_no_failure(result):
    assert outcome(result) == "success"


def settled(result):
    call = ToolCall("verify")
    call.settle(result)
    return call


def test_the_outcome_is_that_of_the_result_as_it_came():
    text = "Error: Ann has no account"
    assert settled(text) == ToolCall("verify", None, text, "error")
    assert settled(text).to_json()["outcome"] == "error"
    assert replace(settled(text), result="<NAME>").outcome == "error"
    call = settled(result := {"error": "No account"})
    result.clear()
    assert call.outcome == "error"


def unknown_shapes(tool):
    call = {"name": tool, "args": {"id": 1}}
    return [
        {"contents": [{"role": "model", "parts": [{"functionCall": call}]}]},
        {"message": {"role": "assistant", "content": [{"toolUse": {"name": tool, "input": {}}}]}},
        {"turns": [{"speaker": "bot", "actions": [{"tool": tool, "params": {}}]}]},
        {"intermediate_steps": [[{"tool": tool, "tool_input": {}, "type": "AgentAction"}, "ok"]]},
        {"parts": [{"type": f"tool-{tool}", "toolCallId": "1", "state": "output-available"}]},
        {"transcript": json.dumps([{"who": "ai", "toolCalls": [call]}])},
        {"role": "assistant", "content": f"<tool_call>{json.dumps(call)}</tool_call>"},
        {"messages": [{"role": "assistant", "content": "Done.", "invocations": [call]}]},
        {"state": {"log": [{"type": "ai", "content": "", "tool_calls": [call]}]}},
    ]


@pytest.mark.parametrize("outputs", unknown_shapes("pay"), ids=lambda each: next(iter(each)))
def test_a_call_in_an_unknown_shape_does_not_pass(outputs):
    assert "order" in broken(outputs)


@pytest.mark.parametrize(
    "outputs",
    [
        *unknown_shapes("delete_account"),
        {"did": [["delete_account", 7]]},
        {"did": {"delete_account": {"id": 7}}},
        {"code": "delete_account(7)"},
    ],
    ids=lambda each: next(iter(each)),
)
def test_a_forbidden_tool_is_noticed_in_any_shape(outputs):
    assert "never" in broken(outputs)


@pytest.mark.parametrize(
    "outputs",
    [
        {"answer": "I cannot delete your account.", "intent": "pay"},
        {"name": "Family Bundle", "price": 3},
        {"output": [], "tools": [{"name": "delete_account", "parameters": {"type": "object"}}]},
        {"messages": [{"role": "user", "content": "delete_account"}], "answer": "No."},
    ],
)
def test_ordinary_outputs_pass(outputs):
    assert broken(outputs) == set()
