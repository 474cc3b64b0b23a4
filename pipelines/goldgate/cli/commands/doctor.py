import click

from goldgate.errors import GoldgateError


@click.command("doctor")
def command() -> None:
    """Check the connection, the key and the policy against LangSmith and what has been read.

    Changes nothing. Exits 1 if a check fails; warnings do not count.
    """
    from goldgate.cli.output import shown
    from goldgate.onboarding.doctor import examine
    from goldgate.policy import load_policy

    colours = {"ok": "green", "warning": "yellow", "failed": "red"}
    failed = []
    for level, check, message in examine(load_policy()):
        click.echo(f"{click.style(f'{level:<8}', colours[level])}{check:<11}{shown(message)}")
        if level == "failed":
            failed.append(check)
    if failed:
        raise GoldgateError(f"These checks failed: {', '.join(dict.fromkeys(failed))}.")
