from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from goldgate.project import Project


@click.group("judge")
def command() -> None:
    """Refresh, try, promote and roll back the LLM judge."""


@command.command()
def refresh() -> None:
    """Rebuild the judge's sets, and try a candidate against production.

    Uses the labels that the last `goldgate run` read.
    """
    with _project(updates_warehouse=True) as project:
        from goldgate.cli.trials import print_refresh

        print_refresh(project)


@command.command()
def promote() -> None:
    """Move the production tag to the candidate. Exits 1 unless the verdict is `promote`."""
    with _project(updates_warehouse=True) as project:
        from goldgate.judge.release import promote

        click.echo(promote(project))


@command.command()
def rollback() -> None:
    """Undo the last promotion."""
    with _project(updates_warehouse=True) as project:
        from goldgate.judge.release import rollback

        click.echo(rollback(project))


@command.command()
def history() -> None:
    """List the trials, and what became of each candidate."""
    with _project(updates_warehouse=False) as project:
        from goldgate.cli.trials import print_history

        print_history(project)


@contextmanager
def _project(*, updates_warehouse: bool) -> Iterator["Project"]:
    from goldgate.policy import load_policy

    policy = load_policy()

    from goldgate.project import Project
    from goldgate.warehouse import publish

    with Project(policy) as project:
        yield project
        if updates_warehouse:
            publish(project.tables)
