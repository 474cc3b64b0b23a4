"""Reads the path that a lead wrote under `corrected_trajectory.final`."""

import re
from typing import Any

from goldgate.jsontext import decoded
from goldgate.policy.trajectories import Trajectories
from goldgate.traces.calls import ToolCall, arguments
from goldgate.traces.messages import find_messages
from goldgate.trajectories.extraction import calls_in, under_policy

_LIST_KEYS = ("tool_calls", "calls", "trajectory", "messages")


def corrected_path(correction: Any, policy: Trajectories) -> list[ToolCall] | None:
    """The calls that a lead wrote, or `None` if they cannot be read.

    A correction is a conversation, or a list of tool names or of `{name, args, result}`. Either
    may be JSON text, and the list may be under `tool_calls`, `calls` or `trajectory`.
    """
    if find_messages(correction):
        calls = calls_in(correction, policy)
        return calls if all(isinstance(call.args, dict) for call in calls) else None
    if isinstance(correction, dict):
        listed = [correction[key] for key in _LIST_KEYS if key in correction]
        return corrected_path(listed[0] if listed else [correction], policy)
    if isinstance(correction, str):
        return _written_path(correction, policy)
    if not isinstance(correction, list):
        return None
    steps = [step for item in correction if (step := _listed_call(item))]
    return under_policy(steps, policy) if len(steps) == len(correction) else None


def _written_path(text: str, policy: Trajectories) -> list[ToolCall] | None:
    """JSON, `none`, or the names of the policy's tools between commas, arrows or line breaks."""
    if isinstance(data := decoded(text.strip()), dict | list):
        return corrected_path(data, policy)
    if text.strip(" .\r\n").casefold() == "none":
        return []
    names = re.split(r"\s*(?:,? then |[,;→\n]|->)\s*", text.strip(" .\r\n"))
    known = {*policy.tools, *policy.renames}.union(*(rule.tools for rule in policy.invariants))
    return corrected_path(names, policy) if known.issuperset(names) else None


def _listed_call(item: Any) -> ToolCall | None:
    if isinstance(item, str):
        return ToolCall(item) if re.fullmatch(r"[\w.-]+", item) else None
    if not isinstance(item, dict):
        return None
    body = item["function"] if isinstance(item.get("function"), dict) else item
    name = body.get("name") or body.get("tool")
    given = [body[key] for key in ("args", "arguments", "kwargs", "input") if key in body]
    args = arguments(given[0]) if given else None
    if not isinstance(name, str) or isinstance(args, str):
        return None
    call = ToolCall(name, args)
    if "result" in item:
        call.settle(item["result"])
    return call
