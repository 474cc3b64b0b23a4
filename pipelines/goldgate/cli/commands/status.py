import click


@click.command("status")
def command() -> None:
    """Summarise the last run, and say what needs attention."""
    from goldgate.cli.summary import print_summary
    from goldgate.policy import load_policy

    print_summary(load_policy())
