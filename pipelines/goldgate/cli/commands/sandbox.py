from pathlib import Path
from threading import Event

import click


@click.command("sandbox")
@click.argument("scenario", required=False, type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True)
@click.option("--latency-ms", type=click.IntRange(0), default=0, help="Delay every reply.")
def command(scenario: Path | None, port: int, latency_ms: int) -> None:
    """Serve a local stand-in for LangSmith.

    SCENARIO is a folder of JSON Lines files. Without one, the simulated demo is served.
    """
    from goldgate.sandbox import Sandbox, Scenario, Switches
    from goldgate.sandbox.demo import simulate

    records = Scenario.read(scenario) if scenario else simulate().scenario
    with Sandbox(records, Switches(latency_ms=latency_ms), port) as sandbox:
        click.echo(f"Serving at {sandbox.url} until Ctrl-C. To use it from another terminal:")
        click.echo(f"  export LANGSMITH_ENDPOINT={sandbox.url} LANGSMITH_API_KEY=any")
        Event().wait()
