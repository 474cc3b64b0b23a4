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
    with _project() as project:
        from goldgate.cli.trials import print_refresh

        print_refresh(project)


@command.command()
def promote() -> None:
    """Move the production tag to the candidate. Exits 1 unless the verdict is `promote`."""
    _move_tag("promote")


@command.command()
def rollback() -> None:
    """Undo the last promotion."""
    _move_tag("rollback")


@command.command()
def history() -> None:
    """List the trials, and what became of each candidate."""
    with _project() as project:
        from goldgate.cli.trials import print_history

        print_history(project)


def _move_tag(way: str) -> None:
    with _project() as project:
        from goldgate.cli.running import run_command
        from goldgate.judge.release import promote, rollback

        move = promote if way == "promote" else rollback
        run_command(project, f"judge_{way}", lambda: click.echo(move(project)), ["warehouse"])


def _project() -> "Project":
    from goldgate.policy import load_policy

    policy = load_policy()

    from goldgate.project import Project

    return Project(policy)
