"""Runs a Dagster job in this process, showing progress in place of Dagster's log."""

import logging
import time
from typing import Any

import dagster as dg
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from goldgate.definitions import build_definitions
from goldgate.instance import dagster_home
from goldgate.project import Project

_SECONDS_BETWEEN_LINES = 5


def run_job(
    project: Project, name: str, run_config: dict[str, Any] | None = None, **arguments: Any
) -> dg.ExecuteInProcessResult:
    """Raises the failing step's own exception."""
    columns = (
        TextColumn("{task.description:<28}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        steps = _StepProgress(bar)
        logger = logging.Logger("goldgate")
        logger.addHandler(steps)
        loggers = dg.Definitions(loggers={"progress": dg.LoggerDefinition(lambda _: logger)})
        job = dg.Definitions.merge(
            build_definitions(project.policy, project), loggers
        ).resolve_job_def(name)
        bar.update(steps.task, total=len(job.nodes))
        with project.exclusive("dagster_home"):  # Two first runs would race to create its tables.
            instance = dg.DagsterInstance.from_config(str(dagster_home(project.policy)))
        with instance:
            config = {"loggers": {"progress": {}}} | (run_config or {})
            return job.execute_in_process(config, instance=instance, **arguments)


class _StepProgress(logging.Handler):
    def __init__(self, bar: Progress) -> None:
        super().__init__()
        self._bar = bar
        self._printed_at = -float("inf")
        self.task = bar.add_task("starting", total=None)

    def emit(self, record: logging.LogRecord) -> None:
        event = getattr(record, "dagster_meta", {}).get("dagster_event")
        if event and event.is_step_success:
            self._bar.advance(self.task)
        elif event and event.is_step_start:
            step = event.step_key.removeprefix("goldgate__")
            self._bar.update(self.task, description=step)
            # A log file gets a line now and then, where a terminal gets the bar.
            if self._bar.disable and time.monotonic() > self._printed_at + _SECONDS_BETWEEN_LINES:
                self._printed_at = time.monotonic()
                [task] = self._bar.tasks
                self._bar.console.out(f"step {task.completed + 1:.0f} of {task.total}: {step}")
