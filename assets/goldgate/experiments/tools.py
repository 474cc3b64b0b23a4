"""Stands between an app and its tools, so that an evaluation reaches no real system.

Functions under `@traceable(run_type="tool")` and LangChain tools are taken over unasked.
Any other tool needs `@replayable`. Outside an evaluation, all of them run as they always did.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast, get_type_hints

import orjson
from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from goldgate.experiments.replay import replay_for
from goldgate.experiments.tool_errors import recorded_error
from goldgate.traces.calls import ToolCall

Function = TypeVar("Function", bound=Callable[..., Any])

replayable_names: set[str] = set()


def replayable(function: Function, name: str | None = None) -> Function:
    """Marks a function as a tool. In an evaluation the example answers, and its body is not run."""
    if getattr(function, "is_replayable", False):
        return function
    tool = name or function.__name__
    replayable_names.add(tool)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if (replay := replay_for(tool)) is None:
            return function(*args, **kwargs)
        step = replay.answer(tool, *_arguments(function, args, kwargs))
        if not replay.is_live(tool):
            replay.pause_as_recorded(step)
            return _returned(step, function)
        with replay.running_live(step):
            step.settle(result := function(*args, **kwargs))
            return result

    @wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        if (replay := replay_for(tool)) is None:
            return await function(*args, **kwargs)
        step = replay.answer(tool, *_arguments(function, args, kwargs))
        if not replay.is_live(tool):
            replay.pause_as_recorded(step)
            return _returned(step, function)
        with replay.running_live(step):
            step.settle(result := await function(*args, **kwargs))
            return result

    wrapper: Any = call_async if inspect.iscoroutinefunction(function) else call
    wrapper.is_replayable = True
    return cast(Function, wrapper)


def as_json(value: Any) -> Any:
    """A value as a trace would record it."""
    return to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="null")


def _arguments(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """As given, which is what messages record, and with defaults, which is what tool runs do."""
    bound = inspect.signature(function).bind(*args, **kwargs)

    def named() -> dict[str, Any]:
        flat: dict[str, Any] = {}
        for name, value in bound.arguments.items():
            is_rest = bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
            flat |= value if is_rest else {} if name in ("self", "cls") else {name: value}
        return dict(as_json(flat))

    given = named()
    bound.apply_defaults()
    return given, named()


def _returned(step: ToolCall, function: Callable[..., Any]) -> Any:
    """The response, in the type that the function declares. Messages record only text."""
    if step.has_raised:
        raise recorded_error(str(step.result), function)
    with suppress(KeyError, NameError, TypeError, PydanticUserError, ValidationError):
        declared = get_type_hints(function)["return"]
        if declared is str:
            is_text = isinstance(step.result, str)
            return step.result if is_text else orjson.dumps(step.result).decode()
        return TypeAdapter(declared).validate_python(as_json(step.data))
    # A copy, which the app is free to change.
    return as_json(step.result if step.returned_text else step.data)
