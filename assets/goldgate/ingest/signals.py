"""Notices, in a few requests, that a final has changed or a review has been completed.

LangSmith has no webhook for either, and no list of changes. Three cheap looks cover the finals:
the newest page shows new ones, the oldest one moves if any is cleared, and a run query finds
edits. All finals are read only when one of the three shows a change.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import orjson
from pydantic import BaseModel

from goldgate.api.client import PAGE_SIZE, Api, Record
from goldgate.api.failures import LangSmithFailure
from goldgate.api.feedback import FeedbackScope, read_feedback
from goldgate.api.items import items_path
from goldgate.api.runs import RunQuery
from goldgate.api.times import format_time
from goldgate.mirror.identity import content_hash

# How far LangSmith's clock, or its index of edits, may lag.
_SLACK = timedelta(minutes=2)
# Whatever the cheap looks miss, such as an edit to a thread's final, waits no longer than this.
_FULL_READ_EVERY = timedelta(minutes=15)
_LONGEST_RETENTION = timedelta(days=400)
_CONTENT = ("id", "modified_at", "score", "value", "comment", "correction")


class Finals(BaseModel):
    """All finals, as of the last time that they were read in full."""

    digest: str
    count: int
    newest_page: str
    read_at: datetime


class Signals(BaseModel):
    """Holds hashes and counts only, as Dagster stores it."""

    finals: Finals
    completed: dict[str, int]
    """Completed items, by queue id."""

    @property
    def digest(self) -> str:
        return content_hash(self.finals.digest, self.completed)


def read_signals(
    api: Api, project_id: str, keys: Sequence[str], queue_ids: Sequence[str], last: Signals | None
) -> Signals:
    completed = {id_: _completed(api, id_) for id_ in queue_ids}
    finals = _finals(api, project_id, keys, last.finals if last else None)
    return Signals(finals=finals, completed=completed)


def _completed(api: Api, queue_id: str) -> int:
    return int(api.get(f"{items_path(queue_id)}/count", status="archived")["count"])


def _finals(api: Api, project_id: str, keys: Sequence[str], last: Finals | None) -> Finals:
    def page(offset: int) -> list[Record]:
        query = {"session": [project_id], "key": list(keys), "limit": PAGE_SIZE, "offset": offset}
        return list(api.get("/api/v1/feedback", **query))

    now, rows = datetime.now(UTC), page(0)
    newest_page = _digest(rows)
    if len(rows) == PAGE_SIZE:
        if (
            last
            and now - last.read_at < _FULL_READ_EVERY
            and last.newest_page == newest_page
            and len(page(last.count - 1)) == 1
            and not _any_edited(api, project_id, keys, last.read_at - _SLACK)
        ):
            return last
        pages = read_feedback(api, project_id, FeedbackScope(keys=keys))
        rows = list({row["id"]: row for each in pages for row in each}.values())
    return Finals(digest=_digest(rows), count=len(rows), newest_page=newest_page, read_at=now)


def _any_edited(api: Api, project_id: str, keys: Sequence[str], since: datetime) -> bool:
    now = datetime.now(UTC)
    conditions = {
        "filter": f"in(feedback_key, {orjson.dumps(list(keys)).decode()})",
        "min_feedback_modified_at": format_time(since),
    }
    try:
        return bool(
            RunQuery(project_id, now - _LONGEST_RETENTION, now, ["ID"], conditions).read_all(api)
        )
    except LangSmithFailure as failure:
        if failure.status not in (400, 422, 501):
            raise
        return True  # This server cannot say.


def _digest(rows: list[Record]) -> str:
    by_id = sorted(rows, key=lambda row: str(row["id"]))
    return content_hash([[row.get(name) for name in _CONTENT] for row in by_id])
