import click


@click.command("ui")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
def command(port: int) -> None:
    """Open the Dagster UI, and run the schedules and sensors."""
    from goldgate.api.connection import Connection
    from goldgate.cli.ui import serve
    from goldgate.policy import load_policy, policy_path

    load_policy()
    Connection.from_environment()  # Better to fail here than in the first scheduled run.
    serve(policy_path(), port)
