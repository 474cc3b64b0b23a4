from pathlib import Path

import click

from goldgate.cli.gate import gate_options, give_verdict
from goldgate.errors import UsageError


@click.command("compare")
@click.argument("candidate")
@click.option(
    "--baseline",
    metavar="EXPERIMENT",
    help="Default: the newest experiment of the prompt commit in production.",
)
@gate_options
def command(candidate: str, baseline: str | None, summary: Path | None, promote: bool) -> None:
    """Set an experiment beside a baseline, and exit 1 on a regression.

    Exits 3 if too much is unjudged to tell.

    Name each by its name or id. A name given to `goldgate evaluate --name` means the newest
    experiment under it.
    """
    from goldgate.experiments import commits, records
    from goldgate.policy import load_policy
    from goldgate.project import Project

    with Project(load_policy()) as project:
        new = records.load(project, candidate)
        old = (
            records.load(project, baseline)
            if baseline
            else commits.production_baseline(project, new)
        )
        if old is None:
            raise UsageError(
                "No prompt commit in production has been run on this dataset and split. "
                "Name the baseline with --baseline."
            )
        give_verdict(project, old, new, summary, promote)
