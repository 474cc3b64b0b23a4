from functools import partial

import click

from goldgate.errors import GoldgateError, UsageError

_STEPS = ("golden_dataset", "adjudication", "exports", "warehouse", "report")


@click.command("rereview", short_help="Send examples back for review after a policy change.")
@click.option(
    "--where",
    "conditions",
    multiple=True,
    required=True,
    metavar="KEY=VALUE",
    help="Select by the example's or its run's metadata. Keys narrow; a repeated key widens.",
)
@click.option("--queue", metavar="NAME", help="Default: the first triage queue.")
@click.option("--dry-run", is_flag=True, help="List the selected runs, and change nothing.")
def command(conditions: tuple[str, ...], queue: str | None, dry_run: bool) -> None:
    """Take examples out of the dataset and send their runs back for review.

    Only reviews and finals made afterwards count. Keys include category, split, tag, reviewer,
    approver, agent_version, policy_hash and run_id.
    """
    from goldgate.cli.running import run_command
    from goldgate.datasets.assets import REMOVALS_CHECK
    from goldgate.policy import load_policy
    from goldgate.project import Project
    from goldgate.queues import rereview

    policy, wanted = load_policy(), _parsed(conditions)
    queue = rereview.review_queue(policy, queue)
    if not (policy.write or dry_run):
        raise UsageError("A re-review writes to LangSmith. Set `write: true`, or use --dry-run.")

    with Project(policy) as project:
        if not (examples := rereview.select_examples(project, wanted)):
            raise UsageError("No example matches. See their metadata in the table `examples`.")
        run_ids = rereview.reviewable(project, examples)
        for run_id in run_ids:
            click.echo(run_id)
        if left := len(examples) - len(run_ids):
            click.echo(
                "Left in the dataset, as LangSmith has no trace of them (expired, or from a "
                f"file): {left}."
            )
        if dry_run or not run_ids:
            click.echo(f"Would go back to {queue!r}: {len(run_ids)}. Nothing was changed.")
            return
        request = partial(rereview.request_rereview, project, run_ids, queue)
        _, results = run_command(project, "rereview", request, _STEPS)
    if halt := results["golden_dataset"].checks[REMOVALS_CHECK].description:
        raise GoldgateError(f"The runs are back in {queue!r}, but another {halt}")
    click.echo(f"Taken out of the dataset and sent back to {queue!r}: {len(run_ids)}.")


def _parsed(conditions: tuple[str, ...]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for condition in conditions:
        key, sign, value = (part.strip() for part in condition.partition("="))
        if not (key and sign):
            raise UsageError(
                f"--where takes KEY=VALUE, such as category=refund, not {condition!r}."
            )
        wanted.setdefault(key, []).append(value)
    return wanted
