import click

_STEPS = ("raw_judge_versions", "golden_dataset", "exports", "warehouse", "report")


@click.command("recover", short_help="Bring a lost or restored lake level with the dataset.")
@click.option(
    "--new-key", is_flag=True, help="Go on with another pseudonym key, as the old is lost."
)
def command(new_key: bool) -> None:
    """Bring a lost, restored or new lake level with the dataset, and let it write again.

    Reads LangSmith, then takes back from the dataset the examples, corrections and removals that
    the traces can no longer vouch for. Any other deployment of this policy is refused from then on.
    """
    from goldgate.cli.running import raise_failed_checks, run_command
    from goldgate.oversight.recovery import recover
    from goldgate.policy import load_policy
    from goldgate.project import Project

    with Project(load_policy()) as project:
        taken, results = run_command(
            project, "recover", lambda: recover(project, is_new_key=new_key, say=click.echo), _STEPS
        )
        n_examples = project.tables.value("select count(*) from examples")
    click.echo(
        f"The lake is level with the dataset. Examples: {n_examples:,}. Taken back, as no trace "
        f"vouches for them: examples {taken['examples']:,}, removals {taken['removals']:,}."
    )
    raise_failed_checks(results)
