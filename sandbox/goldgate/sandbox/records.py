"""What every part of the sandbox shares: rows, their times, their JSON, and refusals."""

import json
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

import orjson

from goldgate import jsontext

Row = dict[str, Any]
T = TypeVar("T")

WORKSPACE_ID = "5a4db0c5-0000-4000-8000-000000000001"
ORGANIZATION_ID = "5a4db0c5-0000-4000-8000-000000000002"
FOUNDED = "2020-01-01T00:00:00"
"""The creation time of whatever a scenario leaves undated."""


class ApiError(Exception):
    """A refusal, as LangSmith would send it."""

    def __init__(self, status: int, detail: str | list[Row]) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail


def find(rows: Mapping[str, T], key: str, kind: str) -> T:
    if key not in rows:
        raise ApiError(404, f"{kind} {key} not found")
    return rows[key]


def new_id() -> str:
    return str(uuid.uuid4())


def stable_id(*parts: object) -> str:
    """An id that is the same each time a scenario is served."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, ascii(parts)))


def now() -> datetime:
    return datetime.now(UTC)


def to_time(value: object) -> datetime | None:
    """The moment that a value names, or None if it is malformed. No zone means UTC."""
    try:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def first_time(row: Row, *fields: str) -> datetime:
    """Where a row is filed. One with a malformed time must still turn up in some window."""
    for field in fields:
        if time := to_time(row.get(field)):
            return time
    return now()


def v1_time(time: datetime) -> str:
    return time.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")


def v2_time(time: datetime) -> str:
    return v1_time(time) + "Z"


def as_row(value: object) -> Row:
    """A nested object, which a malformed record may hold something else in place of."""
    return value if isinstance(value, dict) else {}


def without_nulls(row: Row) -> Row:
    return {field: value for field, value in row.items() if value is not None}


# orjson refuses lone surrogates and integers past 64 bits, both of which real traces hold.
def dumps(value: object) -> bytes:
    try:
        return jsontext.dumps(value)
    except orjson.JSONEncodeError:
        return json.dumps(value, default=str).encode()


def loads(text: bytes | str) -> Any:
    try:
        return jsontext.loads(text)
    except orjson.JSONDecodeError:
        return json.loads(text)
