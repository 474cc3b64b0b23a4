"""Turns what a trace recorded back into what a LangChain or LangGraph app works with."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import messages_from_dict

from goldgate.traces.history import Exchange, messages_of
from goldgate.traces.messages import as_message, as_recorded, find_messages


def revived(payload: Any) -> Any:
    """With LangChain's messages as objects again. Those that the app wrote by hand stay so."""
    if isinstance(payload, list) and as_message(payload):
        return tuple(payload)
    if isinstance(payload, list):
        return list(map(revived, payload))
    if not isinstance(payload, dict):
        return payload
    message = as_message(payload)
    if message and "type" in message and ("additional_kwargs" in message or "lc" in payload):
        return messages_from_dict([{"type": message["type"], "data": dict(message)}])[0]
    return {key: revived(value) for key, value in payload.items()}


def state_after(history: Sequence[Exchange]) -> dict[str, Any]:
    """A graph's state: the latest value of each field, and the whole conversation."""
    state: dict[str, Any] = {}
    for side in (side for turn in history for side in (turn["inputs"], turn["outputs"])):
        state |= side if isinstance(side, dict) else {}
    fields = (_conversation_field(turn["outputs"]) for turn in reversed(history))
    if messages := messages_of(history):
        state[next(filter(None, fields), "messages")] = messages
    return dict(revived(state))


def _conversation_field(state: Any) -> str | None:
    if not (isinstance(state, dict) and (messages := find_messages(state))):
        return None
    first = as_recorded(messages[0])
    return next(
        (key for key, held in state.items() if isinstance(held, list) and first in held), None
    )
