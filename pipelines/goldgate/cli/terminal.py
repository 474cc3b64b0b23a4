"""Shows a job's progress in place of Dagster's log, and keeps its outcome for the command."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import UnsupportedOperation
from typing import Any, TextIO, cast

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from goldgate.cli.output import console, shown
from goldgate.orchestration.observer import Observer
from goldgate.steps import Result

_SECONDS_BETWEEN_LINES = 5


class Terminal(Observer):
    def __init__(self) -> None:
        self.results: dict[str, Result] = {}
        self.errors: list[Exception] = []
        self._progress: Progress | None = None
        self._printed_at = time.monotonic()

    @property
    def has_halted(self) -> bool:
        return any(result.halt for result in self.results.values())

    @contextmanager
    def showing_progress(self, n_steps: int) -> Iterator[None]:
        """A bar on a terminal, and a line now and then in a log file."""
        stderr = Console(stderr=True)
        columns = TextColumn("{task.description:<28}"), BarColumn(), MofNCompleteColumn()
        self._progress = Progress(
            *columns,
            TimeElapsedColumn(),
            console=stderr,
            transient=True,
            redirect_stdout=False,
            disable=not (n_steps and stderr.is_terminal),
        )
        self._progress.add_task("starting", total=n_steps)
        with self._progress:
            yield

    @contextmanager
    def kept_from_dagster(self) -> Iterator[None]:
        """Dagster would copy the output into its history, and show it late or not at all."""
        with redirect_stdout(_without_file(sys.stdout)), redirect_stderr(_without_file(sys.stderr)):
            yield

    def starting(self, name: str) -> None:
        if not (progress := self._progress):
            return
        [task] = progress.tasks
        progress.update(task.id, description=name, advance=1)
        if progress.disable and time.monotonic() > self._printed_at + _SECONDS_BETWEEN_LINES:
            self._printed_at = time.monotonic()
            progress.console.out(f"step {task.completed:.0f} of {task.total}: {name}")

    def said(self, text: str) -> None:
        bar = self._progress if self._progress and not self._progress.disable else None
        if bar:
            bar.live.stop()
        console().print(shown(text))
        if bar:
            bar.live.start()

    def finished(self, name: str, result: Result) -> None:
        self.results[name] = result

    def failed(self, error: Exception) -> None:
        self.errors.append(error)


class _Stream:
    """Writes to a stream, and does not tell which file descriptor that has."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def fileno(self) -> int:
        raise UnsupportedOperation("fileno")


def _without_file(stream: TextIO) -> TextIO:
    return cast(TextIO, _Stream(stream))
