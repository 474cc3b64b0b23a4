"""The tool calls that a model asked for in its messages, with the results that it was given."""

from collections.abc import Sequence
from typing import Any

from goldgate.traces.calls import ToolCall, arguments
from goldgate.traces.messages import COMMON_ROLES, Message, blocks, is_call_item, role, text

_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "tool-call")
_RESULT_BLOCKS = ("tool_result", "tool-result", "tool-error")
_OWN_CALL_ITEMS = ("function_call", "custom_tool_call")


def tool_calls(messages: Sequence[Message]) -> list[ToolCall]:
    """Every call in a conversation, in order, with its result."""
    calls: list[ToolCall] = []
    # Models reuse call ids, so a result belongs to the latest batch that awaits its id.
    awaiting: dict[str, list[ToolCall]] = {}
    follows_call_item = False
    for message in messages:
        speaker, content = message.get("role"), message.get("content")
        if len(message) == 2 and speaker != "tool" and isinstance(content, str):
            follows_call_item = False
            continue  # Only words.
        is_item = False
        if speaker not in COMMON_ROLES:
            speaker, is_item = role(message), is_call_item(message)
        is_parallel, follows_call_item = is_item and follows_call_item, is_item
        if speaker == "assistant":
            for request in (message,) if is_item else _requests(message):
                call = _item_call(request) if is_item else _requested_call(request)
                call_id = str(_named_id(request) or request.get("id") or "")
                awaiting[call_id] = [*awaiting.get(call_id, ()), call] if is_parallel else [call]
                calls.append(call)
                call.is_parallel, is_parallel = is_parallel, True
        if isinstance(content, list) and (answers := _result_blocks(message)):
            for answer in answers:
                _settle(awaiting, answer)
        elif speaker == "tool":
            _settle(awaiting, message)
    return calls


def _settle(awaiting: dict[str, list[ToolCall]], answer: Message) -> None:
    answered = answer.get("tool_call_id") or answer.get("tool_use_id") or _named_id(answer)
    if waiting := awaiting.get(str(answered or "")):
        result, is_error = tool_result(answer)
        waiting.pop(0).settle(result, is_error)


def tool_result(message: Message) -> tuple[Any, bool]:
    """What a tool message or result block holds, and whether it is marked as an error."""
    content = message.get("content", message.get("output"))
    is_error = message.get("status") == "error" or message.get("is_error") is True
    if isinstance(content, list):
        content = text(content) or content
    elif "toolCallId" in message:  # Vercel's, which tags the value with its kind.
        is_error = "error" in message or message.get("isError") is True
        content = message.get("error", message.get("result", content))
        if isinstance(content, dict) and "type" in content and content.keys() <= _TAGGED:
            is_error |= content["type"] not in ("text", "json", "content")
            content = content.get("value")
    return content, is_error


_TAGGED = {"type", "value", "reason"}


def _named_id(message: Message) -> Any:
    return message.get("call_id") or message.get("toolCallId")


def _result_blocks(message: Message) -> list[Message]:
    """Anthropic's own tools have results such as `web_search_tool_result`."""
    return [block for block in blocks(message) if str(block.get("type")).endswith(_RESULT_BLOCKS)]


def _requests(message: Message) -> list[Message]:
    """LangChain repeats a provider's calls in its own fields, so only one source is read."""
    requests = message.get("tool_calls") or []
    if invalid := message.get("invalid_tool_calls"):
        requests = [requests, invalid]
    return _objects(
        requests
        or [block for block in blocks(message) if block.get("type") in _CALL_BLOCKS]
        or message.get("function_call")
    )


def _objects(value: Any) -> list[Message]:
    if not isinstance(value, list):
        return [value] if isinstance(value, dict) else []
    for item in value:
        if not isinstance(item, dict):
            return [found for item in value for found in _objects(item)]
    return value


def _requested_call(request: Message) -> ToolCall:
    body = request.get("function") or request.get("custom")
    if not isinstance(body, dict):
        body = request
    given = body.get("arguments") or body.get("args") or body.get("input")
    name = body.get("name") or body.get("toolName")
    return ToolCall(name if isinstance(name, str) else "", arguments(given))


def _item_call(item: Message) -> ToolCall:
    """An item of the Responses API. One that OpenAI ran itself holds its own result."""
    call = _requested_call(item)
    if item["type"] not in _OWN_CALL_ITEMS:
        call.name, call.is_indirect = call.name or item["type"].removesuffix("_call"), True
        if item.get("error") or item.get("status") == "failed":
            call.settle(item.get("error"), has_raised=True)
        elif "call_id" not in item and item.get("status", "completed") == "completed":
            call.settle(item.get("output"))
    return call
