"""Example ids that can be worked out again, so that no retry makes a second example.

LangSmith never frees an id. An example that returns after its removal therefore takes the next
generation, which is written in the id's last four digits.
"""

import json
import re
from functools import lru_cache
from hashlib import sha256
from typing import Any
from uuid import UUID, uuid5

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_WHOLE_FLOAT_MARKS = (".0]", ".0,", ".0}", "e+")
_in_order = json.JSONEncoder(sort_keys=True).encode


@lru_cache(maxsize=100_000)  # A publication works each out several times.
def example_id(dataset_id: str, key: str, generation: int = 0) -> str:
    return f"{stem(str(uuid5(UUID(dataset_id), key)))}{generation:04x}"


def stem(an_id: str) -> str:
    """What all generations of an id share."""
    return an_id[:-4]


def next_generation(an_id: str) -> str:
    return f"{stem(an_id)}{int(an_id[-4:], 16) + 1:04x}"


def _number(written: str) -> float:
    return int(number) if (number := float(written)).is_integer() else number


def content_hash(*values: Any) -> str:
    """Ignores what a server may change: the order of keys, and 1.0 for 1. True is not 1."""
    written = _in_order(values)
    if any(mark in written for mark in _WHOLE_FLOAT_MARKS):
        written = _in_order(json.loads(written, parse_float=_number))
    return sha256(written.encode()).hexdigest()[:16]


def is_run_id(value: object) -> bool:
    return isinstance(value, str) and _UUID.fullmatch(value) is not None
