"""How deep JSON from LangSmith may go."""

from collections.abc import Sequence
from typing import Any

import orjson

MAX_DEPTH = 200
"""orjson writes 254 levels. The rest is room for the rows and requests that wrap a trace."""

_ROOM = 254 - MAX_DEPTH


def json_array(values: Sequence[Any]) -> bytes:
    """Raises orjson's error for too much recursion if one of the values is past the limit."""
    wrapped: Any = values
    for _ in range(_ROOM - 1):
        wrapped = [wrapped]
    return orjson.dumps(wrapped)[_ROOM - 1 : 1 - _ROOM]


def is_too_deep(value: Any, text: bytes) -> bool:
    """`text` is the value as JSON. Most have too few brackets to need a closer look."""
    if text.count(b"{") + text.count(b"[") <= MAX_DEPTH:
        return False
    try:
        json_array([value])
    except orjson.JSONEncodeError:
        return True
    return False


def decoded(value: Any) -> Any:
    """The JSON that a string holds. Any other string, or one past the limit, stays text."""
    if not isinstance(value, str):
        return value
    try:
        content = orjson.loads(value)
    except orjson.JSONDecodeError:
        return value
    return value if len(value) > MAX_DEPTH and is_too_deep(content, value.encode()) else content
