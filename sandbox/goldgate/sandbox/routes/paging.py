"""LangSmith's two kinds of paging: by offset in v1, and by cursor on newer routes."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import TypeVar

from pydantic import Field

from goldgate.sandbox.records import ApiError, Row, dumps, loads
from goldgate.sandbox.routes.call import Call, Params
from goldgate.sandbox.store.table import Position, Span

T = TypeVar("T")


class OffsetPage(Params):
    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(100, ge=1, le=100)

    def of(self, rows: Iterable[T]) -> list[T]:
        return list(islice(rows, self.offset, self.offset + self.limit))


class NamedPage(OffsetPage):
    name: str | None = None
    name_contains: str = ""

    def has_name(self, name: str) -> bool:
        return self.name in (None, name) and self.name_contains.casefold() in name.casefold()


class CursorPage(Params):
    cursor: str | None = None
    page_size: int = Field(20, ge=1, le=100)

    def reply(
        self,
        call: Call,
        span: Span,
        search: Callable[[Span], Iterable[tuple[Position, T]]],
        show: Callable[[T], Row],
    ) -> Row:
        """One page of a search. A cursor names the last row sent, so writes never shift a page."""
        last, follows_empty_page = _decode(self.cursor)
        if call.workspace.switches.empty_pages and not follows_empty_page:
            return {"items": [], "next_cursor": _encode(last, follows_empty_page=True)}
        found = list(islice(search(span.after(last)), self.page_size + 1))
        page = found[: self.page_size]
        reply: Row = {"items": [show(row) for _, row in page]}
        return reply | ({"next_cursor": _encode(page[-1][0])} if len(found) > len(page) else {})


def within(entries: Iterable[tuple[Position, T]], span: Span) -> Iterator[tuple[Position, T]]:
    """A search over entries too few to have an index."""
    inside = (entry for entry in entries if span.low <= entry[0] < span.high)
    return iter(sorted(inside, key=lambda entry: entry[0], reverse=span.newest_first))


def _encode(last: Position | None, follows_empty_page: bool = False) -> str:
    return urlsafe_b64encode(dumps([last, follows_empty_page])).decode()


def _decode(cursor: str | None) -> tuple[Position | None, bool]:
    if not cursor:
        return None, False
    try:
        last, follows_empty_page = loads(urlsafe_b64decode(cursor))
        position = (datetime.fromisoformat(last[0]), str(last[1])) if last else None
    except (ValueError, TypeError, LookupError):
        raise ApiError(400, "Invalid cursor") from None
    return position, follows_empty_page
