"""Reads many paged queries at once, holding only a page per worker in memory."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Protocol

from goldgate.api.client import Api, Record


class Read(Protocol):
    """One request's worth of a query."""

    def __call__(self, api: Api, may_split: bool) -> "Page":
        """`may_split` says that workers are idle, so the rest may come as several reads."""


Page = tuple[list[Record], Sequence[Read]]


def crawl(api: Api, reads: Iterable[Read]) -> Iterator[list[Record]]:
    """Every page of `reads` and of the reads that follow them, in no particular order."""
    workers = api.settings.concurrency
    waiting = deque(reads)
    running: set[Future[Page]] = set()
    pool = ThreadPoolExecutor(workers)
    try:
        while waiting or running:
            may_split = len(waiting) + len(running) < workers
            while waiting and len(running) < workers:
                running.add(pool.submit(waiting.popleft(), api, may_split))
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for future in done:
                records, rest = future.result()
                waiting.extend(rest)
                yield records
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def side_by_side(api: Api, listings: Iterable[Iterator[list[Record]]]) -> Iterator[list[Record]]:
    """The pages of listings that can only be read in order, each still in its order."""
    return crawl(api, (partial(_next_page, listing) for listing in listings))


def _next_page(listing: Iterator[list[Record]], api: Api, may_split: bool) -> Page:
    page = next(listing, None)
    return ([], []) if page is None else (page, [partial(_next_page, listing)])
