"""How an example's inputs reach what `module:function` names."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from langsmith.run_helpers import is_traceable_function

from goldgate.errors import UsageError
from goldgate.experiments import target
from goldgate.traces.history import split_history


def as_target(name: str, function: Callable[..., Any], **options: str) -> target.Target:
    """`options` are passed by keyword."""
    if method_target := _runnable_target(function):
        return method_target
    if is_traceable_function(function):
        return partial(_call_as_traced, function, options)
    try:
        inspect.signature(function).bind({}, **options)
    except TypeError as error:
        raise UsageError(f"{name} must take the inputs as one dict, but: {error}.") from None
    return partial(function, **options)


def _call_as_traced(
    function: Callable[..., Any], options: dict[str, str], inputs: dict[str, Any]
) -> Any:
    """`@traceable` records arguments by name. Inputs with other names are not from its traces."""
    own, _ = split_history(inputs)
    parameters = inspect.signature(function).parameters
    if not (own and own.keys() <= parameters.keys()):
        return function(inputs, **options)
    return function(**{key: inputs[key] for key in inputs if key in parameters} | options)


def _runnable_target(method: Callable[..., Any]) -> target.Target | None:
    # These are slow to import, and every command loads this module.
    from langchain_core.runnables import Runnable

    owner, name = getattr(method, "__self__", None), getattr(method, "__name__", None)
    if not (isinstance(owner, Runnable) and name in ("invoke", "ainvoke", "stream", "astream")):
        return None
    from langgraph.pregel import Pregel

    from goldgate.experiments.chains import run_chain
    from goldgate.experiments.graphs import run_graph

    # A trace holds the final outputs, even of a call that streamed them.
    def invoke(runnable: Runnable[Any, Any], inputs: Any, config: Any) -> Any:
        if name.startswith("a"):
            return target.loop.finish(runnable.ainvoke(inputs, config))
        return runnable.invoke(inputs, config)

    if isinstance(owner, Pregel):
        return partial(run_graph, owner, invoke)
    return partial(run_chain, owner, invoke)
