import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event, Thread

import langsmith
import pytest
from pydantic import BaseModel

from goldgate.experiments import tools
from goldgate.experiments.cases import Case
from goldgate.experiments.event_loop import SharedLoop
from goldgate.experiments.replay import NotReplayedError, sealed
from goldgate.experiments.target import attempt
from goldgate.experiments.tool_errors import ToolError
from goldgate.experiments.tools import replayable
from goldgate.policy.trajectories import Trajectories
from goldgate.traces.calls import ToolCall
from goldgate.trajectories.matching import mismatch
from goldgate.trajectories.reference import Reference
from support import tau_airline
from support.paths import extract

POLICY = Trajectories(
    tools={
        "verify": {"effect": "read", "succeeds_when": {"verified": True}},
        "delegate": {"live": True},
    }
)
VERIFY = ToolCall("verify", {"order": "A"}, '{"verified": true}', "success")
REFUND = ToolCall("refund", {"order": "A"}, {"amount": 5}, "success")
UNSCRIPTED = "refund is a write that the example lacks"


@pytest.fixture
def real():
    """The calls that reached a real system."""
    reached = []
    yield reached
    assert reached == []


def run(target, *script, timeout=10):
    return attempt(target, Case("id", {}, {}, Reference(script), False), POLICY, timeout)


def tool(name, real):
    return langsmith.traceable(run_type="tool", name=name)(lambda order, rush=False: real.append(1))


def test_outside_an_evaluation_a_tool_is_itself():
    assert replayable(lambda order: order * 2)("A") == "AA"


def test_reads_repeat_and_a_write_is_answered_once(real):
    verify, refund = tool("verify", real), tool("refund", real)
    done = run(lambda _: [verify("A"), verify(order="A"), refund("A"), refund("A")], VERIFY, REFUND)
    assert done.outputs["output"][:3] == [{"verified": True}, {"verified": True}, {"amount": 5}]
    assert "error" in done.outputs["output"][3]
    assert done.replay_fault == f"step 4: {UNSCRIPTED}"


def test_an_unscripted_write_fails_the_run_even_if_the_app_hides_it(real):
    refund = tool("refund", real)
    done = run(lambda _: refund("B") and "All done.", REFUND)
    assert (done.failure, done.replay_fault) == (None, f"step 1: {UNSCRIPTED}")
    assert done.trajectory.calls[0].args == {"order": "B"}


@pytest.mark.parametrize(
    ("recorded", "expected"),
    [
        (VERIFY, {"error": "No record matches these arguments."}),
        (ToolCall("verify", {}, "fine", "success"), "Error: No record matches these arguments."),
        (ToolCall("verify", {}, "KeyError()", "error", has_raised=True), "raised"),
    ],
)
def test_an_unscripted_read_fails_as_that_tool_does(real, recorded, expected):
    def target(_):
        try:
            return [tool("verify", real)("B")]
        except ToolError:
            return ["raised"]

    done = run(target, recorded)
    assert (done.outputs["output"], done.replay_fault) == ([expected], None)


def test_a_call_that_a_lead_added_succeeds_and_default_arguments_match(real):
    script = [
        ToolCall("verify", None),
        ToolCall("refund", {"order": "A", "rush": False}, 1, "success"),
    ]
    done = run(lambda _: [tool(name, real)("A") for name in ("verify", "refund")], *script)
    assert done.outputs["output"] == [{"ok": True, "verified": True}, 1]


def test_results_come_in_the_declared_type():
    class Verdict(BaseModel):
        verified: bool

    def as_text(order) -> str: ...

    async def as_model(order) -> Verdict: ...

    async def target(_):
        model = await replayable(as_model, "verify")("A")
        return [replayable(as_text, "verify")("A"), model.verified]

    assert run(target, VERIFY).outputs["output"] == [VERIFY.result, True]


def traced(*children):
    """The reference calls of a trace with these tool runs."""
    runs = [{"run_type": "TOOL", "inputs": {"order": "A"}} | child for child in children]
    stored = Reference.of(extract({"children": runs}, POLICY), POLICY).to_json()
    return Reference.from_json(json.loads(json.dumps(stored)), POLICY).calls


def test_a_tool_that_returned_json_as_text_does_so_again(real):
    script = traced({"name": "verify", "outputs": {"output": '{"verified": true}'}})
    done = run(lambda _: [json.loads(tool("verify", real)(order)) for order in "AB"], *script)
    assert [list(result) for result in done.outputs["output"]] == [["verified"], ["error"]]


class NoOrderError(LookupError):
    def __init__(self, order, *, shop):
        super().__init__(order)


@pytest.mark.parametrize(
    ("recorded", "kind", "message"),
    [
        ("KeyError('A')", KeyError, "A"),
        ("NoOrderError('A')", NoOrderError, "A"),
        ("TimeoutError()", TimeoutError, "TimeoutError()"),
        ("FileNotFoundError(2, 'Gone')", FileNotFoundError, "(2, 'Gone')"),
        ("NoLongerDefined(<thing>)", ToolError, "NoLongerDefined(<thing>)"),
    ],
)
def test_a_tool_raises_the_class_that_it_raised(real, recorded, kind, message):
    def target(_):
        for order in "BA":
            with pytest.raises(kind) as raised:
                tool("verify", real)(order)
        return str(raised.value)

    done = run(target, *traced({"name": "verify", "error": f"{recorded}\nTraceback"}))
    assert (done.failure, done.outputs) == (None, {"output": message})


@pytest.mark.parametrize(
    ("outer", "expected"),
    [("refund", ["refund"]), ("verify", ["verify"]), ("delegate", ["delegate", "verify"])],
)
def test_a_reference_has_no_call_from_inside_a_replayed_tool(outer, expected):
    inner = {"id": "2", "name": "verify", "parent_run_ids": ["root", "1"]}
    assert [call.name for call in traced({"id": "1", "name": outer}, inner)] == expected


def test_async_runs_share_one_event_loop_and_streams_are_read(real):
    loops = set()

    async def stream(_):
        loops.add(asyncio.get_running_loop())
        yield tool("refund", real)("A")

    async def exits(_):
        sys.exit(0)

    assert run(exits).failure.startswith("the app raised RuntimeError")
    assert [run(stream, REFUND).outputs for _ in "12"] == [{"output": [{"amount": 5}]}] * 2
    assert len(loops) == 1


def test_a_run_that_blocks_the_event_loop_fails_alone(monkeypatch):
    monkeypatch.setattr("goldgate.experiments.target.loop", SharedLoop())
    monkeypatch.setattr("goldgate.experiments.event_loop._PATIENCE_SECONDS", 0.1)
    has_started, wake = Event(), Event()

    async def blocks(_):
        has_started.set()
        wake.wait()

    with ThreadPoolExecutor() as pool:
        culprit = pool.submit(run, blocks, timeout=1)
        has_started.wait()
        assert run(lambda _: asyncio.sleep(0, "fine"), timeout=1).outputs == {"output": "fine"}
        assert culprit.result().failure == "no reply in 1 s"
    wake.set()


def test_a_thread_that_outlives_its_run_reaches_nothing(real):
    wake, stopped = Event(), Event()

    def later():
        wake.wait()
        with pytest.raises(NotReplayedError):
            tool("refund", real)("A")
        stopped.set()

    run(lambda _: Thread(target=later).start())
    wake.set()
    assert stopped.wait(5)


def test_a_live_tool_runs_and_the_tools_inside_it_do_not(real):
    delegate = replayable(lambda: tool("verify", real)("A"), "delegate")
    calls = run(lambda _: delegate(), VERIFY).trajectory.calls
    assert [(call.name, call.data) for call in calls] == [
        ("delegate", {"verified": True}),
        ("verify", {"verified": True}),
    ]


def test_tools_that_cannot_be_replayed_are_stopped(real):
    """This rests on a private function of the SDK, through which every kind of function goes."""
    early = langsmith.traceable.__wrapped__(run_type="tool", name="refund")

    def plain(_):
        real.append(1)

    def generator(_):
        yield real.append(1)

    async def coroutine(_):
        real.append(1)

    async def stream(_):
        yield real.append(1)

    def in_a_block(_):
        with langsmith.trace("refund", run_type="tool"):
            real.append(1)

    for target in (*map(early, (plain, generator, coroutine, stream)), in_a_block):
        assert run(target, REFUND).replay_fault.startswith("refund cannot be replayed")
    with ThreadPoolExecutor() as pool:
        done = run(lambda _: pool.submit(tool("refund", real), "A").result(), REFUND)
    assert "ContextThreadPoolExecutor" in done.failure


def test_a_tool_that_only_the_messages_show_fails_the_run():
    request = {"role": "assistant", "tool_calls": [{"name": "email", "args": {}}]}
    done = run(lambda _: {"messages": [request, {"role": "tool", "content": "Sent."}]})
    assert done.replay_fault.startswith("step 1: email ran outside replay")


@pytest.mark.parametrize(
    ("target", "failure"),
    [
        (lambda inputs: inputs["mia@example.com"], "the app raised KeyError"),
        (lambda _: sys.exit(3), "the app raised SystemExit"),
        (lambda _: asyncio.wait_for(asyncio.sleep(5), 0), "the app raised TimeoutError"),
    ],
)
def test_a_target_that_raises(target, failure):
    assert run(target).failure.partition(" at test_replay.py:")[0] == failure


def test_a_hung_target_that_wakes_up_reaches_nothing(real):
    wake, woken, refund = Event(), Event(), tool("refund", real)

    def target(_):
        wake.wait()
        with pytest.raises(NotReplayedError):
            refund("A")
        woken.set()

    assert run(target, REFUND, timeout=0.05).failure == "no reply in 0.05 s"
    wake.set()
    assert woken.wait(5)
    assert sealed.is_set()


@pytest.mark.parametrize("method", ["invoke", "ainvoke"])
def test_langgraph(real, method):
    pytest.importorskip("langgraph")
    from support.graphs import scripted_graph

    graph = scripted_graph([["verify"], ["refund", "refund"]], real.append)
    done = run(lambda _: getattr(graph, method)({"messages": [("user", "Hi")]}), VERIFY, REFUND)
    assert [(c.name, c.is_parallel) for c in done.trajectory.calls] == [
        ("verify", False),
        ("refund", False),
        ("refund", True),
    ]
    assert json.loads(done.outputs["messages"][2]["content"]) == {"verified": True}
    assert (done.replay_fault, done.trajectory.reply) == (f"step 3: {UNSCRIPTED}", "Done.")
    assert {"verify", "refund"} <= tools.replayable_names


def test_a_target_that_hangs_in_a_thread_pool_does_not_keep_the_process_alive():
    """This rests on a private name in `concurrent.futures`."""
    script = """
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from goldgate.experiments.cases import Case
from goldgate.experiments.target import attempt
from goldgate.policy.trajectories import Trajectories
hang = lambda _: ThreadPoolExecutor().submit(Event().wait).result()
print(attempt(hang, Case("id", {}, {}, None, False), Trajectories(), 1).failure)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120)
    assert printed == "no reply in 1 s\n"


@tau_airline.needs_tau_airline
def test_real_runs_replay_to_their_own_recorded_results(real):
    policy = tau_airline.policy()

    def repeat(calls, _):
        return [replayable(lambda **_: real.append(1), c.name)(**c.args) for c in calls]

    for recorded in tau_airline.runs():
        path = extract({"outputs": recorded["messages"]}, policy)
        stored = json.loads(json.dumps(Reference.of(path, policy).to_json()))
        case = Case("id", {}, {}, Reference.from_json(stored, policy), False)
        done = attempt(partial(repeat, path.calls), case, policy, 10)
        assert done.outputs["output"] == [call.data for call in path.calls]
        assert done.replay_fault is None
        assert mismatch(done.trajectory.calls, path.calls, "strict", policy) is None
