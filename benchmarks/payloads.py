"""Peak memory and CPU time of a first run, by the size of what was reviewed.

python -m benchmarks.payloads [text] [many] [photos]

The workspaces are simulated. Each run has a model run inside it that repeats its content, and is
approved by one reviewer. The sandbox runs in this process, and is not counted.
"""

import base64
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import UUID

from benchmarks.isolation import isolate
from faker import Faker

from goldgate.sandbox import Sandbox, Scenario


class Load(NamedTuple):
    n_runs: int
    has_photos: bool
    target_mb: int


LOADS = {
    "text": Load(2_000, has_photos=False, target_mb=1_000),
    "many": Load(20_000, has_photos=False, target_mb=1_500),
    "photos": Load(2_000, has_photos=True, target_mb=1_500),
}
_TEXT_BYTES, _PHOTO_BYTES = 20_000, 600_000
_START = datetime.now(UTC) - timedelta(days=3)

# A child's `ru_maxrss` starts at its parent's size, so it reports its own peak.
_MEASURED = """
import atexit, re, sys, time
from pathlib import Path
from goldgate.cli import main

def report():
    peak = re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1]
    Path("usage.json").write_text(f"[{int(peak) * 1024 / 1e6}, {time.process_time()}]")

atexit.register(report)
main(["run"])
"""


def contents(load: Load, rng: random.Random) -> Iterator[tuple[Any, str]]:
    fake = Faker()
    fake.seed_instance(0)
    sentences = fake.sentences(5_000)

    def prose(n_bytes: int) -> str:
        return " ".join(rng.choices(sentences, k=n_bytes // 36))

    for _ in range(load.n_runs):
        if load.has_photos:
            photo = base64.b64encode(rng.randbytes(_PHOTO_BYTES * 3 // 4)).decode()
            image = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{photo}"}}
            yield [{"type": "text", "text": prose(200)}, image], prose(400)
        else:
            yield prose(_TEXT_BYTES * 9 // 10), prose(_TEXT_BYTES // 10)


def simulate(load: Load) -> Scenario:
    rng = random.Random(0)

    def new_id() -> str:
        return str(UUID(int=rng.getrandbits(128), version=4))

    project, queue, person = new_id(), new_id(), new_id()
    scenario = Scenario(
        projects=[{"id": project, "name": "app"}],
        queues=[{"id": queue, "name": "Review"}],
        members=[{"id": new_id(), "ls_user_id": person, "email": "reviewer@example.com"}],
    )
    for number, (asked, said) in enumerate(contents(load, rng)):
        id_, moment = new_id(), (_START + timedelta(seconds=number)).isoformat()
        run = {"trace_id": id_, "project_id": project, "start_time": moment, "end_time": moment}
        run |= {"inputs": {"messages": [{"role": "user", "content": asked}]}}
        root = {"id": id_, "name": "app", "run_type": "CHAIN", "outputs": {"answer": said}}
        inner = {"id": new_id(), "name": "model", "run_type": "LLM", "parent_run_ids": [id_]}
        reply = {"outputs": {"role": "assistant", "content": said}, "is_root": False}
        scenario.runs += [run | root | {"is_root": True}, run | inner | reply]
        about = {"id": new_id(), "run_id": id_, "start_time": moment}
        source = {"type": "app", "ls_user_id": person}
        answer = {"key": "correct", "score": 1, "feedback_source": source, "created_at": moment}
        scenario.feedback.append(about | answer | {"session_id": project})
        done = {"status": "archived", "completed_by": [person], "last_reviewed_time": moment}
        scenario.queue_items.append(about | done | {"queue_id": queue, "item_type": "RUN"})
    return scenario


def measure(name: str) -> bool:
    load = LOADS[name]
    policy = {
        "project": "app",
        "start_date": str(_START.date()),
        "write": True,
        "rubric": {"correct": {"scale": "binary"}},
        "queues": [{"name": "Review", "reviewers": 1}],
    }
    with Sandbox(simulate(load)) as sandbox, TemporaryDirectory() as temporary:
        folder, started = Path(temporary), time.monotonic()
        (folder / "goldgate.yaml").write_text(json.dumps(policy))
        connection = {"LANGSMITH_ENDPOINT": sandbox.url, "LANGSMITH_API_KEY": "benchmark"}
        command = [sys.executable, "-c", _MEASURED]
        subprocess.run(command, cwd=folder, env=os.environ | connection, check=True)
        peak_mb, cpu_seconds = json.loads((folder / "usage.json").read_text())
        manifest = json.loads((folder / "data" / "exports" / "manifest.json").read_text())
    print(
        f"{name}: {manifest['examples']:,} of {load.n_runs:,} runs published, {peak_mb:,.0f} MB "
        f"(target {load.target_mb:,}), {cpu_seconds:.0f} s of CPU, "
        f"{time.monotonic() - started:.0f} s by the clock"
    )
    return bool(peak_mb < load.target_mb and manifest["examples"] == load.n_runs)


if __name__ == "__main__":
    isolate()
    sys.exit(not all([measure(name) for name in sys.argv[1:] or LOADS]))  # noqa: C419
