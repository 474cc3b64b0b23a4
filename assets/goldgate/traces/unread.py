"""Notices tool calls in shapes that the reader does not know, so that they never pass for none."""

import re
from collections.abc import Iterator
from typing import Any

from goldgate.jsontext import decoded
from goldgate.traces.messages import role

_NAME_KEYS = frozenset({"name", "tool", "toolname", "function", "functionname", "fn", "action"})
_ARGUMENT_KEYS = frozenset(
    {"args", "arguments", "kwargs", "params", "parameters", "toolinput", "actioninput"}
)
_ABOUT_A_CALL = re.compile(r"(tool|function|fn)(call|use|invocation|request)s?$|agentaction")
_IN_TEXT = re.compile(
    r"""<tool_call>\s*\{\s*"name":\s*"([\w.-]+)|<function=([\w.-]+)|<invoke name="([\w.-]+)"""
)
_WHOLE_OR_CALLED = re.compile(r"^([\w.-]+)$|\b([A-Za-z_]\w*)\(")
# A model's reply repeats the tools that it was offered.
_DEFINITIONS = ("tools", "tool_choice", "functions")


def apparent_calls(outputs: Any) -> set[str]:
    """The tools named by whatever in an output looks like a call."""
    names = set()
    for key, value in _places(outputs):
        if isinstance(value, str):
            names |= {"".join(groups) for groups in _IN_TEXT.findall(value)}
        elif isinstance(value, dict) and (name := _called(key, value)):
            names.add(name)
    return names


def identifiers(outputs: Any) -> set[str]:
    """Every word that could name a tool: a key, a whole value, or one written as a call."""
    names = set()
    for key, value in _places(outputs):
        names.add(key)
        if isinstance(value, str) and ("(" in value or len(value) < 100):
            names |= {"".join(groups) for groups in _WHOLE_OR_CALLED.findall(value)}
    return names


def _called(key: str, record: dict[str, Any]) -> str | None:
    fields = {_folded(name): value for name, value in record.items()}
    kind = str(record.get("type"))
    named = (value for name, value in fields.items() if name in _NAME_KEYS)
    if not (name := next((value for value in named if isinstance(value, str)), None)):
        # Vercel's messages for a UI have the tool's name in their type.
        return kind.removeprefix("tool-") if "toolcallid" in fields and "state" in fields else None
    is_marked = _ABOUT_A_CALL.search(_folded(key)) or _ABOUT_A_CALL.search(_folded(kind))
    has_arguments = not _ARGUMENT_KEYS.isdisjoint(fields) and "description" not in fields
    return name if is_marked or has_arguments else None


def _places(outputs: Any) -> Iterator[tuple[str, Any]]:
    """Each value with its key, through JSON in strings. What the app was told is left out."""
    pending = [("", outputs)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, str) and value.startswith(("{", "[")):
            value = decoded(value)
        if isinstance(value, list):
            pending += ((key, item) for item in value)
        elif isinstance(value, dict):
            if role(value) in ("tool", "user", "system") and "content" in value:
                continue
            is_call = _called(key, value) is not None
            pending += (
                (name, item)
                for name, item in value.items()
                if name not in _DEFINITIONS and not (is_call and _folded(name) not in _NAME_KEYS)
            )
        yield key, value


def _folded(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")
