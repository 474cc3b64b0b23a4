import click

from goldgate.errors import GoldgateError


@click.command("doctor")
def command() -> None:
    """Check the connection, the key and the policy against LangSmith.

    Writes nothing. Exits 1 if a check fails; warnings do not count.
    """
    from contextlib import closing

    from goldgate.api.client import Api
    from goldgate.api.connection import Connection
    from goldgate.cli.output import shown
    from goldgate.onboarding.doctor import examine
    from goldgate.policy import load_policy

    policy = load_policy()
    colours = {"ok": "green", "warning": "yellow", "failed": "red"}
    failed = []
    # Someone is waiting for the answer, so a failing request is not retried for minutes.
    impatient = policy.ingest.model_copy(update={"retry_seconds": 5, "timeout_seconds": 20})
    with closing(Api(Connection.from_environment(), impatient)) as api:
        for level, check, message in examine(api, policy):
            click.echo(f"{click.style(f'{level:<8}', colours[level])}{check:<11}{shown(message)}")
            if level == "failed":
                failed.append(check)
    if failed:
        raise GoldgateError(f"These checks failed: {', '.join(dict.fromkeys(failed))}.")
