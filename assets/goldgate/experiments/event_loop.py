"""Where an async app runs: on one event loop, as in production.

An app's HTTP clients are bound to the loop that first used them, and fail on any other.
"""

import asyncio
from collections.abc import AsyncIterable, Awaitable
from threading import Event, Lock, Thread
from typing import Any

_PATIENCE_SECONDS = 2

Work = Awaitable[Any] | AsyncIterable[Any]


class SharedLoop:
    def __init__(self) -> None:
        self.was_blocked = False
        """Once a run has hung without awaiting, each run gets a loop of its own."""
        self._loop: asyncio.AbstractEventLoop | None = None
        self._starting = Lock()

    def finish(self, work: Work) -> Any:
        """What the work returns or yields. It runs in the caller's context."""
        if self.was_blocked:
            return asyncio.run(_completed(work))
        return asyncio.run_coroutine_threadsafe(_completed(work), self._running()).result()

    def is_blocked(self) -> bool:
        if self._loop and not self.was_blocked:
            answered = Event()
            self._loop.call_soon_threadsafe(answered.set)
            if not answered.wait(_PATIENCE_SECONDS):
                self.was_blocked = True
        return self.was_blocked

    def _running(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if not self._loop:
                self._loop = asyncio.new_event_loop()
                Thread(target=self._loop.run_forever, daemon=True).start()
            return self._loop


async def _completed(work: Work) -> Any:
    try:
        return await work if isinstance(work, Awaitable) else [part async for part in work]
    except (SystemExit, KeyboardInterrupt) as error:  # Raised in a task, these stop its loop.
        raise RuntimeError("The app tried to exit.") from error
