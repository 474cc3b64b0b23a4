"""Where a LangGraph stopped to wait for a person, and what they answered."""

import ast
import re
from contextlib import suppress
from typing import Any

from pydantic_core import to_jsonable_python

from goldgate.traces.calls import ToolCall
from goldgate.traces.messages import find_messages, role
from goldgate.traces.requested import tool_calls

_INTERRUPT_ID = re.compile(r"[0-9a-f]{32}")
_QUESTION = re.compile(r"Interrupt\(value=(.{1,10000}?), id='")


def question_in(error: str) -> Any:
    """What `interrupt()` was given, which a trace holds only as Python prints it."""
    if found := _QUESTION.search(error):
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return to_jsonable_python(ast.literal_eval(found[1]), fallback=str)
    return None


def answers_by_id(resume: Any) -> list[Any]:
    """The answers, if each is addressed to one pause."""
    is_addressed = isinstance(resume, dict) and all(map(_INTERRUPT_ID.fullmatch, resume))
    return list(resume.values()) if is_addressed else []


def awaited_calls(outputs: Any) -> list[ToolCall]:
    """The requests at which a conversation stops. One message alone is only a model's reply."""
    messages = find_messages(outputs)
    last = max((at for at, each in enumerate(messages) if role(each) == "assistant"), default=0)
    return [call for call in tool_calls(messages[last:]) if last and call.outcome == "unknown"]
