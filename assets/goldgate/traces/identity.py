"""What makes two turns the same: what the app was asked, with its history."""

import re
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import Any

import orjson

from goldgate.jsontext import dumps, leaves
from goldgate.traces.history import Exchange, split_history
from goldgate.traces.messages import Message, as_message, blocks, find_messages, role, words
from goldgate.traces.pauses import answers_by_id
from goldgate.traces.requested import tool_calls, tool_result

# These tell one request from another, and say nothing of what was asked.
_BOOKKEEPING = re.compile(
    r"(request|req|session|thread|conversation|chat|trace|span|run|message|msg|turn|correlation"
    r"|checkpoint|interrupt|previous_response)[_-]?(uu)?id"
    r"|(request|current)?[_-]?(timestamp|datetime)|(request|current)[_-]?(time|date)|ts|now"
    r"|(created|sent|received|requested)[_-]?at|nonce|idempotency[_-]?key",
    re.IGNORECASE,
)
# Deeper in an input, a time or an id may be what the question is about.
_ENVELOPES = frozenset({"input", "inputs", "request", "metadata", "meta", "config", "configurable"})
_STAMP = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
)
_NOT_MEDIA = ("text", "tool", "function", "thinking", "reasoning")


def identity(inputs: dict[str, Any], history: Sequence[Exchange]) -> str:
    asked = _asked(inputs)
    earlier = [part for exchange in history for part in _earlier(exchange)]
    return exact_hash([earlier, asked] if earlier else asked)


def exact_hash(content: Any) -> str:
    return sha256(dumps(content, orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def asked_texts(example_inputs: Any) -> Iterator[str]:
    """The values that the identity rests on, less the app's side of the conversation."""
    is_object = isinstance(example_inputs, dict)
    inputs, history = split_history(example_inputs) if is_object else (example_inputs, [])
    for payload in (*(exchange["inputs"] for exchange in history), inputs):
        yield from (str(leaf) for leaf in leaves(_asked(payload, _spoken)) if leaf is not None)


def without_envelopes(payload: Any) -> Any:
    """With each message cut down to what it says, and every other value as it is."""
    if message := as_message(payload):
        return _essence(message)
    if isinstance(payload, dict):
        return {key: without_envelopes(value) for key, value in payload.items()}
    return list(map(without_envelopes, payload)) if isinstance(payload, list) else payload


def _essence(message: Message) -> Any:
    """Without its id, usage and other envelope, so that it is the same in any shape."""
    speaker = role(message)
    said = words(message) if speaker != "tool" else dumps(tool_result(message)[0]).decode()
    calls = [[call.name, call.args] for call in tool_calls([message])]
    media = [
        {key: value for key, value in block.items() if key != "id"}
        for block in blocks(message)
        if not any(word in str(block.get("type", "text")) for word in _NOT_MEDIA)
    ]
    return [speaker, said if speaker == "user" else _STAMP.sub("", said), calls, media]


def _spoken(message: Message) -> Any:
    return None if role(message) == "system" else words(message)


def _asked(inputs: Any, read: Callable[[Message], Any] = _essence) -> Any:
    def kept(value: Any, is_envelope: bool) -> Any:
        if message := as_message(value):
            return read(message)
        value = answers_by_id(value) or value
        if isinstance(value, list):
            return [kept(item, False) for item in value]
        if not isinstance(value, dict):
            return value
        return {
            key: kept(item, is_envelope and key in _ENVELOPES)
            for key, item in value.items()
            if not (is_envelope and _BOOKKEEPING.fullmatch(key))
        }

    asked = kept(inputs, True)
    # With nothing beside it, an id is the question.
    return asked if any(leaf is not None for leaf in leaves(asked)) else kept(inputs, False)


def _earlier(exchange: Exchange) -> list[Any]:
    """Messages are listed flat, as the same ones may have come in one run or in several."""
    parts: list[Any] = []
    for side in (exchange["inputs"], exchange["outputs"]):
        if messages := find_messages(side):
            parts += map(_essence, messages)
        elif any(leaf is not None for leaf in leaves(side)):
            parts.append(_asked(side))
    return parts
