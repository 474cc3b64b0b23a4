"""Finds chat messages in a payload, in the shapes of OpenAI, Anthropic, LangChain and Vercel."""

import re
from collections.abc import Collection
from typing import Any

Message = dict[str, Any]

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "AIMessageChunk"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
    "reasoning": "reasoning",
}
COMMON_ROLES = ("assistant", "user", "tool")
# A record of a person has a `role` too, but none of these.
_BODY = frozenset({"content", "parts", "tool_calls", "function_call", "summary", "call_id"})
_CONTAINERS = ("messages", "output", "outputs", "choices", "message", "generations", "input")


class _Rewritten(Message):
    """A message that was recorded in another form."""

    def __init__(self, fields: Message, recorded: Any) -> None:
        super().__init__(fields)
        self.recorded = recorded


def as_recorded(message: Message) -> Any:
    return message.recorded if isinstance(message, _Rewritten) else message


def role(message: Message) -> str | None:
    """`user`, `assistant`, `tool`, `system` or `reasoning`."""
    word = message.get("role") or message.get("type")
    if not isinstance(word, str):
        return None
    # The Responses API has an item for each call, and one for each result.
    if word.endswith("_call_output"):
        return "tool"
    return "assistant" if is_call_item(message) else _ROLES.get(word)


def is_call_item(message: Message) -> bool:
    kind = message.get("type")
    return isinstance(kind, str) and kind.endswith("_call") and kind != "tool_call"


def as_message(value: Any) -> Message | None:
    if isinstance(value, list):  # LangChain's ("user", "Hello")
        is_pair = len(value) == 2 and isinstance(value[0], str) and value[0] in _ROLES
        return _Rewritten({"role": value[0], "content": value[1]}, value) if is_pair else None
    if not isinstance(value, dict):
        return None
    is_item = is_call_item(value) and "id" in value and "status" in value
    if is_item or (role(value) and not _BODY.isdisjoint(value)):
        return value
    if "lc" in value and isinstance(fields := value.get("kwargs"), dict):
        kind = re.search(r"(\w+?)Message", str(value.get("id")))
        return _Rewritten(fields | {"type": kind[1].lower()}, value) if kind else None
    return None


def find_messages(payload: Any) -> list[Message]:
    """The conversation in a run's inputs or outputs, if there is one."""
    if message := as_message(payload):
        return [message]
    if isinstance(payload, list):
        found = []
        for item in payload:
            if isinstance(item, dict) and "content" in item and item.get("role") in COMMON_ROLES:
                found.append(item)
            else:
                found += find_messages(item)
        return found
    if isinstance(payload, dict):
        for key in dict.fromkeys([*_CONTAINERS, *payload]):
            if key in payload and (found := find_messages(payload[key])):
                return found
    return []


def as_reply(words: str) -> Message:
    return {"role": "assistant", "content": words}


def removals(inputs: Any) -> list[Message]:
    """LangGraph's `RemoveMessage`s, with which an app edits its conversation."""
    given = inputs.get("messages") if isinstance(inputs, dict) else None
    listed = given if isinstance(given, list) else ()
    return [each for each in listed if isinstance(each, dict) and each.get("type") == "remove"]


def without(payload: Any, messages: Collection[Message]) -> Any:
    """The payload less those messages, which `find_messages` found in it."""
    cut = {id(as_recorded(message)) for message in messages}

    def kept(value: Any) -> Any:
        if isinstance(value, list):
            return [kept(item) for item in value if id(item) not in cut]
        if isinstance(value, dict):
            return {key: kept(item) for key, item in value.items() if id(item) not in cut}
        return value

    return kept(payload) if cut else payload


def text(content: Any) -> str:
    """The words in a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text, content)))
    is_spoken = isinstance(content, dict) and content.get("type") != "reasoning"
    return text(content.get("text")) if is_spoken else ""


def words(message: Message) -> str:
    return text(message.get("content") or message.get("parts") or message.get("refusal"))


def blocks(message: Message) -> list[Message]:
    content = message.get("content")
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def is_question(message: Message) -> bool:
    """Anthropic sends a tool's result in a user's message too."""
    is_result = any(block.get("type") == "tool_result" for block in blocks(message))
    return role(message) == "user" and not is_result
