"""Example ids that can be worked out again, so that no retry makes a second example.

LangSmith never frees an id. An example that returns after its removal therefore takes the next
generation, which is written in the id's last four digits.
"""

import json
import re
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from typing import Any
from uuid import UUID, uuid5

import orjson

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_WHOLE_FLOAT = re.compile(r"\.0[],}]|e\+")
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
    if _WHOLE_FLOAT.search(written):
        written = _in_order(json.loads(written, parse_float=_number))
    return sha256(written.encode()).hexdigest()[:16]


def same_content(first: Any, second: Any) -> bool:
    """Whether the two have one `content_hash`. Nearly all that do also have the same JSON."""
    with suppress(orjson.JSONEncodeError):
        written = {orjson.dumps(each, option=orjson.OPT_SORT_KEYS) for each in (first, second)}
        if len(written) == 1:
            return True
    return content_hash(first) == content_hash(second)


def is_run_id(value: object) -> bool:
    return isinstance(value, str) and _UUID.fullmatch(value) is not None
