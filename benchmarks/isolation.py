"""Gives the processes that are timed a user's conditions, whatever this shell has set."""

import os
import signal
from compileall import compile_dir
from pathlib import Path

import goldgate


def isolate() -> None:
    """They inherit no real workspace, and find Goldgate compiled, as their libraries are."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Servers would inherit an ignored one.
    inherited = ("LANGSMITH_", "LANGCHAIN_", "GOLDGATE_", "DAGSTER_")
    for name in [name for name in os.environ if name.startswith(inherited)]:
        del os.environ[name]
    root = str(Path(__file__).parents[1])
    os.environ.update(LANGSMITH_API_KEY="any", DAGSTER_DISABLE_TELEMETRY="1", PYTHONPATH=root)
    for folder in goldgate.__path__:
        compile_dir(folder, quiet=1)
