from pathlib import Path

import click


@click.command("demo")
@click.option(
    "--ui", is_flag=True, help="Then open the Dagster UI, with the sandbox still running."
)
@click.option("--port", type=click.IntRange(1, 65535), default=3000, help="The UI's port.")
def command(ui: bool, port: int) -> None:
    """Run everything on a simulated support agent.

    Needs no account, key or network. Writes to ./goldgate-demo, replacing an earlier demo.
    """
    click.echo("Simulating 60 days of a support agent, served by a local stand-in for LangSmith.")
    from goldgate.cli.demo import run_demo

    run_demo(Path("goldgate-demo"), port if ui else None)
