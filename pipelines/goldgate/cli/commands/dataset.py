import click

from goldgate.errors import UsageError

_STEPS = ("golden_dataset", "exports", "warehouse", "report")


@click.group("dataset")
def command() -> None:
    """Take in a dataset that you already have."""


@command.command()
@click.argument("name")
@click.option("--by", metavar="WHO", help="Who vouches for its examples. Default: your login name.")
@click.option("--synthetic", is_flag=True, help="A model made them.")
def adopt(name: str, by: str | None, synthetic: bool) -> None:
    """Bring a LangSmith dataset's examples into the split `curated`, and follow its edits.

    They are redacted and checked for duplicates. The dataset itself is never changed.
    """
    from getpass import getuser

    from goldgate.cli.running import raise_failed_checks, run_command
    from goldgate.datasets import adoption
    from goldgate.policy import load_policy
    from goldgate.project import Project

    if not (voucher := getuser() if by is None else by.strip()):
        raise UsageError("--by takes the name or email of whoever vouches for the examples.")
    with Project(load_policy()) as project:
        dataset_id, results = run_command(
            project,
            "dataset_adopt",
            lambda: adoption.adopt(project, name, voucher, is_synthetic=synthetic),
            _STEPS,
        )
        counts = project.tables.query(
            "select hold_reason, count(*) from curated_examples where dataset_id = $id "
            "group by all order by all",
            id=dataset_id,
        )
        held = dict(counts.fetchall())
    click.echo(f"Adopted into the split `curated`, vouched for by {voucher}: {held.pop(None, 0)}.")
    for reason, count in held.items():
        click.echo(f"Held as {reason}: {count}. The table `curated_examples` names them.")
    if not project.policy.write:
        click.echo("Under `write: false`, they are only in the export files.")
    raise_failed_checks(results)


@command.command()
@click.argument("name")
def release(name: str) -> None:
    """Stop following an adopted dataset, and remove the examples that came from it."""
    from goldgate.cli.running import raise_failed_checks, run_command
    from goldgate.datasets import adoption
    from goldgate.policy import load_policy
    from goldgate.project import Project

    with Project(load_policy()) as project:
        _, results = run_command(
            project, "dataset_release", lambda: adoption.release(project, name), _STEPS
        )
    raise_failed_checks(results)
    click.echo(f"The examples of {name!r} are no longer published.")
