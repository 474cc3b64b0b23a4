"""Who wrote a text, which decides how little it takes to call a word a name."""

from enum import IntEnum
from typing import Any


class Author(IntEnum):
    PROGRAM = 0
    """Keys and numbers, which are not prose."""
    MANUAL = 1
    """Prompts, retrieved documents and tool descriptions."""
    STEP = 2
    """A model's prompt inside the app, where a "user" message is often a filled template."""
    APP = 3
    """Replies and tool results."""
    PERSON = 4
    """What a customer or a reviewer typed."""


_BY_ROLE = {
    **dict.fromkeys(("user", "human", "customer", "HumanMessage"), Author.PERSON),
    **dict.fromkeys(("assistant", "ai", "model", "AIMessage", "AIMessageChunk"), Author.APP),
    **dict.fromkeys(("tool", "tool_result", "function_call_output", "ToolMessage"), Author.APP),
    **dict.fromkeys(("function_call", "tool_call", "tool_use"), Author.APP),
    **dict.fromkeys(("system", "developer", "SystemMessage", "Document"), Author.MANUAL),
    # The types of JSON Schema, whose descriptions are written for the model.
    **dict.fromkeys(("string", "integer", "number", "boolean", "array"), Author.MANUAL),
}
_MANUAL_KEYS = (
    "page_content pageContent documents docs sources system system_prompt "
    "instructions tools functions"
)
_BY_KEY = {
    **dict.fromkeys(("user", "human", "user_message", "customer_message"), Author.PERSON),
    **dict.fromkeys(_MANUAL_KEYS.split(), Author.MANUAL),
}


def of_role(role: Any, around: Author) -> Author:
    return _within(_BY_ROLE.get(role) if isinstance(role, str) else None, around)


def of_entries(record: dict[str, Any], around: Author) -> list[Author]:
    if _BY_KEY.keys().isdisjoint(record):
        return [around] * len(record)
    return [_within(_BY_KEY.get(key), around) for key in record]


def _within(author: Author | None, around: Author) -> Author:
    if author is None:
        return around
    return min(author, around) if around == Author.STEP else author


def of_record(record: dict[str, Any], around: Author) -> Author:
    """Reads a message's role, as OpenAI, Anthropic or LangChain write it."""
    if "lc" in record and isinstance(path := record.get("id"), list) and path:
        return of_role(path[-1], around)
    return of_role(record.get("role") or record.get("type"), around)
