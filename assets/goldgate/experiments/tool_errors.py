"""The exception that a replayed tool raises where the recorded one raised."""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any


class ToolError(Exception):
    """Also an instance of the recorded class, where that is known, so that the app catches it."""

    __str__ = Exception.__str__


def recorded_error(recorded: str, tool: Callable[..., Any]) -> ToolError:
    """A tool run records its exception as `KeyError('A-1')`."""
    name, _, written = recorded.partition("(")
    kinds = [kind for kind in _subclasses(Exception) if kind.__name__ == name]
    visible = getattr(inspect.unwrap(tool), "__globals__", {}).get(name)
    args = (recorded,)
    with suppress(ValueError, SyntaxError):
        args = ast.literal_eval(f"({written.removesuffix(')')},)")
    for kind in sorted(kinds, key=lambda kind: kind is not visible):
        with suppress(TypeError):  # Some classes cannot be derived from.
            # Its own constructor may need arguments that the trace does not have.
            both = type(f"Replayed{name}", (ToolError, kind), {"__init__": _keep_args})
            error: ToolError = both(*args)
            return error
    return ToolError(recorded)


def _keep_args(self: Exception, *args: object) -> None:
    self.args = args


def _subclasses(kind: type[Exception]) -> Iterator[type[Exception]]:
    for subclass in kind.__subclasses__():
        if not issubclass(subclass, ToolError):
            yield subclass
            yield from _subclasses(subclass)
