"""Tool calls, whichever framework recorded them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import orjson
from orjson import OPT_SORT_KEYS

from goldgate.jsontext import decoded
from goldgate.traces.outcomes import mcp_content, reports_failure

Outcome = Literal["success", "error", "unknown"]

ABSENT: Any = object()
"""Stands for a field that is not there, which differs from one that is null."""


class _OutcomeField:
    """Reads a result for a failure when first asked, which matching two paths seldom does.

    As a field, it is asked by equality and by `replace`, so a redacted copy keeps its outcome.
    """

    def __get__(self, call: "ToolCall | None", owner: type) -> Outcome:
        if call is None:
            return "unknown"  # The default.
        return call._outcome or call._read_outcome()

    def __set__(self, call: "ToolCall", outcome: Outcome) -> None:
        call._outcome = outcome


@dataclass
class ToolCall:
    name: str
    args: dict[str, Any] | str | None = None
    """Text if the model wrote something other than a JSON object. In a reference, `None`
    accepts any arguments."""
    result: Any = None
    """What the tool returned, as it was recorded, or the message of what it raised."""
    outcome: _OutcomeField = _OutcomeField()
    has_raised: bool = False
    is_parallel: bool = False
    """Whether it was made without waiting for the result of the call before it."""
    returned_text: bool = False
    """Whether the tool itself returned a string. A message holds one whatever the tool returned."""
    inside: tuple[str, ...] = ()
    """The tools that it was called from within."""
    command: dict[str, Any] | None = None
    """The `update`, `goto` and `graph` of a LangGraph `Command` that it returned, less messages."""
    is_interrupted: bool = False
    """Whether it paused the graph, to wait for a person."""
    is_indirect: bool = False
    """Whether only the model's side shows it, as the provider ran it or the app left no trace."""

    @property
    def data(self) -> Any:
        """The result, decoded if it is JSON in a string."""
        return decoded(self.result)

    def value(self, path: str) -> Any:
        """The result's field at a dotted path, or `ABSENT`. A bare result is `output`."""
        for result in (self.data, mcp_content(self.data)):
            fields = result if isinstance(result, dict | list) else {"output": result}
            if (found := field(fields, path)) is not ABSENT:
                return found
        return ABSENT

    def settle(self, result: Any, has_raised: bool = False) -> None:
        self.result, self.has_raised = result, has_raised
        self._outcome: Outcome | None = None
        if not isinstance(result, str):  # The app may yet change it.
            self._read_outcome()

    def _read_outcome(self) -> Outcome:
        self._outcome = "error" if self.has_raised or reports_failure(self.result) else "success"
        return self._outcome

    def to_json(self) -> dict[str, Any]:
        fields = {"tool": self.name, **{name: getattr(self, name) for name in _ALWAYS_STORED}}
        return fields | {name: value for name in _STORED_IF_SET if (value := getattr(self, name))}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        fields = {key: stored[key] for key in stored if key not in ("tool", "inside")}
        return cls(stored["tool"], **fields, inside=tuple(stored.get("inside", ())))


_ALWAYS_STORED = ("args", "result", "outcome")
_STORED_IF_SET = (
    *("has_raised", "is_parallel", "returned_text", "inside", "command", "is_interrupted"),
    "is_indirect",
)


def arguments(given: Any) -> dict[str, Any] | str:
    """Arguments as a model wrote them, decoded where they can be."""
    if not given:
        return {}
    args = decoded(given)
    return args if isinstance(args, dict) else str(given)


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
