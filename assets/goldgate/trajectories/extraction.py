"""A turn's path, under the policy's names for tools and its idea of success."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from goldgate.policy.trajectories import Trajectories
from goldgate.traces.calls import ToolCall, equal
from goldgate.traces.messages import find_messages
from goldgate.traces.requested import tool_calls
from goldgate.traces.turn import Turn


@dataclass(frozen=True, slots=True)
class Trajectory:
    """One turn of an agent."""

    calls: Sequence[ToolCall]
    reply: str = ""
    earlier: Sequence[ToolCall] = ()
    """The calls of the thread's earlier turns."""
    is_readable: bool = True
    """False if the outputs seem to hold further calls, in a shape that is not understood."""


def path_of(turn: Turn, policy: Trajectories) -> Trajectory:
    forbidden = [name for rule in policy.invariants for name in rule.forbid]
    return Trajectory(
        calls=under_policy(turn.calls, policy),
        reply=turn.reply,
        earlier=under_policy(turn.earlier_calls, policy),
        is_readable=not (policy.invariants and turn.unread_calls(forbidden)),
    )


def calls_in(messages: Any, policy: Trajectories) -> list[ToolCall]:
    """Every call in a conversation, for matching one with another."""
    return under_policy(tool_calls(find_messages(messages)), policy)


def under_policy(calls: Sequence[ToolCall], policy: Trajectories) -> list[ToolCall]:
    """Calls that nothing could replay unasked count only where the policy speaks of tools."""
    renames, tools = policy.renames, policy.tools
    read = []
    for call in calls:
        if call.is_indirect and not policy.is_used:
            continue
        if renames:
            name, *inside = (renames.get(name, name) for name in (call.name, *call.inside))
            call = replace(call, name=name, inside=tuple(inside))
        required = tools[call.name].succeeds_when if call.name in tools else None
        if required and not all(equal(call.value(path), value) for path, value in required.items()):
            call = replace(call, outcome="error") if call.outcome == "success" else call
        read.append(call)
    return read
