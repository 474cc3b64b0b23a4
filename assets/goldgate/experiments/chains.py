"""Runs a LangChain runnable as production did."""

from collections.abc import Callable
from typing import Any

from langchain_core.chat_history import InMemoryChatMessageHistory
from langchain_core.messages import convert_to_messages
from langchain_core.runnables import (
    Runnable,
    RunnableBinding,
    RunnableConfig,
    RunnableParallel,
    RunnableSequence,
    RunnableWithMessageHistory,
)

from goldgate.traces.history import split_history
from goldgate.traces.revival import revived

Chain = Runnable[Any, Any]
Invoke = Callable[[Chain, Any, RunnableConfig], Any]


def run_chain(chain: Chain, invoke: Invoke, example_inputs: dict[str, Any]) -> Any:
    inputs, history = split_history(revived(example_inputs))
    inner = chain.bound if isinstance(chain, RunnableBinding) else chain
    if not isinstance(inner, RunnableWithMessageHistory):
        is_text = list(inputs) == ["input"] and _takes_text(chain)  # A trace wraps bare text.
        return invoke(chain, inputs["input"] if is_text else revived(example_inputs), {})
    # These two are how it picks what to store. It has no public way to say so.
    asked, answered = inner._get_input_messages, inner._get_output_messages
    said = [m for turn in history for m in (*asked(turn["inputs"]), *answered(turn["outputs"]))]
    memory = InMemoryChatMessageHistory(messages=convert_to_messages(said))
    # What it wraps takes the history from its config, so the app's store is never opened.
    wrapped = inner.bound.with_config(getattr(chain, "config", None))
    given = inputs if inner.input_messages_key else asked(inputs)
    return invoke(wrapped, given, {"configurable": {"message_history": memory}})


def _takes_text(chain: Chain) -> bool:
    if isinstance(chain, RunnableBinding):
        return _takes_text(chain.bound)
    if isinstance(chain, RunnableSequence):
        return _takes_text(chain.first)
    if isinstance(chain, RunnableParallel):
        return any(map(_takes_text, chain.steps__.values()))
    return chain.InputType is str
