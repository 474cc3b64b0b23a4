"""A library that is slow to import is loaded only by the work that needs it."""

import json
import subprocess
import sys

import pytest

from support.story import Story

OCCASIONAL = {"apprise", "langchain_core", "openai", "scipy"}
FOR_TABLES = {"dagster", "deltalake", "pandas"}
DEFINITIONS = """
import goldgate.cli.running
from goldgate.definitions import build_definitions
from goldgate.policy import load_policy
build_definitions(load_policy()).resolve_job_def("goldgate_daily")
"""


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "from goldgate.cli import main; main(['--help'], standalone_mode=False)",
            FOR_TABLES | {"duckdb", "langsmith", "pydantic"},
        ),
        ("import goldgate.cli.summary, goldgate.cli.explanation", FOR_TABLES | {"langsmith"}),
        ("import goldgate.onboarding.doctor", FOR_TABLES),
        (DEFINITIONS, set()),
    ],
    ids=["help", "status", "doctor", "jobs"],
)
def test_starting_is_quiet_and_loads_no_more_than_it_needs(code, unwanted, tmp_path):
    policy = Story().policy | {"evaluation": {"target": "app:answer", "prompt": "app"}}
    (tmp_path / "goldgate.yaml").write_text(json.dumps(policy, default=str))
    script = f"{code}\nimport sys; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "goldgate" in loaded
    assert not loaded & (OCCASIONAL | unwanted)
