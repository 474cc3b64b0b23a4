"""Stands between an app and its tools, so that an evaluation reaches no real system.

Functions under `@traceable(run_type="tool")` and LangChain tools are taken over by `intercept`.
Any other tool needs `@replayable`. Outside an evaluation, all of them run as they always did.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, wraps
from importlib.util import find_spec
from threading import Event, Thread, current_thread
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_type_hints
from weakref import WeakSet

import langsmith
import orjson
from langsmith import run_helpers
from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from goldgate.errors import GoldgateError
from goldgate.experiments.tool_errors import recorded_error
from goldgate.traces.calls import ToolCall

if TYPE_CHECKING:
    from goldgate.experiments.replay import Replay

Function = TypeVar("Function", bound=Callable[..., Any])

current: ContextVar["Replay | None"] = ContextVar("replay", default=None)
open_replays: set["Replay"] = set()
sealed = Event()
"""Set once threads of an evaluated app may be left running. No tool is real from then on."""
strays: WeakSet[Thread] = WeakSet()
"""Threads that outlived the run which started them. For them no tool is ever real."""
replayable_names: set[str] = set()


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


@cache
def intercept() -> None:
    """Call this before the app is imported. It lasts as long as the process."""
    _intercept_traceable()
    _refuse_other_tool_runs()
    if find_spec("langchain_core"):
        from goldgate.experiments.langchain_tools import intercept_langchain

        intercept_langchain()


def _intercept_traceable() -> None:
    traceable: Any = run_helpers.traceable

    @wraps(traceable)
    def replaying_traceable(*args: Any, **options: Any) -> Any:
        if options.get("run_type", args[0] if args else None) != "tool":
            return traceable(*args, **options)
        if args and callable(args[0]):
            return traceable(replayable(args[0], options.get("name")), *args[1:], **options)
        decorate = traceable(*args, **options)
        return lambda function: decorate(replayable(function, options.get("name")))

    for module in (langsmith, run_helpers):
        setattr(module, "traceable", replaying_traceable)  # noqa: B010


def _refuse_other_tool_runs() -> None:
    """Tools traced before `intercept`, or in a `with trace(...)` block, cannot be answered.

    The SDK has no public hook that runs before a traced function while tracing is off.
    """
    set_up_run, open_trace = run_helpers._setup_run, run_helpers.trace.__init__

    def refuse(tool: str) -> None:
        if (replay := replay_for(tool)) and not replay.is_live(tool):
            replay.faults.append(f"{tool} cannot be replayed: put @replayable on its function")
            raise NotReplayedError(replay.faults[-1])

    def set_up(func: Any, container_input: Any, *args: Any, **kwargs: Any) -> Any:
        if container_input.get("run_type") == "tool" and not getattr(func, "is_replayable", False):
            refuse(container_input.get("name") or func.__name__)
        return set_up_run(func, container_input, *args, **kwargs)

    def opened(self: Any, name: str, run_type: Any = "chain", **options: Any) -> None:
        if run_type == "tool":
            refuse(name)
        open_trace(self, name, run_type, **options)

    setattr(run_helpers, "_setup_run", set_up)  # noqa: B010
    setattr(run_helpers.trace, "__init__", opened)  # noqa: B010
