"""Replay for every LangChain tool, and so for LangGraph's."""

from functools import wraps
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from goldgate.experiments.replay import Replay, replay_for
from goldgate.experiments.tools import as_json, replayable_names
from goldgate.traces.calls import ToolCall
from goldgate.traces.executed import settle_by_outputs


def intercept_langchain() -> None:
    create, run, run_async = BaseTool.__init__, BaseTool.run, BaseTool.arun

    @wraps(create)
    def created(self: BaseTool, **fields: Any) -> None:
        create(self, **fields)
        replayable_names.add(self.name)

    @wraps(run)
    def replayed(self: BaseTool, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        if (replay := replay_for(self.name)) is None:
            return run(self, tool_input, *args, **kwargs)
        step = replay.answer(self.name, _arguments(self, tool_input))
        if not replay.is_live(self.name):
            stand_in = _stand_in(step, replay, kwargs.get("tool_call_id"))
            return run(stand_in, as_json(step.args), *args, **kwargs)
        with replay.running_live(step):
            result = run(self, tool_input, *args, **kwargs)
            settle_by_outputs(step, as_json(result))
            return result

    @wraps(run_async)
    async def replayed_async(self: BaseTool, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        if (replay := replay_for(self.name)) is None:
            return await run_async(self, tool_input, *args, **kwargs)
        step = replay.answer(self.name, _arguments(self, tool_input))
        if not replay.is_live(self.name):
            stand_in = _stand_in(step, replay, kwargs.get("tool_call_id"))
            return await run_async(stand_in, as_json(step.args), *args, **kwargs)
        with replay.running_live(step):
            result = await run_async(self, tool_input, *args, **kwargs)
            settle_by_outputs(step, as_json(result))
            return result

    for name, method in (("__init__", created), ("run", replayed), ("arun", replayed_async)):
        setattr(BaseTool, name, method)


def _arguments(tool: BaseTool, tool_input: Any) -> dict[str, Any]:
    """What the model wrote, without the state and stores that LangGraph injects."""
    if not isinstance(tool_input, dict):
        return {next(iter(tool.args), "input"): tool_input}
    return dict(as_json({name: tool_input[name] for name in tool_input if name in tool.args}))


def _stand_in(step: ToolCall, replay: Replay, call_id: str | None) -> BaseTool:
    """A tool with one answer. Running it keeps LangChain's tracing and its `ToolMessage`."""

    def respond(**_: Any) -> Any:
        replay.pause_as_recorded(step)
        if step.command is not None:
            from goldgate.experiments.commands import recorded_command  # LangGraph is slow to load.

            return recorded_command(step, call_id)
        if step.has_raised:
            raise ToolException(step.result)
        return as_json(step.result)

    return StructuredTool(
        name=step.name,
        description="Replayed from the example.",
        args_schema={"type": "object", "properties": {}},
        func=respond,
        handle_tool_error=True,
    )
