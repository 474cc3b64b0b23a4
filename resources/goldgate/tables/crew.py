"""Builds tables side by side, each as soon as its inputs are there.

One query seldom keeps every core busy, and the Python between two queries can use only one.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from threading import Condition, Thread

from goldgate.errors.explaining import explained
from goldgate.tables.catalog import catalog
from goldgate.tables.fingerprints import lineage

Build = Callable[[str], None]

_MOST_THREADS = 2  # Each query has threads of its own, and all share one memory limit.


class Crew:
    """A failure stops it, and is not raised: whoever needs that table builds it again, alone.

    So an error is raised where it would have been, and none comes of sharing the memory.
    """

    def __init__(self, stale: Sequence[str]) -> None:
        """The tables to build, in the order in which they are wanted."""
        self.n_threads = min(_MOST_THREADS, sum(map(_may_run_aside, stale)))
        self._untaken = list(stale)
        self._unbuilt = set(stale)
        self._threads: dict[Thread, Callable[[], None]] = {}
        self._is_stopped = False
        self._changed = Condition()

    def hire(self, build: Build, interrupt: Callable[[], None]) -> None:
        """Starts a thread, which works until the crew is stopped."""
        thread = Thread(target=self._work, args=(build, _may_run_aside, lambda: False), daemon=True)
        thread.start()
        self._threads[thread] = interrupt

    def lead(self, build: Build, wanted: Collection[str]) -> None:
        """For the thread that reads the tables. Returns when those are built, or work has ended."""
        self._work(
            build, lambda name: not _may_run_aside(name), lambda: self._unbuilt.isdisjoint(wanted)
        )
        if self._is_stopped:
            self.stop()

    def stop(self, *, at_once: bool = False) -> None:
        """Waits for the threads. One still inside DuckDB as Python ends would abort the process."""
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()
        for thread, interrupt in self._threads.items():
            if at_once and thread.is_alive():
                interrupt()
        for thread in self._threads:
            thread.join()

    def _work(
        self, build: Build, may_take: Callable[[str], bool], until: Callable[[], bool]
    ) -> None:
        while name := self._take(may_take, until):
            is_built = False
            try:
                with suppress(Exception), explained():
                    build(name)
                    is_built = True
            finally:
                with self._changed:
                    self._unbuilt.remove(name)
                    self._is_stopped |= not is_built
                    self._changed.notify_all()

    def _take(self, may_take: Callable[[str], bool], until: Callable[[], bool]) -> str | None:
        with self._changed:
            while not (self._is_stopped or until()):
                for name in filter(may_take, self._untaken):
                    if self._unbuilt.intersection(lineage(name)) == {name}:
                        self._untaken.remove(name)
                        return name
                self._changed.wait()
        return None


def _may_run_aside(name: str) -> bool:
    """Only the leader redacts traces. That takes much memory, and minutes that Ctrl-C must end."""
    return "redaction" not in catalog()[name].settings
