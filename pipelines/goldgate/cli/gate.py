"""What `goldgate evaluate` and `goldgate compare` share: the verdict."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from goldgate.experiments.results import Experiment
    from goldgate.project import Project


def gate_options(command: Callable[..., Any]) -> Callable[..., Any]:
    summary = click.option(
        "--summary",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write the Markdown summary here. Default: under data_dir/comparisons.",
    )
    promote = click.option(
        "--promote", is_flag=True, help="On a pass, move the app prompt's production tag."
    )
    return summary(promote(command))


def give_verdict(
    project: "Project",
    baseline: "Experiment",
    candidate: "Experiment",
    summary: Path | None,
    promote: bool,
) -> None:
    """Exits with 1 on a regression, and with 3 if too much is unjudged to tell."""
    from goldgate.cli.output import say
    from goldgate.experiments import commits
    from goldgate.experiments.comparison import compare
    from goldgate.experiments.spending import spending
    from goldgate.experiments.summary import markdown
    from goldgate.experiments.versions import shared_examples

    settings = project.policy.evaluation
    shared = shared_examples(project, baseline, candidate.setup)
    comparison = compare(baseline, candidate, shared, settings)
    text = markdown(comparison, [spending(project, side) for side in (baseline, candidate)])
    say(text)
    summary = summary or project.policy.data_dir / "comparisons" / f"{candidate.id}.md"
    summary.parent.mkdir(parents=True, exist_ok=True)
    summary.write_text(text, "utf-8")
    click.echo(f"The summary is in {summary}.", err=True)
    if not comparison.is_accepted(settings):
        raise SystemExit(1 if comparison.outcome == "blocked" else 3)
    if promote:
        commits.promote(project, comparison)
        click.echo(f"{settings.prompt}:{settings.production_tag} is now this commit.", err=True)
