"""Tool calls, whichever framework recorded them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import orjson
from orjson import OPT_SORT_KEYS

from goldgate.nesting import decoded

Outcome = Literal["success", "error", "unknown"]

ABSENT: Any = object()
"""Stands for a field that is not there, which differs from one that is null."""


@dataclass(slots=True)
class ToolCall:
    name: str
    args: dict[str, Any] | str | None = None
    """Text if the model wrote something other than a JSON object. In a reference, `None`
    accepts any arguments."""
    result: Any = None
    """What the tool returned, as it was recorded, or the message of what it raised."""
    outcome: Outcome = "unknown"
    has_raised: bool = False
    is_parallel: bool = False
    """Whether it was made without waiting for the result of the call before it."""
    returned_text: bool = False
    """Whether the tool itself returned a string. A message holds one whatever the tool returned."""
    inside: tuple[str, ...] = ()
    """The tools that it was called from within."""

    @property
    def data(self) -> Any:
        """The result, decoded if it is JSON in a string."""
        return decoded(self.result)

    def settle(self, result: Any, has_raised: bool = False) -> None:
        self.result, self.has_raised = result, has_raised
        self.outcome = "error" if has_raised or _reports_failure(result) else "success"


@dataclass(frozen=True, slots=True)
class Trajectory:
    """One turn of an agent."""

    calls: Sequence[ToolCall]
    reply: str = ""
    earlier: Sequence[ToolCall] = ()
    """The calls of the thread's earlier turns."""


def arguments(given: Any) -> dict[str, Any] | str:
    """Arguments as a model wrote them, decoded where they can be."""
    if not given:
        return {}
    args = decoded(given)
    return args if isinstance(args, dict) else str(given)


def _reports_failure(result: Any) -> bool:
    """Most tools hand a failure back to the model instead of raising it."""
    if isinstance(result, str):
        start = result.lstrip()
        if start[:1] != "{":
            return start[:5].lower() == "error" and not start[5:6].isalnum()
        if "rror" not in result and "false" not in result:
            return False  # Cheaper than decoding, and rules out most results.
        result = decoded(result)
    return isinstance(result, dict) and (
        bool(result.get("error") or result.get("isError"))
        or result.get("ok") is False
        or result.get("success") is False
        or result.get("status") == "error"
    )


def field(value: Any, path: str) -> Any:
    """The value at a dotted path such as `flights.0.date`, or `ABSENT`."""
    if isinstance(value, dict) and path in value:
        return value[path]
    for part in path.split("."):
        if isinstance(value, dict):
            value = value.get(part, ABSENT)
        elif isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        else:
            return ABSENT
    return value


def differences(one: Any, other: Any, path: str = "") -> Iterator[str]:
    """The dotted paths at which two JSON values differ. As in JSON, 1 is 1.0 and is not true."""
    if isinstance(one, dict) and isinstance(other, dict):
        pairs = [(key, one.get(key, ABSENT), other.get(key, ABSENT)) for key in other | one]
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        pairs = list(zip(range(len(one)), one, other, strict=True))
    else:
        if one != other or isinstance(one, bool) != isinstance(other, bool):
            yield path
        return
    for key, mine, theirs in pairs:
        if not (isinstance(mine, str) and mine == theirs):
            yield from differences(mine, theirs, f"{path}.{key}" if path else str(key))


def equal(one: Any, other: Any) -> bool:
    """Python's equality, which is quick, except that it takes true for 1."""
    if one != other:
        return False
    try:
        if orjson.dumps(one, None, OPT_SORT_KEYS) == orjson.dumps(other, None, OPT_SORT_KEYS):
            return True
    except orjson.JSONEncodeError:
        pass  # A tool's real arguments need not be JSON.
    return next(differences(one, other), None) is None


def batches(calls: Sequence[ToolCall]) -> list[range]:
    """The positions of the calls that were made together, in order."""
    starts = [at for at, call in enumerate(calls) if at == 0 or not call.is_parallel]
    return list(map(range, starts, [*starts[1:], len(calls)]))
