"""The walk-through in docs/guides/regression-gate.md, from reviewed traces to a blocked change."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from goldgate.api.datasets import Datasets
from goldgate.sandbox import Scenario

EXAMPLE = Path(__file__).parents[2] / "examples" / "refund_agent"


@pytest.mark.slow
def test_the_second_version_is_blocked_and_a_renamed_tool_is_one_new_version(stage, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "example")
    subprocess.run([sys.executable, "simulate.py"], cwd=tmp_path / "example", check=True)
    policy = (EXAMPLE / "goldgate.yaml").read_text()
    staged = stage(Scenario.read(tmp_path / "example" / "scenario"), policy)
    shutil.copy(EXAMPLE / "agent.py", staged.folder)
    staged.goldgate("run")
    staged.goldgate("evaluate", "--target", "agent:v1", "--name", "main")
    blocked = staged.goldgate("evaluate", "--target", "agent:v2", "--baseline", "main", exit_code=1)
    assert "invariant.verify_before_refund      42/50" in blocked.stderr
    assert "answer                              50/50" in blocked.stderr

    client = staged.project.api.client
    dataset_id = Datasets(client).find("refund-agent-golden")
    n_versions = len(list(client.list_dataset_versions(dataset_id=dataset_id)))
    renamed = policy.replace("verify_order", "check_order")
    staged.use_policy(
        renamed.replace("{effect: read,", "{renamed_from: verify_order, effect: read,")
    )
    staged.goldgate("run")
    examples = Datasets(client).examples(dataset_id, "latest-approved").values()
    tools = {call["tool"] for each in examples for call in each.metadata["trajectory"]["calls"]}
    assert (len(examples), tools) == (10, {"check_order", "issue_refund"})
    assert len(list(client.list_dataset_versions(dataset_id=dataset_id))) == n_versions + 1
    assert staged.warehouse("select count(*), sum(n_runs) from experiments") == [(2, 100)]
