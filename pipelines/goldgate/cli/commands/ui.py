from pathlib import Path

import click


@click.command("ui")
@click.argument("policies", nargs=-1, type=click.Path(path_type=Path), metavar="[POLICY]...")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The IPv4 address to listen on. The UI has no login, so change it only in a container.",
)
def command(policies: tuple[Path, ...], port: int, host: str) -> None:
    """Open the Dagster UI, and run the schedules and sensors.

    Given several policy files, it serves them side by side, each named after its project.
    """
    from goldgate.api.connection import Connection
    from goldgate.cli.ui import serve
    from goldgate.orchestration.served import named, served_policies
    from goldgate.policy import load_policy

    files = list((named(policies) if policies else served_policies()).values())
    load_policy(files[0])
    Connection.from_environment()  # Better to fail here than in the first scheduled run.
    serve(files, port, host=host)
