"""Sets the requests that Redis admitted beside those that reached the sandbox.

Arrivals alone cannot show that a budget was kept: a request that is slow to arrive lands in the
window of later ones.
"""

import time
from bisect import bisect_left
from contextlib import suppress
from threading import Thread

from redis import Redis, RedisError
from redis.client import Monitor

from goldgate.api.budget import DOCUMENTED_LIMITS
from goldgate.sandbox import Request


class Traffic(list[Request]):
    """Serves as the sandbox's request log, and follows Redis until that stops."""

    def __init__(self, redis_url: str) -> None:
        super().__init__()
        self._admitted: dict[str, list[float]] = {name: [] for name in DOCUMENTED_LIMITS}
        self._arrived: dict[str, list[float]] = {name: [] for name in DOCUMENTED_LIMITS}
        monitor = Redis.from_url(redis_url, socket_timeout=None).monitor().__enter__()
        Thread(target=self._follow, args=(monitor,), daemon=True).start()

    def append(self, request: Request) -> None:
        super().append(request)
        limit = next(name for name, each in DOCUMENTED_LIMITS.items() if each[0] in request.path)
        self._arrived[limit].append(time.time())

    def checks(self, share: float) -> dict[str, bool]:
        checks = {}
        for limit, (_, documented, seconds) in DOCUMENTED_LIMITS.items():
            admitted, arrived = sorted(self._admitted[limit]), self._arrived[limit]
            allowed, peak = int(documented * share), _busiest(admitted, seconds)
            # However they pair up, the nth arrival cannot come before the nth admission.
            unpaid = sum(bisect_left(admitted, at) <= n for n, at in enumerate(arrived))
            finding = (
                f"{limit}: {len(arrived)} requests, {unpaid} of them ahead of the budget. Of "
                f"{allowed} allowed in {seconds} s, at most {peak} were admitted, "
                f"and at most {_busiest(arrived, seconds)} arrived"
            )
            checks[finding] = peak <= allowed and not unpaid
        return checks

    def _follow(self, monitor: Monitor) -> None:
        """To admit a request, the limiter pushes the time onto a list named after the limit."""
        with suppress(RedisError):
            for seen in monitor.listen():
                if seen["command"].startswith("lpush LIMITS"):
                    _, key, moment = seen["command"].split()
                    [limit] = DOCUMENTED_LIMITS.keys() & key.split("/")
                    self._admitted[limit].append(float(moment))


def _busiest(times: list[float], seconds: int) -> int:
    return max((bisect_left(times, at + seconds) - n for n, at in enumerate(times)), default=0)
