"""Answers one run's tool calls from its example."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from threading import Event, Lock, Thread, current_thread
from typing import Any, Self
from weakref import WeakSet

import orjson

from goldgate.errors import GoldgateError
from goldgate.policy.trajectories import Tool, Trajectories
from goldgate.traces.calls import ToolCall, batches
from goldgate.traces.executed import settle_by_error
from goldgate.trajectories.matching import is_same_call
from goldgate.trajectories.reference import Reference

_NOT_FOUND = "No record matches these arguments."
_REJECTED = "The request was rejected, and nothing was changed."

current: ContextVar["Replay | None"] = ContextVar("replay", default=None)
open_replays: set["Replay"] = set()
sealed = Event()
"""Set once threads of an evaluated app may be left running. No tool is real from then on."""
strays: WeakSet[Thread] = WeakSet()
"""Threads that outlived the run which started them. For them no tool is ever real."""


class NotReplayedError(GoldgateError):
    """A tool was stopped, because it could not be replayed."""


def replay_for(tool: str) -> "Replay | None":
    """The replay that must answer this call, or `None` outside an evaluation."""
    replay = current.get()
    if replay is None and (open_replays or sealed.is_set() or current_thread() in strays):
        raise NotReplayedError(
            f"{tool} was called from a thread that belongs to no example. "
            "Start threads with langsmith.utils.ContextThreadPoolExecutor."
        )
    return replay


class Replay:
    """Inside its `with` block, and in threads that copy the context, tools are answered here."""

    def __init__(
        self,
        reference: Reference | None,
        policy: Trajectories,
        awaited: Collection[str] = (),
        *,
        is_known: bool = True,
    ) -> None:
        """`awaited` names the calls before which the recorded turn stopped for approval.

        Where the path is not known, no call is a fault, and each gets its tool's default result.
        """
        self.calls: list[ToolCall] = []
        self.rehearsed: list[ToolCall] = []
        """The calls that only brought a graph back to its pause."""
        self.paused_state: Any = None
        """That graph's outputs at the pause."""
        self.faults: list[str] = []
        """What the app tried that the example does not allow."""
        self._policy = policy
        self._is_known = is_known
        # Once a tool has paused the graph from inside, those asked for with it may run or not.
        is_inside_tools = reference and any(call.is_interrupted for call in reference.calls)
        self._awaited = set() if is_inside_tools else set(map(self._current_name, awaited))
        self._earlier = reference.earlier if reference else ()
        self._unused = [*reference.calls, *reference.other_responses] if reference else []
        # A read may be repeated, even one from an earlier turn. A write is answered once.
        self._used = [call for call in self._earlier if call.outcome != "unknown"]
        self._lock = Lock()

    def __enter__(self) -> Self:
        open_replays.add(self)
        self._token = current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        current.reset(self._token)
        open_replays.discard(self)

    def is_live(self, tool: str) -> bool:
        return self._policy.tool(self._current_name(tool)).live

    def answer(self, tool: str, *spellings: dict[str, Any]) -> ToolCall:
        """Records a call, with its response. Any of the `spellings` of its arguments may match."""
        if self not in open_replays:
            raise NotReplayedError(f"{tool} was called after its example had ended.")
        calls = [ToolCall(self._current_name(tool), args) for args in spellings]
        with self._lock:
            step = calls[0] if self.is_live(tool) else self._scripted(calls)
            self.calls.append(step or self._unscripted(calls[0]))
            return self.calls[-1]

    @contextmanager
    def rehearsing(self, requested: Sequence[str]) -> Iterator[None]:
        """Answers from the latest earlier turns, in which the model asked for those tools."""
        script = _latest(self._earlier, list(map(self._current_name, requested)))
        own, self._unused = self._unused, script
        try:
            yield
        finally:
            self._unused, self.rehearsed, self.calls = own, self.calls, []
            self.faults = [f"before the resume, {fault}" for fault in self.faults]

    def pause_as_recorded(self, step: ToolCall) -> None:
        """Does what the tool's own `interrupt()` did."""
        if step.is_interrupted:
            _pause(step.result)
        elif any(c.is_interrupted and c.name == step.name for c in (*self.rehearsed, *self.calls)):
            from langgraph.errors import GraphInterrupt

            # A person's answer that the tool left unread would go to the next one to ask.
            with suppress(GraphInterrupt):
                _pause(None)

    @contextmanager
    def running_live(self, step: ToolCall) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            settle_by_error(step, repr(error))
            raise

    def _current_name(self, tool: str) -> str:
        return self._policy.renames.get(tool, tool)

    def _scripted(self, calls: list[ToolCall]) -> ToolCall | None:
        rule = self._policy.tool(calls[0].name)
        repeatable = reversed(self._used) if rule.effect == "read" else ()
        # Calls that accept any arguments come last, so as not to use up an exact one's place.
        unused = sorted(self._unused, key=lambda recorded: recorded.args is None)
        for at, recorded in enumerate([*unused, *repeatable]):
            for call in calls:
                if recorded.name == call.name and is_same_call(call, recorded, self._policy):
                    if at < len(unused):
                        self._used.append(unused.pop(at))
                        self._unused = unused
                    step = replace(recorded, args=call.args, is_parallel=False)
                    if step.outcome == "unknown" and not step.is_interrupted:
                        step.settle(_by_default(rule))
                        if step.name in self._awaited and rule.effect == "write":
                            self._fault(f"{step.name} ran, where the example waits for approval")
                    return step
        return None

    def _fault(self, what: str) -> None:
        self.faults.append(f"step {len(self.calls) + 1}: {what}")

    def _unscripted(self, call: ToolCall) -> ToolCall:
        """Fails in the way that this tool is known to fail, or else in the shape of its results."""
        rule = self._policy.tool(call.name)
        if not self._is_known:
            call.settle(_by_default(rule))
            return call
        is_write = rule.effect == "write"
        if is_write:
            self._fault(f"{call.name} is a write that the example lacks")
        known = [other for other in (*self._unused, *self._used) if other.name == call.name]
        message = _REJECTED if is_write else _NOT_FOUND
        if raised := next((str(other.result) for other in known if other.has_raised), None):
            kind = raised.partition("(")[0]
            call.settle(f"{kind}({message!r})" if kind.isidentifier() else message, has_raised=True)
        elif any(isinstance(other.data, str) for other in known):
            call.settle(f"Error: {message}")
        elif any(other.returned_text for other in known):
            call.settle(orjson.dumps({"error": message}).decode())
            call.returned_text = True
        else:
            call.settle({"error": message})
        return call


def _by_default(rule: Tool) -> Any:
    return rule.default_result or {"ok": True} | rule.succeeds_when


def _latest(earlier: Sequence[ToolCall], requested: list[str]) -> list[ToolCall]:
    """The calls since the first of those requested, less any that only waited for approval."""
    start = len(earlier) if requested else 0
    # A call that was paused and then resumed is recorded in both turns.
    while start and (requested or earlier[start - 1].is_interrupted):
        start -= 1
        call = earlier[start]
        is_first_try = call.outcome == "unknown" and any(
            (later.name, later.args) == (call.name, call.args) for later in earlier[start + 1 :]
        )
        if call.name in requested and not is_first_try:
            requested.remove(call.name)
    calls = earlier[start:]
    return [
        call
        for batch in batches(calls)
        for call in calls[batch.start : batch.stop]
        if call.outcome != "unknown"
        or call.command
        or any(calls[at].is_interrupted for at in batch)
    ]


def _pause(question: Any) -> None:
    """Reads the answers that the graph was resumed with, and then stops it."""
    from langgraph.types import interrupt  # Slow to import, and most apps have no graph.

    while True:
        interrupt(question)
