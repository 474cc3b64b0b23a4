"""Redacts a turn that has been read. Only the user's values go through, never our own structure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from goldgate.redaction import Redactor
from goldgate.traces.calls import ToolCall
from goldgate.traces.history import Exchange
from goldgate.traces.turn import Turn


@dataclass(frozen=True)
class Content:
    """A turn, redacted."""

    inputs: Any
    outputs: Any
    metadata: Any
    tags: list[str]
    history: list[Exchange]
    calls: list[ToolCall]
    earlier_calls: list[ToolCall]
    retrieved: list[str]
    steps: dict[str, Any]
    """The outputs of the child runs that were asked for by name."""
    beside: list[Any]
    """The texts that were redacted along with it."""


def redact_turn(
    turn: Turn, redactor: Redactor, beside: Sequence[Any] = (), step_names: Sequence[str] = ()
) -> Content:
    """All in one go, as a name that one step gives away must be hidden in the others."""
    own = [turn.own_inputs, turn.own_outputs, turn.run.get("metadata"), turn.run.get("tags") or []]
    history = [[exchange["inputs"], exchange["outputs"]] for exchange in turn.history]
    calls = [
        [[call.args, call.result, _update(call)] for call in path]
        for path in (turn.calls, turn.earlier_calls)
    ]
    steps = [[child.get("inputs"), child.get("outputs")] for child in turn.children]
    named = {name: turn.steps[name] for name in step_names if name in turn.steps}
    own, history, calls, retrieved, outputs_of_named, beside, _ = redactor.redact(
        [own, history, calls, turn.retrieved, list(named.values()), list(beside), steps]
    )
    inputs, outputs, metadata, tags = own
    return Content(
        inputs,
        outputs,
        metadata,
        tags,
        [{"inputs": asked, "outputs": answered} for asked, answered in history],
        list(map(_with_values, turn.calls, calls[0])),
        list(map(_with_values, turn.earlier_calls, calls[1])),
        retrieved,
        dict(zip(named, outputs_of_named, strict=True)),
        list(beside),
    )


def _update(call: ToolCall) -> Any:
    return call.command and [call.command["update"], call.command["goto"]]


def _with_values(call: ToolCall, values: list[Any]) -> ToolCall:
    args, result, update = values
    command = call.command and call.command | {"update": update[0], "goto": update[1]}
    return replace(call, args=args, result=result, command=command)
