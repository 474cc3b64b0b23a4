"""Locks between machines: Redis keys that expire unless their holder keeps renewing them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from redis import Redis, RedisError
from redis.exceptions import LockError
from redis.lock import Lock

from goldgate.api.budget import REDIS_VARIABLE
from goldgate.errors import GoldgateError, UsageError

LEASE_SECONDS = 60.0


class Leases:
    def __init__(self, lake_url: str) -> None:
        self._lake_url = lake_url
        try:
            self._redis = Redis.from_url(os.environ.get(REDIS_VARIABLE, "").strip())
        except ValueError:
            raise UsageError(
                f"lake_url: a shared lake keeps its locks in Redis. Set {REDIS_VARIABLE} to a "
                "redis:// URL."
            ) from None

    @contextmanager
    def holding(self, work: str) -> Iterator[None]:
        name = f"goldgate/lock/{self._lake_url}/{work}"
        lock = self._redis.lock(name, timeout=LEASE_SECONDS, thread_local=False)
        with _explained(work):
            lock.acquire()
        finished = Event()
        renewal = Thread(target=_renew, args=(lock, finished), daemon=True)
        renewal.start()
        try:
            yield
        finally:
            finished.set()
            renewal.join()
            with _explained(work):
                lock.release()


def _renew(lock: Lock, finished: Event) -> None:
    while not finished.wait(LEASE_SECONDS / 6):
        with suppress(RedisError):  # The next try may succeed. If none does, the release says so.
            lock.reacquire()


@contextmanager
def _explained(work: str) -> Iterator[None]:
    try:
        yield
    except LockError:
        raise GoldgateError(
            f"The lock on {work} lapsed, so another job may have overlapped this one. Run it again."
        ) from None
    except RedisError:
        raise GoldgateError(
            f"Cannot use the Redis server in {REDIS_VARIABLE}. Check its address and password."
        ) from None
