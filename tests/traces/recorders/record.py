"""Runs a recorder against the sandbox, and saves each trace that it sends under the root's name.

python tests/traces/recorders/record.py <the recorder's command>
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2

from goldgate.api.runs import PAYLOAD_FIELDS
from goldgate.sandbox import Sandbox, Scenario

PROJECT_ID = "00000000-0000-4000-8000-000000000001"
RECORDED = Path(__file__).parents[1] / "recorded"
# Stack traces name the folders of the machine that recorded them.
FOLDERS = re.compile(r"""(?<=["( ])(?:file://)?/(?:[\w.@-]+/)+""")


def record(command):
    with Sandbox(Scenario(projects=[{"id": PROJECT_ID, "name": "app"}])) as sandbox:
        environment = {
            "PATH": os.environ["PATH"],
            "LANGSMITH_ENDPOINT": sandbox.url,
            "LANGSMITH_API_KEY": "any",
            "LANGSMITH_PROJECT": "app",
            "LANGSMITH_TRACING": "true",
        }
        subprocess.run(command, env=environment, check=True)
        query = {"project_ids": [PROJECT_ID], "selects": PAYLOAD_FIELDS, "page_size": 1000}
        reply = httpx2.post(
            f"{sandbox.url}/api/v2/runs/query", json=query, headers={"X-Api-Key": "any"}
        )
    runs = sorted(json.loads(FOLDERS.sub("", reply.text))["items"], key=lambda r: r["start_time"])
    for root in (run for run in runs if run["is_root"]):
        children = [run for run in runs if run["trace_id"] == root["id"] and run is not root]
        # One run to a line keeps the files small and their changes readable.
        lines = ",\n".join(map(json.dumps, children))
        text = f'{json.dumps(root)[:-1]}, "children": [\n{lines}\n]}}\n'
        (RECORDED / f"{root['name']}.json").write_text(text, "utf-8")


if __name__ == "__main__":
    record(sys.argv[1:])
