"""Keeps our requests under LangSmith's documented rate limits."""

import time
from threading import Event

from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

# Path fragment: (requests, seconds). The first match applies; the empty one matches all.
DOCUMENTED_LIMITS = {
    "/runs/query": (300, 10),
    "/repos": (100, 60),
    "": (2000, 60),
}


class RequestBudget:
    def __init__(self, share: float, cancelled: Event) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._cancelled = cancelled
        self._limits = {
            fragment: RateLimitItemPerSecond(max(1, int(requests * share)), seconds)
            for fragment, (requests, seconds) in DOCUMENTED_LIMITS.items()
        }

    def spend(self, path: str) -> None:
        """Wait until one more request to `path` fits."""
        fragment, limit = next(entry for entry in self._limits.items() if entry[0] in path)
        while not (self._limiter.hit(limit, fragment) or self._cancelled.is_set()):
            opens_at = self._limiter.get_window_stats(limit, fragment).reset_time
            self._cancelled.wait(max(0.01, opens_at - time.time()))
