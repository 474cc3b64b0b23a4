"""Answers one run's tool calls from its example."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock
from typing import Any, Self

import orjson

from goldgate.experiments import tools
from goldgate.policy.trajectories import Trajectories
from goldgate.traces.calls import ToolCall
from goldgate.trajectories.matching import is_same_call
from goldgate.trajectories.reference import Reference

_NOT_FOUND = "No record matches these arguments."
_REJECTED = "The request was rejected, and nothing was changed."


class Replay:
    """Inside its `with` block, and in threads that copy the context, tools are answered here."""

    def __init__(self, reference: Reference | None, policy: Trajectories) -> None:
        self.calls: list[ToolCall] = []
        self.faults: list[str] = []
        """What the app tried that the example does not allow."""
        self._policy = policy
        self._unused = [*reference.calls, *reference.other_responses] if reference else []
        # A read may be repeated, even one from an earlier turn. A write is answered once.
        self._used = list(reference.earlier) if reference else []
        self._lock = Lock()

    def __enter__(self) -> Self:
        tools.open_replays.add(self)
        self._token = tools.current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        tools.current.reset(self._token)
        tools.open_replays.discard(self)

    def is_live(self, tool: str) -> bool:
        return self._policy.tool(self._current_name(tool)).live

    def answer(self, tool: str, *spellings: dict[str, Any]) -> ToolCall:
        """Records a call, with its response. Any of the `spellings` of its arguments may match."""
        if self not in tools.open_replays:
            raise tools.NotReplayedError(f"{tool} was called after its example had ended.")
        calls = [ToolCall(self._current_name(tool), args) for args in spellings]
        with self._lock:
            step = calls[0] if self.is_live(tool) else self._scripted(calls)
            self.calls.append(step or self._unscripted(calls[0]))
            return self.calls[-1]

    @contextmanager
    def running_live(self, step: ToolCall) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            step.settle(repr(error), has_raised=True)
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
                    if step.outcome == "unknown":
                        step.settle(rule.default_result or {"ok": True} | rule.succeeds_when)
                    return step
        return None

    def _unscripted(self, call: ToolCall) -> ToolCall:
        """Fails in the way that this tool is known to fail, or else in the shape of its results."""
        is_write = self._policy.tool(call.name).effect == "write"
        if is_write:
            step = len(self.calls) + 1
            self.faults.append(f"step {step}: {call.name} is a write that the example lacks")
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
