"""Runs the commands of an earlier release, taken from the repository's history."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[2]
LAYERS = ("pipelines", "assets", "resources", "sandbox")

# One process for all the commands, as importing costs more than most of them do.
_PROGRAM = """
import json, os, sys
import goldgate
goldgate.__path__, commands = json.loads(sys.argv[1])
from goldgate.cli import main
for policy, *arguments in commands:
    os.environ["GOLDGATE_POLICY"] = policy
    if code := main(arguments, standalone_mode=False):
        sys.exit(code)
"""


def run_release(commit, folder, environment, commands):
    """Each command is a policy's path and then its arguments."""
    archive = folder / "source.zip"
    git = ["git", "-C", ROOT, "archive", "--output", archive, commit, *LAYERS]
    if not shutil.which("git") or subprocess.run(git, capture_output=True).returncode:
        pytest.skip(f"Needs git, and a history that has commit {commit}.")
    with ZipFile(archive) as source:
        source.extractall(folder)
    namespace = [folder / layer / "goldgate" for layer in LAYERS]
    done = subprocess.run(
        [sys.executable, "-c", _PROGRAM, json.dumps([namespace, commands], default=str)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
