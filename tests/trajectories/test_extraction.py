import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldgate.policy.trajectories import Trajectories
from support.paths import extract

PLAIN = Trajectories()
ORDER = {"order": "A"}


def asks(*names, call_id="1"):
    calls = [{"id": call_id, "function": {"name": n, "arguments": '{"order": "A"}'}} for n in names]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def answers(content, call_id="1"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def child(name, outputs=None, **fields):
    return {"name": name, "run_type": "TOOL", "inputs": ORDER, "outputs": outputs} | fields


def serialised(kind, **fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", kind], "kwargs": fields}


def outline(calls):
    return [(call.name, call.outcome) for call in calls]


SHAPES = {
    "openai chat": [asks("verify"), answers("fine"), {"role": "assistant", "content": "Done."}],
    "openai responses": [
        {"type": "function_call", "call_id": "1", "name": "verify", "arguments": '{"order":"A"}'},
        {"type": "function_call_output", "call_id": "1", "output": "fine"},
        {"role": "assistant", "content": [{"type": "output_text", "text": "Done."}]},
    ],
    "anthropic": [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "1", "name": "verify", "input": ORDER}],
        },
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "1", "content": [{"text": "fine"}]},
            ],
        },
        {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
    ],
    "langchain over anthropic": [
        {
            "type": "ai",
            "content": [{"type": "tool_use", "id": "1", "name": "verify", "input": ORDER}],
            "tool_calls": [{"id": "1", "name": "verify", "args": ORDER}],
        },
        {"type": "tool", "tool_call_id": "1", "content": "fine"},
        {"type": "ai", "content": "Done."},
    ],
    "langchain serialised": [
        serialised("AIMessage", tool_calls=[{"id": "1", "name": "verify", "args": ORDER}]),
        serialised("ToolMessage", tool_call_id="1", content="fine"),
        serialised("AIMessageChunk", content="Done."),
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_message_gives_the_same_trajectory(shape):
    trajectory = extract({"outputs": {"messages": SHAPES[shape]}}, PLAIN)
    [call] = trajectory.calls
    assert (call.name, call.args, call.result, call.outcome) == ("verify", ORDER, "fine", "success")
    assert trajectory.reply == "Done."


def test_reused_call_ids_get_their_own_results():
    messages = [
        asks("a"),
        asks("b"),
        answers("Error: no"),
        asks("c", "d"),
        answers("1"),
        answers("2"),
    ]
    calls = extract({"outputs": {"messages": messages}}, PLAIN).calls
    assert [(c.result, c.is_parallel) for c in calls] == [
        (None, False),
        ("Error: no", False),
        ("1", False),
        ("2", True),
    ]


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"outputs": {"verified": True, "error": None}}, "success"),
        ({"outputs": {"output": "Errors found: none"}}, "success"),
        ({"outputs": {"output": "Error: no such order"}}, "error"),
        ({"outputs": {"output": '{"error": "no such order"}'}}, "error"),
        ({"outputs": {"ok": False}}, "error"),
        ({"outputs": {"output": answers("no") | {"status": "error"}}}, "error"),
        ({"error": "KeyError('A')\n\nTraceback", "status": "ERROR"}, "error"),
        ({"status": "PENDING"}, "unknown"),
    ],
)
def test_the_outcome_of_a_tool_run(fields, outcome):
    [call] = extract({"children": [child("verify", **fields)]}, PLAIN).calls
    assert call.outcome == outcome


def test_the_policy_renames_tools_and_says_what_success_is():
    policy = Trajectories(tools={"verify": {"renamed_from": "check", "succeeds_when": {"v": True}}})
    children = [child("check", {"v": False}), child("verify", {"v": True})]
    calls = extract({"children": children}, policy).calls
    assert outline(calls) == [("verify", "error"), ("verify", "success")]


def test_arguments_that_langchain_recorded_as_text_are_read():
    run = {"children": [child("verify", inputs={"input": "{'order': 'A'}"})]}
    assert extract(run, PLAIN).calls[0].args == ORDER


def test_overlapping_tool_runs_are_parallel():
    children = [
        child(name, start_time=f"2026-11-01T00:00:{start}Z", end_time=f"2026-11-01T00:00:{end}Z")
        for name, start, end in [("a", "01", "02.5"), ("b", "02", "03"), ("c", "03", "04")]
    ]
    calls = extract({"children": children}, PLAIN).calls
    assert [call.is_parallel for call in calls] == [False, True, False]


def test_a_call_in_only_the_messages_or_only_the_tool_runs_is_kept():
    run = {
        "outputs": {"messages": [asks("verify"), answers("ok"), asks("refund"), answers("ok")]},
        "children": [child("login"), child("verify", error="Timeout")],
    }
    assert outline(extract(run, PLAIN).calls) == [
        ("login", "success"),
        ("verify", "error"),
        ("refund", "success"),
    ]


@pytest.mark.parametrize(
    "inputs", [{"question": "Refund it"}, {"messages": [["user", "Refund it"]]}]
)
def test_an_output_that_repeats_the_thread_is_cut_at_this_turn(inputs):
    thread = [
        *SHAPES["openai chat"],
        {"role": "user", "content": "Refund it"},
        asks("refund"),
        answers("ok"),
        {"role": "assistant", "content": "Refunded."},
    ]
    trajectory = extract({"inputs": inputs, "outputs": {"messages": thread}}, PLAIN)
    assert outline(trajectory.earlier) == [("verify", "success")]
    assert outline(trajectory.calls) == [("refund", "success")]
    assert trajectory.reply == "Refunded."


@pytest.mark.parametrize("outputs", [{"answer": "Hi", "id": "x"}, {"said": {"to_user": "Hi"}}])
def test_the_reply_of_an_output_without_messages(outputs):
    assert extract({"outputs": outputs}, PLAIN).reply == "Hi"


VOCABULARY = """messages role type content tool_calls function name arguments id lc kwargs output
input assistant user tool tool_use tool_result function_call tool_call_id {"""
WORDS = st.sampled_from(VOCABULARY.split())
payloads = st.recursive(
    st.none() | st.integers(0, 1) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(payloads, payloads)
def test_no_payload_loses_a_tool_run(one, other):
    run = {"inputs": one, "outputs": other, "children": [child("verify", one, inputs=other)]}
    assert "verify" in [call.name for call in extract(run, PLAIN).calls]


@pytest.mark.parametrize(("returned", "outcome"), [(True, "success"), (False, "error")])
def test_succeeds_when_reads_a_bare_result_as_output(returned, outcome):
    policy = Trajectories(tools={"verify": {"succeeds_when": {"output": True}}})
    calls = extract({"children": [child("verify", {"output": returned})]}, policy).calls
    assert outline(calls) == [("verify", outcome)]


def test_a_call_overlaps_a_tool_whose_inner_call_has_ended():
    def timed(name, start, end, **fields):
        times = {"start_time": f"2026-12-01T00:00:0{start}", "end_time": f"2026-12-01T00:00:0{end}"}
        return child(name, id=name, **times, **fields)

    runs = [timed("verify", 0, 9), timed("query", 1, 2, parent_run_ids=["verify"])]
    assert extract({"children": [*runs, timed("refund", 5, 6)]}, PLAIN).calls[2].is_parallel
