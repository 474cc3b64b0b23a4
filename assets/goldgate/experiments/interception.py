"""Takes over the tools of an app that knows nothing of Goldgate."""

from functools import cache, wraps
from typing import Any

import langsmith
from langsmith import run_helpers

from goldgate.experiments.replay import NotReplayedError, replay_for
from goldgate.experiments.tools import replayable


@cache
def intercept() -> None:
    """Call this before the app is imported. It lasts as long as the process."""
    from goldgate.experiments.langchain_tools import intercept_langchain  # Slow to import.

    _intercept_traceable()
    _refuse_other_tool_runs()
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
