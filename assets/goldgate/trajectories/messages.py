"""Reads chat messages in the shapes of OpenAI (Chat and Responses), Anthropic and LangChain."""

import re
from collections.abc import Sequence
from typing import Any

from goldgate.trajectories.calls import ToolCall, arguments

Message = dict[str, Any]

_ROLES = {
    "human": "user",
    "ai": "assistant",
    "function": "tool",
    "function_call": "assistant",
    "function_call_output": "tool",
}
_COMMON_ROLES = ("assistant", "user", "tool")
_KNOWN_ROLES = {*_COMMON_ROLES, "system", "developer", "reasoning"}
_CONTAINERS = ("messages", "output", "outputs", "choices", "message", "generations", "input")
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call")


def role(message: Message) -> str:
    word = str(message.get("role") or message.get("type"))
    return _ROLES.get(word, word)


def find_messages(payload: Any) -> list[Message]:
    """The conversation in a run's inputs or outputs, if there is one."""
    if isinstance(payload, list):
        if len(payload) == 2 and isinstance(payload[0], str):  # LangChain's ("user", "Hello")
            return find_messages({"role": payload[0], "content": payload[1]})
        found = []
        for item in payload:
            if isinstance(item, dict) and item.get("role") in _COMMON_ROLES:
                found.append(item)
            else:
                found += find_messages(item)
        return found
    if not isinstance(payload, dict):
        return []
    if role(payload) in _KNOWN_ROLES:
        return [payload]
    if "lc" in payload and isinstance(fields := payload.get("kwargs"), dict):
        kind = re.search(r"(\w+?)Message", str(payload.get("id")))
        return find_messages(fields | {"type": kind[1].lower()}) if kind else []
    for key in _CONTAINERS:
        if key in payload and (found := find_messages(payload[key])):
            return found
    return []


def text(content: Any) -> str:
    """The words in a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text, content)))
    return text(content.get("text")) if isinstance(content, dict) else ""


def tool_result(message: Message) -> tuple[Any, bool]:
    """What a tool message or result block holds, and whether it is marked as an error."""
    content = message.get("content", message.get("output"))
    if isinstance(content, list):
        content = text(content) or content
    return content, message.get("status") == "error" or message.get("is_error") is True


def tool_calls(messages: Sequence[Message]) -> list[ToolCall]:
    """Every call in a conversation, in order, with its result."""
    calls: list[ToolCall] = []
    # Models reuse call ids, so a result belongs to the latest batch that awaits its id.
    awaiting: dict[str, list[ToolCall]] = {}
    follows_call_item = False
    for message in messages:
        speaker, content = message.get("role"), message.get("content")
        if len(message) == 2 and speaker != "tool" and isinstance(content, str):
            continue  # Only words.
        if speaker not in _COMMON_ROLES:
            speaker = role(message)
        # The Responses API has an item for each call, where others have a list in one message.
        is_call_item = message.get("type") == "function_call"
        is_parallel, follows_call_item = is_call_item and follows_call_item, is_call_item
        if speaker == "assistant":
            for request in (message,) if is_call_item else _requests(message):
                call = _requested_call(request)
                call_id = str(request.get("call_id") or request.get("id") or "")
                awaiting[call_id] = [*awaiting.get(call_id, ()), call] if is_parallel else [call]
                calls.append(call)
                call.is_parallel, is_parallel = is_parallel, True
            continue
        for answer in (message,) if speaker == "tool" else _blocks(message, ("tool_result",)):
            answered = answer.get("tool_call_id") or answer.get("tool_use_id")
            if waiting := awaiting.get(str(answered or answer.get("call_id") or "")):
                result, has_raised = tool_result(answer)
                waiting.pop(0).settle(result, has_raised)
    return calls


def _blocks(message: Message, types: tuple[str, ...]) -> list[Message]:
    content = message.get("content")
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") in types]


def _requests(message: Message) -> list[Message]:
    """LangChain repeats a provider's calls in its own fields, so only one source is read."""
    requests = message.get("tool_calls") or []
    if invalid := message.get("invalid_tool_calls"):
        requests = [requests, invalid]
    requests = requests or _blocks(message, _CALL_BLOCKS) or message.get("function_call")
    return _objects(requests)


def _objects(value: Any) -> list[Message]:
    if not isinstance(value, list):
        return [value] if isinstance(value, dict) else []
    for item in value:
        if not isinstance(item, dict):
            return [found for item in value for found in _objects(item)]
    return value


def _requested_call(request: Message) -> ToolCall:
    body = request.get("function")
    if not isinstance(body, dict):
        body = request
    given = body.get("arguments") or body.get("args") or body.get("input")
    return ToolCall(str(body.get("name")), arguments(given))
