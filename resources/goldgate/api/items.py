"""Reads the items of an annotation queue."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial

from goldgate.api.client import Api, Record
from goldgate.api.crawl import Page, crawl
from goldgate.api.failures import LangSmithFailure
from goldgate.api.times import format_time, parse_time


def items_path(queue_id: str) -> str:
    return f"/api/v1/platform/annotation-queues/{queue_id}/items"


def open_items(api: Api, queue_id: str) -> list[Record]:
    def listed(*statuses: str) -> list[Record]:
        pages = (api.cursor_pages(items_path(queue_id), status=status) for status in statuses)
        return [item for listing in pages for page in listing for item in page]

    try:
        return listed("open")
    except LangSmithFailure as failure:
        if failure.status not in (400, 422):
            raise
        return listed("needs_my_review", "needs_others_review")  # Servers without `open`.


def archived_items(api: Api, queue_id: str, since: datetime | None) -> Iterator[list[Record]]:
    """At least the items completed after `since`, or else all of them.

    The listing cannot filter by completion time, but the count can. Reading until the count is
    reached is right in any order, and cheap when the latest come first.
    """
    path = items_path(queue_id)
    pages = api.cursor_pages(path, status="archived")
    if since is None:
        yield from pages
        return
    until = datetime.now(UTC)
    span = {"start_time": format_time(since), "end_time": format_time(until)}
    expected = api.get(f"{path}/count", status="archived", **span)["count"]
    found: set[str | None] = set()
    for page in pages:
        yield page
        for item in page:
            if since < (parse_time(item.get("last_reviewed_time")) or since) < until:
                found.add(item.get("id"))
        if len(found) >= expected:
            return


def item_finals(api: Api, items: Iterable[tuple[str, str]]) -> Iterator[list[Record]]:
    """The built-in finals of each (queue id, item id), which say who set them."""
    return crawl(api, (partial(_read_finals, *item) for item in items))


def _read_finals(queue_id: str, item_id: str, api: Api, may_split: bool) -> Page:
    try:
        keys = api.get(f"{items_path(queue_id)}/{item_id}/reviews").get("keys") or []
    except LangSmithFailure as failure:
        if failure.status not in (404, 501):  # An open item, or a server without finals.
            raise
        keys = []
    return [{"id": item_id, "finals": [key for key in keys if key.get("has_final")]}], []
