"""Earlier turns, as an example carries them: each message once, in the app's own shapes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from goldgate.traces.conversation import gist, is_resume
from goldgate.traces.faults import Unreadable
from goldgate.traces.messages import Message, as_recorded, find_messages, is_question

_KEYS = ("goldgate_history", "history")


class Exchange(TypedDict):
    """One earlier turn."""

    inputs: Any
    outputs: Any


def with_history(inputs: dict[str, Any], history: Sequence[Exchange]) -> dict[str, Any]:
    key = "goldgate_history" if "history" in inputs else "history"
    if history and key in inputs:
        raise Unreadable("Its inputs use both of the names that earlier turns may be put under.")
    return {key: list(history)} | inputs if history else inputs


def split_history(inputs: Mapping[str, Any]) -> tuple[dict[str, Any], list[Exchange]]:
    """Takes apart what `with_history` put together."""
    for key in _KEYS:
        history = inputs.get(key)
        if history and isinstance(history, list) and all(map(_is_exchange, history)):
            return {name: value for name, value in inputs.items() if name != key}, history
    return dict(inputs), []


def _is_exchange(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"inputs", "outputs"}


def messages_in(exchange: Exchange) -> list[Message]:
    return [*find_messages(exchange["inputs"]), *find_messages(exchange["outputs"])]


def messages_of(history: Iterable[Exchange]) -> list[Any]:
    """In order, and as they were recorded."""
    return [as_recorded(message) for exchange in history for message in messages_in(exchange)]


def as_remembered(history: Sequence[Exchange], remembered: Sequence[Message]) -> list[Exchange]:
    """What the app remembered decides: an edit drops turns, and earlier traces may be gone."""
    kept, end = [], len(remembered)
    for exchange in reversed(history):
        messages = messages_in(exchange)
        tail = remembered[max(0, end - len(messages)) : end]
        # A resume that paused again may have added no message.
        is_known = messages or is_resume(exchange["inputs"])
        if is_known and list(map(gist, messages)) == list(map(gist, tail)):
            kept.append(exchange)
            end -= len(messages)
    return [*_exchanges(remembered[:end]), *reversed(kept)]


def _exchanges(messages: Sequence[Message]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for message in messages:
        if is_question(message) or not exchanges:
            exchanges.append({"inputs": {"messages": []}, "outputs": {"messages": []}})
        side = exchanges[-1]["inputs"] if is_question(message) else exchanges[-1]["outputs"]
        side["messages"].append(as_recorded(message))
    return exchanges
