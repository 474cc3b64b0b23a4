"""Starts Dagster's web server and daemon on this machine."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from goldgate.errors import GoldgateError
from goldgate.orchestration.instance import dagster_home
from goldgate.orchestration.served import POLICIES_VARIABLE
from goldgate.policy import load_policy


def serve(
    policies: Sequence[Path],
    port: int,
    connection: Mapping[str, str] | None = None,
    host: str = "127.0.0.1",
) -> None:
    """Runs until interrupted. The history is the first policy's."""
    home = dagster_home(load_policy(policies[0]))
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise GoldgateError(
            f"Cannot use port {port} on {host}: {error.strerror}. "
            "Pick another with --port or --host."
        ) from None
    environment = {
        **os.environ,
        **(connection or {}),
        "DAGSTER_HOME": str(home),
        "DAGSTER_DISABLE_TELEMETRY": "1",
        "GOLDGATE_POLICY": str(policies[0]),
        POLICIES_VARIABLE: os.pathsep.join(map(str, policies)),
    }
    # `dagster dev` comes with Dagster, where `dg dev` is a separate install that needs a checkout.
    command = [sys.executable, "-W", "ignore", "-m", "dagster", "dev", "-m", "goldgate.definitions"]
    options = ["--host", host, "--port", str(port), "--log-level", "warning"]
    click.echo(f"Starting Dagster at http://{host}:{port}. Stop it with Ctrl-C.")
    # Before the child starts: a signal that the shell has us ignore, it would go on ignoring.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    dagster = subprocess.Popen(command + options, env=environment, cwd=home, start_new_session=True)
    try:
        if dagster.wait():
            raise GoldgateError(
                f"Dagster stopped with code {dagster.returncode}; see its log above."
            )
    except KeyboardInterrupt:
        click.echo("Stopping Dagster.")
        dagster.send_signal(signal.SIGINT)
        dagster.wait()
