from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from goldgate.project import Project


_prompt_option = click.option("--prompt", metavar="NAME", help="Only this prompt. Default: all.")


@click.group("judge")
def command() -> None:
    """Refresh, try, promote and roll back the LLM judges."""


@command.command("list")
def list_judges() -> None:
    """List the judges, and how each measures against people."""
    with _project() as project:
        from goldgate.cli.trials import print_judges

        print_judges(project)


@command.command()
@_prompt_option
def refresh(prompt: str | None) -> None:
    """Rebuild each judge's sets, and try a candidate against production.

    Uses the labels that the last `goldgate run` read.
    """
    with _project() as project:
        from goldgate.cli.trials import print_refresh

        print_refresh(project, only=prompt)


@command.command()
@_prompt_option
def promote(prompt: str | None) -> None:
    """Move the production tag to the candidate. Exits 1 unless a verdict is `promote`."""
    _move_tag("promote", prompt)


@command.command()
@_prompt_option
def rollback(prompt: str | None) -> None:
    """Undo the last promotion."""
    _move_tag("rollback", prompt)


@command.command()
@_prompt_option
def history(prompt: str | None) -> None:
    """List the trials, and what became of each candidate."""
    with _project() as project:
        from goldgate.cli.trials import print_history

        print_history(project, prompt)


@command.command()
@_prompt_option
def guidelines(prompt: str | None) -> None:
    """Show what was learned from people's reasons, as wording for reviewers' instructions."""
    with _project() as project:
        from goldgate.cli.trials import print_guidelines

        print_guidelines(project, prompt)


def _move_tag(way: str, prompt: str | None) -> None:
    with _project() as project:
        from goldgate.cli.running import run_command
        from goldgate.judge.release import promote, rollback

        move = promote if way == "promote" else rollback
        run_command(
            project,
            f"judge_{way}",
            lambda: click.echo(move(project, prompt)),
            ["warehouse", "report"],
        )


def _project() -> "Project":
    from goldgate.policy import load_policy

    policy = load_policy()

    from goldgate.project import Project

    return Project(policy)
