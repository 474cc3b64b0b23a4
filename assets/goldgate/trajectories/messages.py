"""Reads chat messages in the shapes of OpenAI (Chat and Responses), Anthropic and LangChain."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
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
_KNOWN_ROLES = {"user", "assistant", "tool", "system", "developer", "reasoning"}
_CONTAINERS = ("messages", "output", "outputs", "choices", "message", "generations", "input")
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call")


def role(message: Message) -> str:
    word = str(message.get("role") or message.get("type"))
    return _ROLES.get(word, word)


def find_messages(payload: Any) -> list[Message]:
    """The conversation in a run's inputs or outputs, if there is one."""
    if isinstance(payload, list):
        if len(payload) == 2 and isinstance(payload[0], str):  # LangChain's ("user", "Hello")
            payload = {"role": payload[0], "content": payload[1]}
        else:
            return [message for item in payload for message in find_messages(item)]
    if not isinstance(payload, dict):
        return []
    if role(payload) in _KNOWN_ROLES:
        return [payload]
    if "lc" in payload and isinstance(fields := payload.get("kwargs"), dict):
        kind = str(payload.get("id", [""])[-1]).partition("Message")[0].lower()
        return find_messages(fields | {"type": kind})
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
    awaiting: dict[str, deque[ToolCall]] = defaultdict(deque)
    follows_call_item = False
    for message in messages:
        speaker = role(message)
        if speaker == "assistant":
            is_item = message.get("type") == "function_call"
            is_parallel = is_item and follows_call_item
            follows_call_item = is_item
            for call_id, call in _requests(message):
                if not is_parallel:
                    awaiting[call_id].clear()
                call.is_parallel, is_parallel = is_parallel, True
                awaiting[call_id].append(call)
                calls.append(call)
            continue
        follows_call_item = False
        for answer in [message] if speaker == "tool" else _blocks(message, ("tool_result",)):
            answered = answer.get("tool_call_id") or answer.get("tool_use_id")
            if waiting := awaiting[str(answered or answer.get("call_id") or "")]:
                result, has_raised = tool_result(answer)
                waiting.popleft().settle(result, has_raised=has_raised)
    return calls


def _blocks(message: Message, types: tuple[str, ...]) -> list[Message]:
    content = message.get("content")
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") in types]


def _requests(message: Message) -> Iterator[tuple[str, ToolCall]]:
    """LangChain repeats a provider's calls in its own fields, so only one source is read."""
    if message.get("type") == "function_call":
        requests = [message]
    else:
        requests = (
            _listed(message.get("tool_calls")) + _listed(message.get("invalid_tool_calls"))
            or _blocks(message, _CALL_BLOCKS)
            or _listed(message.get("function_call"))
        )
    for request in requests:
        body = request["function"] if isinstance(request.get("function"), dict) else request
        given = body.get("arguments") or body.get("args") or body.get("input")
        call_id = request.get("call_id") or request.get("id") or ""
        yield str(call_id), ToolCall(str(body.get("name")), arguments(given))


def _listed(value: Any) -> list[Message]:
    if not value:
        return []
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]
