"""Keeps our requests, from however many processes, under LangSmith's documented rate limits."""

import os
import time
from hashlib import sha256
from pathlib import Path
from threading import Event, Lock
from typing import BinaryIO

from filelock import FileLock
from limits import RateLimitItemPerSecond
from limits.errors import ConfigurationError, StorageError
from limits.storage import storage_from_string
from limits.strategies import MovingWindowRateLimiter
from platformdirs import user_cache_path

from goldgate.api.connection import Connection
from goldgate.errors import GoldgateError

REDIS_VARIABLE = "GOLDGATE_REDIS_URL"
FOLDER_VARIABLE = "GOLDGATE_BUDGET_DIR"

# Name: (path fragment, requests, seconds). The first match applies; the empty one matches all.
DOCUMENTED_LIMITS = {
    "run_queries": ("/runs/query", 300, 10),
    "repos": ("/repos", 100, 60),
    "other": ("", 2000, 60),
}


def shared_folder(connection: Connection, fallback: Path) -> Path:
    """Where all policies with that key keep their budget. A container may have no home for it."""
    chosen = os.environ.get(FOLDER_VARIABLE, "").strip()
    root = Path(chosen) if chosen else user_cache_path("goldgate") / "request_budget"
    folder = root.expanduser() / _account(connection)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        if chosen:
            raise
        return fallback
    return folder


def _account(connection: Connection) -> str:
    """LangSmith's limits are per key, and so are the budgets."""
    return sha256(f"{connection.host} {connection.api_key}".encode()).hexdigest()[:16]


class RequestBudget:
    """Shared through Redis if that is set, else by every process that gives the same folder."""

    def __init__(
        self, connection: Connection, share: float, folder: Path | None, cancelled: Event
    ) -> None:
        self._share = share
        self._cancelled = cancelled
        url = os.environ.get(REDIS_VARIABLE, "").strip()
        self._ledger = (
            _FileLedger(folder)
            if folder and not url
            else _StoreLedger(url or "memory://", connection)
        )

    def spend(self, path: str) -> None:
        """Wait until one more request to `path` fits."""
        name = next(name for name, limit in DOCUMENTED_LIMITS.items() if limit[0] in path)
        _, requests, seconds = DOCUMENTED_LIMITS[name]
        allowed = max(1, int(requests * self._share))
        while wait := self._ledger.take(name, allowed, seconds):
            if self._cancelled.wait(wait):
                return


class _FileLedger:
    """For each limit, a file of numbers: a count of requests, then a ring of the latest times."""

    RING = 2**16

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        # Threads of one process wait here, so that only one of them polls the file lock.
        self._threads = Lock()
        self._processes = FileLock(folder / "lock", poll_interval=0.002)
        for name in DOCUMENTED_LIMITS:
            (folder / name).touch()

    def take(self, name: str, allowed: int, seconds: int) -> float:
        """Records a request and returns 0, or returns the seconds until one may fit."""
        if allowed >= self.RING:
            return 0
        with self._threads, self._processes, (self._folder / name).open("r+b", 0) as file:
            count, now = _read(file, 0), time.time_ns()
            age = (now - _read(file, 1 + (count - allowed) % self.RING)) / 1e9
            if 0 <= age < seconds:  # Below 0, the clock has been set back.
                return seconds - age
            _write(file, 1 + count % self.RING, now)
            _write(file, 0, count + 1)
            return 0


def _read(file: BinaryIO, slot: int) -> int:
    file.seek(8 * slot)
    return int.from_bytes(file.read(8))


def _write(file: BinaryIO, slot: int, number: int) -> None:
    file.seek(8 * slot)
    file.write(number.to_bytes(8))


class _StoreLedger:
    """In Redis, or in this process's memory."""

    def __init__(self, url: str, connection: Connection) -> None:
        self._account = _account(connection)
        try:
            self._limiter = MovingWindowRateLimiter(storage_from_string(url, wrap_exceptions=True))
        except (ConfigurationError, ValueError):
            raise GoldgateError(
                f"{REDIS_VARIABLE} cannot be used. Give a redis:// URL, and `pip install redis`."
            ) from None

    def take(self, name: str, allowed: int, seconds: int) -> float:
        window = (RateLimitItemPerSecond(allowed, seconds, "goldgate"), self._account, name)
        try:
            if self._limiter.hit(*window):
                return 0
            return max(0.01, self._limiter.get_window_stats(*window).reset_time - time.time())
        except StorageError:
            raise GoldgateError(
                f"Cannot use the Redis server in {REDIS_VARIABLE}. Check its address and password."
            ) from None
