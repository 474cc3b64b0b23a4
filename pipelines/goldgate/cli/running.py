"""Runs a Dagster job in this process, so that what a command does is in Dagster's history."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar
from uuid import uuid4

import click
import dagster as dg

from goldgate.automation import maintenance
from goldgate.cli.terminal import Terminal
from goldgate.definitions import scope_definitions
from goldgate.errors import GoldgateError
from goldgate.errors.explaining import explained
from goldgate.graph import order
from goldgate.orchestration.days import marks_backfill
from goldgate.orchestration.history import restart_if_long
from goldgate.orchestration.instance import dagster_home, open_instance, own_home
from goldgate.orchestration.record import Events, as_one, recording
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.served import name_of
from goldgate.orchestration.sqlite import batched_history
from goldgate.orchestration.stages import switched_on
from goldgate.orchestration.tuning import importing
from goldgate.project import Project
from goldgate.report.alerting import report_run
from goldgate.steps import Result, Run

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}

Outcome = TypeVar("Outcome")


def run_job(
    project: Project,
    name: str,
    *,
    options: Collection[str] = (),
    only: Collection[str] = (),
    without: Collection[str] = (),
    tags: Mapping[str, str] | None = None,
) -> dict[str, Result]:
    """Returns each step's result, or raises what failed once all that could run has run."""
    terminal, run_id = Terminal(), str(uuid4())
    scope = Scope(project.policy, name_of(project.policy), terminal)
    with importing():
        job = scope_definitions(scope, project).resolve_job_def(scope.own(name))
    assets = {*map(scope.key, only)} or job.asset_layer.selected_asset_keys
    assets = assets - {*map(scope.key, without)}
    config = switched_on(scope, *options) if options else {}
    arguments = {"tags": tags, "asset_selection": list(assets) if only or without else None}

    def report(*, has_failed: bool) -> None:
        """Without a daemon, no sensor does this."""
        if not marks_backfill(tags or {}):
            report_run(project, job.name, run_id, has_failed=has_failed)

    try:
        with terminal.showing_progress(len(assets)):
            _execute(job, scope, terminal, config, run_id=run_id, **arguments)
    except Exception:
        report(has_failed=True)
        raise
    report(has_failed=terminal.has_halted)
    return terminal.results


def run_command(
    project: Project,
    name: str,
    work: Callable[[], Outcome],
    then: Collection[str] = (),
    covers: Collection[str] = (),
) -> tuple[Outcome, dict[str, Result]]:
    """Runs `work`, and then those steps, as a job of its own. Returns what each gave.

    `covers` names the steps whose assets `work` itself brings up to date.

    A command's arguments may be personal, as the id of a thread to forget is, and its errors may
    quote them. So neither goes to Dagster.
    """
    terminal, outcomes = Terminal(), list[Outcome]()
    scope = Scope(project.policy, name_of(project.policy), terminal)

    @dg.op(name=name, required_resource_keys={scope.prefix}, out={})
    def command(context: dg.OpExecutionContext) -> Events:
        # The terminal has the error by then. Dagster would log it as the cause of the next.
        with suppress(Exception), recording(scope, context) as recorder:
            outcomes.append((yield from recorder.attempt(name, work)))
            if not recorder.failures:
                for step in covers:
                    yield from recorder.covered(step, name)
                run = Run(project, recorder.say)
                yield from recorder.perform(filter(then.__contains__, order()), run)
        if terminal.errors or terminal.has_halted:
            raise dg.Failure("The command failed, and printed the cause on its terminal.")

    job = scope.op_job(f"goldgate_{name}", "Started from the command line.", command)
    _execute(job, scope, terminal, {}, resources={scope.prefix: project})
    return outcomes[0], terminal.results


def _execute(
    job: dg.JobDefinition, scope: Scope, terminal: Terminal, config: dict[str, Any], **options: Any
) -> None:
    with (
        batched_history(dagster_home(scope.policy)),
        open_instance(scope.policy) as instance,
        terminal.kept_from_dagster(),
    ):
        result = job.execute_in_process(config | _QUIET, instance, raise_on_error=False, **options)
    if any(map(_is_interruption, result.all_events)):
        raise KeyboardInterrupt
    if terminal.errors:
        raise as_one(terminal.errors)
    if not (result.success or terminal.has_halted):  # The caller finds a halt in the results.
        raise GoldgateError(f"Dagster's run {result.run_id} failed. `goldgate ui` shows why.")


def _is_interruption(event: dg.DagsterEvent) -> bool:
    """Dagster takes Ctrl-C for itself, and records a failed run."""
    reason = event.job_failure_data.failure_reason if event.is_job_failure else None
    return reason is not None and reason.name == "UNEXPECTED_TERMINATION"


def raise_failed_checks(results: Mapping[str, Result]) -> None:
    """A check can refuse a write without stopping the job. The command still has to fail."""
    for result in results.values():
        for check in result.checks.values():
            if check.is_error and not check.passed:
                raise GoldgateError(check.description)


def keep_up(project: Project) -> None:
    """The daily upkeep, where no daemon has done it. Its failure does not fail the command."""
    policy, now = project.policy, datetime.now(UTC)
    try:
        with explained():
            with open_instance(policy) as instance:
                if not maintenance.is_due(Scope(policy, name_of(policy)), instance, now):
                    return
                if dagster_home(policy) == own_home(policy):
                    restart_if_long(instance, own_home(policy), now)
            run_job(project, maintenance.JOB_NAME)
    except GoldgateError as error:
        click.echo(f"Warning: the daily upkeep failed. {error}", err=True)
