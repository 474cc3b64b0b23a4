"""Runs one turn of a LangGraph on a thread of its own, brought to where the example starts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.channels import BinaryOperatorAggregate
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.pregel import Pregel
from langgraph.types import Command, Overwrite
from pydantic import PydanticUserError, TypeAdapter, ValidationError

from goldgate.experiments.replay import NotReplayedError, current
from goldgate.experiments.tools import as_json
from goldgate.traces.conversation import is_resume, resume_of
from goldgate.traces.history import Exchange, messages_in, split_history
from goldgate.traces.messages import find_messages
from goldgate.traces.pauses import answers_by_id
from goldgate.traces.requested import tool_calls
from goldgate.traces.revival import revived, state_after

Graph = Pregel[Any, Any, Any, Any]
Invoke = Callable[[Graph, Any, RunnableConfig], Any]


def run_graph(graph: Graph, invoke: Invoke, example_inputs: dict[str, Any]) -> Any:
    inputs, history = split_history(example_inputs)
    thread = _Thread(graph, invoke, must_remember=bool(history) or is_resume(inputs))
    start = _first_to_repeat(graph, inputs, history)
    if start:
        thread.restore(state_after(history[:start]))
    if repeated := history[start:]:
        replay = current.get()
        assert replay
        requests = tool_calls([message for turn in repeated for message in messages_in(turn)])
        with replay.rehearsing([request.name for request in requests]):
            for turn in repeated:
                replay.paused_state = thread.send(turn["inputs"])
    return thread.send(inputs)


def _first_to_repeat(graph: Graph, inputs: Any, history: Sequence[Exchange]) -> int:
    """A state can be written back, but a pause is reached only by running up to it."""
    if not isinstance(graph, CompiledStateGraph):  # An `@entrypoint` has no state to write.
        return 0
    if not is_resume(inputs):
        return len(history)
    return max((at for at, turn in enumerate(history) if not is_resume(turn["inputs"])), default=0)


class _Thread:
    """Its checkpoints are in memory. The app's own checkpointer is never read or written."""

    def __init__(self, graph: Graph, invoke: Invoke, must_remember: bool) -> None:
        if graph.checkpointer or must_remember:
            saver = InMemorySaver(serde=getattr(graph.checkpointer, "serde", None))
            graph = graph.copy({"checkpointer": saver})
        self._graph, self._invoke = graph, invoke
        self._config: RunnableConfig = {"configurable": {"thread_id": str(uuid4())}}

    def restore(self, state: dict[str, Any]) -> None:
        """Through a twin without edges, as the graph itself would run its routing functions."""
        assert isinstance(self._graph, CompiledStateGraph)
        app = self._graph.builder
        twin = StateGraph(
            app.state_schema, input_schema=app.input_schema, output_schema=app.output_schema
        )
        twin.add_node("history", lambda _: None).set_entry_point("history")
        values = {
            key: _held(twin.channels[key], state[key]) for key in state.keys() & twin.channels
        }
        twin.compile(self._graph.checkpointer).update_state(self._config, values, "history")

    def send(self, inputs: Any) -> Any:
        given = self._resume(inputs) if is_resume(inputs) else revived(inputs)
        outputs = self._invoke(self._graph, given, self._config)
        if isinstance(outputs, dict):
            outputs.pop("__interrupt__", None)  # No trace records it.
        return outputs

    def _resume(self, inputs: Any) -> Command[str] | None:
        command, state = revived(resume_of(inputs)), self._graph.get_state(self._config)
        answer = command and command.get("resume")
        if not state.tasks and (command is None or answer is not None):
            raise NotReplayedError("the graph did not pause where the example resumes it")
        if answers := answers_by_id(answer):  # The ids differ on every thread.
            answer = dict(zip((pause.id for pause in state.interrupts), answers, strict=False))
        if command is None:
            return None
        return Command(resume=answer, update=command.get("update"), goto=command.get("goto") or ())


def _held(channel: Any, value: Any) -> Any:
    """A recorded value in its field's type, and past the reducer that has already built it."""
    if isinstance(value, list) and find_messages(as_json(value)):
        return value  # Its reducer gives each message a type and an id.
    with suppress(PydanticUserError, ValidationError):
        value = TypeAdapter(channel.ValueType).validate_python(value)
    return Overwrite(value) if isinstance(channel, BinaryOperatorAggregate) else value
