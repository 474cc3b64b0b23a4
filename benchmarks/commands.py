"""python -m benchmarks.commands [--seed N]

Times every command, job and sensor on the simulated demo and on ten times its traffic. The sandbox
adds no latency and the request budget is lifted, so the time is Goldgate's own and the sandbox's.
"""

import os
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from benchmarks.isolation import isolate
from benchmarks.stopwatch import Cost, Stopwatch, print_costs

from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.sandbox import Sandbox
from goldgate.sandbox.demo import Demo, simulate
from goldgate.sandbox.model import judge_policy
from goldgate.tables.session import Query

SCALES = {"The demo": 1, "Ten times its size": 10}

SETTINGS = """
ingest: {request_share: 1000000}
evaluation: {target: 'app:answer', prompt: app, repetitions: 1, max_runs: 100000, use_judges: false}
"""
# An app that does what each example recorded, so that it passes the gate and takes no time itself.
APP = """
import json
from goldgate.experiments.tools import replayable

LINES = open("data/exports/examples.jsonl")
EXAMPLES = {e["inputs"].get("question"): e for e in map(json.loads, LINES)}
NAMES = {call["tool"] for e in EXAMPLES.values() for call in e["trajectory"]["calls"]}
TOOLS = {name: replayable(lambda **arguments: None, name) for name in NAMES}

def answer(inputs, prompt):
    example = EXAMPLES[inputs.get("question")]
    for call in example["trajectory"]["calls"]:
        TOOLS[call["tool"]](**call["args"])
    return example["reference_outputs"]
"""
DISPUTE = Path(__file__).parents[1] / "pipelines/goldgate/cli/queries/demo_dispute.sql"


def _value(query: Query) -> Any:
    with Project(load_policy()) as project:
        return project.tables.value(query)


def time_everything(watch: Stopwatch, demo: Demo, sandbox: Sandbox) -> None:
    """In an order that gives each command real work to do."""
    command = watch.command
    command("--help")
    command("init", "--project support-agent")
    Path("goldgate.yaml").write_text(f"{demo.policy}\n{judge_policy(sandbox.url)}{SETTINGS}")
    Path("app.py").write_text(APP)
    command("doctor")
    command("run", note=", the first")
    command("run", note=", again")
    command("plan")
    command("status")
    command("quality")
    command("failures")
    command("explain", disputed := _value(DISPUTE))
    command("sql", "'select key, avg(score) from feedback group by key'")

    watch.sensors()
    final = {"run_id": disputed, "key": "correctness.final", "score": 1}
    sandbox.workspace.add_feedback(final, by=load_policy().leads[0])
    watch.job("decisions", ", one final")
    if disputed not in Path("data/exports/examples.jsonl").read_text():
        sys.exit("The settled run did not become an example.")
    command("audit")

    command("judge refresh")
    command("judge history")
    if _value("select max(verdict) from judge_history") == "promote":
        command("judge promote")
        command("judge rollback")
    else:
        watch.costs |= dict.fromkeys(("`judge promote`", "`judge rollback`"), "no candidate won")

    command("evaluate", "--name live --prompt-commit production")
    watch.job("regression_gate")
    command("compare", _value("select name from experiments order by start_time desc"))

    command("queue status")
    command("queue staffing")
    command("queue next", "--hours 3")
    command("queue pause", "'Low judge score'")
    command("queue resume", "'Low judge score'")
    command("queue drain", "'Support review' --yes")
    command("rereview", "--where category=refund")
    command("forget", disputed)
    watch.job("maintenance")
    watch.server("ui", "/server_info")
    demo.scenario.write("scenario")
    watch.server("sandbox", "/api/v1/info", "scenario")


def measure(seed: int, scale: int) -> dict[str, Cost | str]:
    demo, watch = simulate(seed, scale=scale), Stopwatch()
    old, new = demo.scenario.prompts[0]["commits"]
    commits = [old | {"tags": ["production"]}, new | {"tags": []}]
    demo.scenario.prompts.append({"name": "app", "commits": commits})
    with Sandbox(demo.scenario) as sandbox, TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(LANGSMITH_ENDPOINT=sandbox.url, LANGCHAIN_BASE_URL=sandbox.url)
        time_everything(watch, demo, sandbox)
        if scale == 1:
            watch.command("demo")
    return watch.costs


@click.command(help=__doc__)
@click.option("--seed", default=99, show_default=True)
def main(seed: int) -> None:
    isolate()
    print_costs({title: measure(seed, scale) for title, scale in SCALES.items()})


if __name__ == "__main__":
    main()
