"""The page on recovery, followed as it is written, on the simulated rough workspace."""

import re
import shlex
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from goldgate.datasets.publication import publish
from goldgate.mirror.custody import CustodyError
from goldgate.oversight.forgetting import forget
from support import rough
from support.golden import examples

PAGE = (Path(__file__).parents[2] / "docs" / "guides" / "recovery.md").read_text("utf-8")
BACK_UP, RESTORE = re.findall(r"^```sh\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def follow(staged, block):
    for program, *arguments in map(shlex.split, block.splitlines()):
        if program == "goldgate":
            staged.goldgate(*arguments)
        else:
            subprocess.run([program, *arguments], cwd=staged.folder, check=True)
    staged.reopen()


@pytest.mark.slow
def test_real_tracers_examples_outlive_a_restore_and_then_a_loss(stage):
    workspace = rough.simulate()
    staged = stage(workspace.scenario, workspace.policies["orders"])
    staged.steps("queue_setup")
    publish(staged.ingest().project)
    follow(staged, BACK_UP)
    forgotten = workspace.runs["cancel 101: 3"]
    forget(staged.project, [forgotten])
    publish(staged.project)
    before = examples(staged, "orders-golden", "latest-approved")
    assert len(before) > 5
    staged.workspace.expire(datetime.now(UTC))

    follow(staged, RESTORE)
    assert examples(staged, "orders-golden", "latest-approved") == before
    assert staged.rows("from raw_payloads where id = $id", id=forgotten) == []

    follow(staged, "rm -r data")
    with pytest.raises(CustodyError):
        staged.ingest()
    follow(staged, "goldgate recover")
    assert examples(staged, "orders-golden", "latest-approved") == before
    chats = (staged.folder / "data" / "exports" / "chat.jsonl").read_text().splitlines()
    assert 0 < len(chats) <= len(before)
