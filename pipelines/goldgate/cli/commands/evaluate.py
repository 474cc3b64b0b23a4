from datetime import datetime
from pathlib import Path
from typing import Any

import click

from goldgate.cli.gate import gate_options, give_verdict
from goldgate.errors import UsageError

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command("evaluate", short_help="Run your app on the dataset, with its tools replayed.")
@click.option("--target", metavar="MODULE:FUNCTION", help="The app. Default: evaluation.target.")
@click.option("--name", help="What to call the experiment. Default: after the target.")
@click.option("--split", help="Default: evaluation.split.")
@click.option("--dataset-version", metavar="TAG|TIME", help="Default: latest-approved.")
@click.option(
    "--backtest",
    type=(_DAY, _DAY),
    metavar="FROM TO",
    help="Build the cases from the production traces of these days.",
)
@click.option(
    "--backtest-size", type=click.IntRange(1), default=200, help="The most traces. Default: 200."
)
@click.option("--repetitions", type=click.IntRange(1, 1000), help="Runs of each example.")
@click.option("--concurrency", type=click.IntRange(1, 256), help="Runs in flight at once.")
@click.option("--model", help="Recorded, and passed to a target that has a `model` parameter.")
@click.option(
    "--prompt-commit",
    metavar="HASH|TAG",
    help="Recorded, and passed to a target that has a `prompt` parameter.",
)
@click.option("--dry-run", is_flag=True, help="Show what it would cost, and stop.")
@click.option("--baseline", metavar="EXPERIMENT", help="Then compare, and exit 1 on a regression.")
@gate_options
def command(
    target: str | None,
    name: str | None,
    split: str | None,
    dataset_version: str | None,
    backtest: tuple[datetime, datetime] | None,
    backtest_size: int,
    model: str | None,
    prompt_commit: str | None,
    dry_run: bool,
    baseline: str | None,
    summary: Path | None,
    promote: bool,
    **overrides: Any,
) -> None:
    """Run the app on the dataset, with its tools replayed, and score each path and answer."""
    if backtest and (split is not None or dataset_version):
        raise UsageError(
            "--backtest builds its own dataset. Leave out --split and --dataset-version."
        )
    if (summary or promote) and not baseline:
        raise UsageError("--summary and --promote need a --baseline to compare with.")

    from goldgate.cli.output import say
    from goldgate.experiments import commits, records, suite
    from goldgate.experiments.app import App
    from goldgate.experiments.comparison import check_baseline
    from goldgate.experiments.running import Trial
    from goldgate.experiments.summary import totals
    from goldgate.experiments.versions import shared_examples
    from goldgate.policy import load_policy
    from goldgate.project import Project

    policy = load_policy()
    if dry_run:
        policy = policy.model_copy(update={"write": False})
    settings = policy.evaluation.model_copy(update={k: v for k, v in overrides.items() if v})
    with Project(policy) as project:
        app = App.load(project, target, model, prompt_commit)
        if backtest:
            examples = suite.backtest(
                project, backtest[0].date(), backtest[1].date(), backtest_size
            )
        else:
            examples = suite.published_split(project, split, dataset_version)
        old = records.load(project, baseline) if baseline else None
        trial = Trial(project, app, examples, settings, old)
        say(trial.cost, err=not dry_run)
        if dry_run:
            return
        # Whatever would refuse the comparison does so before the runs are paid for.
        if old:
            check_baseline(old)
            shared_examples(project, old, trial.setup)
        if promote:
            commits.check_promotable(project, app.prompt_commit)
        experiment = trial.run(name)
        say(totals(experiment), err=bool(old))
        if old:
            give_verdict(project, old, experiment, summary, promote)
