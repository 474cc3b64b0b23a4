"""Reads feedback without losing rows that move between pages.

The route pages by offset, so a deletion during the read would skip a row. Rows come newest
first, so we page by time instead: each request ends where the last page did.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.parse import quote

from goldgate.api.client import PAGE_SIZE, Api, Record
from goldgate.api.crawl import Page, Read, crawl
from goldgate.api.failures import LangSmithFailure
from goldgate.api.times import format_time, parse_time

_PATH = "/api/v1/feedback"
_TICK = timedelta(microseconds=1)
_RUNS_PER_REQUEST = 100  # About 4 kB of URL.
_STRIDE = PAGE_SIZE - 10
_FRUITLESS_ROUNDS = 10  # Ends the retries if the rows never reach the total.
_PAGES_WORTH_SPLITTING = 6
_FURTHEST_GUESS = timedelta(days=1000)  # The oldest row's age, for a read with no start.


@dataclass(frozen=True)
class FeedbackScope:
    """Which of a project's feedback to read. None means any; an empty list means nothing."""

    start: datetime | None = None
    end: datetime | None = None
    """Exclusive. Both bound the creation time."""
    sources: Sequence[str] | None = None
    keys: Sequence[str] | None = None
    run_ids: Sequence[str] | None = None
    thread_ids: Sequence[str] | None = None


def read_feedback(api: Api, project_id: str, scope: FeedbackScope) -> Iterator[list[Record]]:
    """Every row in scope, at least once."""
    newest = scope.end - _TICK if scope.end else None
    return crawl(api, (_ByTime(f, scope.start, newest) for f in _filters(project_id, scope)))


def feedback_by_id(api: Api, ids: Iterable[str]) -> list[Record]:
    """Those of the rows that still exist."""
    return [row for page in crawl(api, (partial(_read_one, id_) for id_ in ids)) for row in page]


def _filters(project_id: str, scope: FeedbackScope) -> list[Record]:
    # The SDK leaves an empty list out of the query, which would ask for everything.
    if any(given is not None and not given for given in (scope.sources, scope.keys)):
        return []
    common = {"session": [project_id], "source": scope.sources, "key": scope.keys}
    if scope.thread_ids is not None:
        return [{**common, "feedback_thread_id": thread} for thread in scope.thread_ids]
    if (runs := scope.run_ids) is not None:
        starts = range(0, len(runs), _RUNS_PER_REQUEST)
        return [{**common, "run": list(runs[at : at + _RUNS_PER_REQUEST])} for at in starts]
    return [common]


@dataclass(frozen=True)
class _ByTime:
    filters: Record
    oldest: datetime | None
    newest: datetime | None

    def page(self, api: Api, offset: int = 0) -> list[Record]:
        reply = api.get(
            _PATH,
            **self.filters,
            min_created_at=self.oldest and format_time(self.oldest),
            max_created_at=self.newest and format_time(self.newest),
            limit=PAGE_SIZE,
            offset=offset,
        )
        return api.records(reply, _PATH)

    def __call__(self, api: Api, may_split: bool) -> Page:
        rows = self.page(api)
        if len(rows) < PAGE_SIZE:
            return rows, []
        times = [time for row in rows if (time := parse_time(row.get("created_at")))]
        # Go servers write an unset time as the year 1, from which there is no stepping back.
        if not times or times != sorted(times, reverse=True) or times[-1].year < 2000:
            return rows, [_ByOffset(self)]
        first, last = times[0], times[-1]
        if first == last:
            # More rows share this instant than a page holds, and only offsets reach them.
            instant = _ByOffset(replace(self, oldest=last, newest=last))
            return rows, [instant, *self._up_to(last - _TICK)]
        worth_splitting = (first - last) * _PAGES_WORTH_SPLITTING
        oldest = self.oldest or last - min(8 * worth_splitting, _FURTHEST_GUESS)
        if may_split and last - oldest > worth_splitting:
            middle = oldest + (last - oldest) / 2
            return rows, [replace(self, oldest=middle, newest=last), *self._up_to(middle - _TICK)]
        return rows, self._up_to(last)

    def _up_to(self, newest: datetime) -> list[Read]:
        is_empty = newest < (self.oldest or datetime.min.replace(tzinfo=UTC))
        return [] if is_empty else [replace(self, newest=newest)]


@dataclass(frozen=True)
class _ByOffset:
    """For rows that time cannot tell apart.

    Pages overlap: one that holds no row seen so far has slid past some, so we step back. The
    last page tells how many rows there are. If the server shuffled some out of sight between
    pages, we go round again.
    """

    window: _ByTime
    offset: int = 0
    seen: set[str] = field(default_factory=set)
    """Shared along this chain of reads, which run one at a time."""
    seen_by_round: tuple[int, ...] = ()

    def __call__(self, api: Api, may_split: bool) -> Page:
        rows = self.window.page(api, self.offset)
        ids = {str(row.get("id") or row) for row in rows}
        if self.offset and self.seen.isdisjoint(ids):
            return rows, [replace(self, offset=self.offset - _STRIDE)]
        self.seen.update(ids)
        if len(rows) == PAGE_SIZE:
            return rows, [replace(self, offset=self.offset + _STRIDE)]
        is_complete = len(self.seen) >= self.offset + len(rows)
        if is_complete or self.seen_by_round.count(len(self.seen)) >= _FRUITLESS_ROUNDS:
            return rows, []
        return rows, [replace(self, offset=0, seen_by_round=(*self.seen_by_round, len(self.seen)))]


def _read_one(feedback_id: str, api: Api, may_split: bool) -> Page:
    try:
        return [api.get(f"{_PATH}/{quote(feedback_id, safe='')}")], []
    except LangSmithFailure as failure:
        if failure.status != 404:
            raise
        return [], []
