"""JSON that comes from users: read and written without rounding a number, to a limited depth."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import isfinite
from typing import Any

import orjson

MAX_DEPTH = 200
"""orjson writes 254 levels. The rest is room for the rows and requests that wrap a trace."""

_ROOM = 254 - MAX_DEPTH
_DIGITS_OF_A_FLOAT = 17
_AS_ZEROS = bytes.maketrans(b"123456789.", b"0" * 10)
_LONG_NUMBER = b"0" * (_DIGITS_OF_A_FLOAT + 2)


def _integer(digits: str) -> int | Decimal:
    number = Decimal(digits)
    return int(number) if -(2**63) <= number < 2**64 else number


def _fraction(written: str) -> float | Decimal:
    digits = written.lower().partition("e")[0].replace(".", "").strip("-0")
    fits = len(digits) <= _DIGITS_OF_A_FLOAT and isfinite(float(written))
    return float(written) if fits else Decimal(written)


parse_exactly = json.JSONDecoder(parse_int=_integer, parse_float=_fraction).decode
"""Slower than `loads`, and accepts half an emoji."""


def loads(text: bytes | str) -> Any:
    """A number that 64 bits cannot hold is a `Decimal`. orjson alone would round it."""
    content = orjson.loads(text)
    written = text.encode() if isinstance(text, str) else text
    long_number = written.translate(_AS_ZEROS).partition(_LONG_NUMBER)[1]  # Faster than `in`.
    return parse_exactly(written.decode()) if long_number else content


def dumps(value: Any, option: int | None = None) -> bytes:
    return orjson.dumps(value, _as_number, option)


def _as_number(value: Any) -> orjson.Fragment:
    if not isinstance(value, Decimal):
        raise TypeError
    return orjson.Fragment(str(value))


def leaves(value: Any) -> Iterator[Any]:
    """Every value that is neither an object nor an array, in order."""
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
        else:
            yield value


def has_long_number(value: Any) -> bool:
    return any(isinstance(leaf, Decimal) for leaf in leaves(value))


def json_array(values: Sequence[Any]) -> bytes:
    """Raises orjson's error for too much recursion if one of the values is past the limit."""
    wrapped: Any = values
    for _ in range(_ROOM - 1):
        wrapped = [wrapped]
    return dumps(wrapped)[_ROOM - 1 : 1 - _ROOM]


def decoded(value: Any) -> Any:
    """The JSON that a string holds. Any other string, or one past the limit, stays text."""
    if not isinstance(value, str):
        return value
    try:
        content = loads(value)
        # Each level takes two brackets, so a shorter text need not be counted.
        if len(value) > 2 * MAX_DEPTH and value.count("{") + value.count("[") > MAX_DEPTH:
            json_array([content])
    except (orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError):
        return value
    return content
