"""Runs a Dagster job in this process, showing progress in place of Dagster's log."""

import time
from collections.abc import Collection
from typing import Any
from uuid import uuid4

import dagster as dg
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from goldgate.definitions import build_definitions
from goldgate.errors import GoldgateError
from goldgate.instance import open_instance
from goldgate.project import Project
from goldgate.queues.alerting import reporting_outcome

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_SECONDS_BETWEEN_LINES = 5


def run_job(
    project: Project,
    name: str,
    run_config: dict[str, Any] | None = None,
    without: Collection[dg.AssetKey] = (),
    **arguments: Any,
) -> dg.ExecuteInProcessResult:
    """Raises the failing step's own exception."""
    job = build_definitions(project.policy, project).resolve_job_def(name)
    if without:
        arguments["asset_selection"] = list(job.asset_layer.selected_asset_keys - set(without))
    steps = len(arguments.get("asset_selection") or job.nodes)
    run_id = str(uuid4())
    with open_instance(project.policy) as instance, _StepProgress(steps) as progress:
        instance.add_event_listener(run_id, progress.follow)
        config = (run_config or {}) | _QUIET
        with reporting_outcome(project, name, run_id, arguments.get("tags") or {}):
            return job.execute_in_process(config, instance=instance, run_id=run_id, **arguments)


def raise_failed_checks(result: dg.ExecuteInProcessResult) -> None:
    """A check can refuse a write without stopping the job. The command still has to fail."""
    for check in result.get_asset_check_evaluations():
        if not check.passed and check.severity == dg.AssetCheckSeverity.ERROR:
            raise GoldgateError(check.description)


class _StepProgress(Progress):
    """A bar on a terminal, and a line now and then in a log file."""

    def __init__(self, steps: int) -> None:
        console = Console(stderr=True)
        columns = TextColumn("{task.description:<28}"), BarColumn(), MofNCompleteColumn()
        super().__init__(
            *columns,
            TimeElapsedColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._task = self.add_task("starting", total=steps)
        self._printed_at = time.monotonic()

    def follow(self, entry: dg.EventLogEntry) -> None:
        event = entry.dagster_event
        if event and event.is_step_success:
            self.advance(self._task)
        elif event and event.is_step_start:
            step = str(event.step_key).removeprefix("goldgate__")
            self.update(self._task, description=step)
            if self.disable and time.monotonic() > self._printed_at + _SECONDS_BETWEEN_LINES:
                self._printed_at = time.monotonic()
                [task] = self.tasks
                self.console.out(f"step {task.completed + 1:.0f} of {task.total}: {step}")
