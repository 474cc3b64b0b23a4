"""The manual's commands, policies and code are real."""

import re
import shlex
from pathlib import Path

import click
import pytest
from ruamel.yaml import YAML

from goldgate.automation import regression
from goldgate.cli import main
from goldgate.graph import asset_key
from goldgate.policy import Policy
from goldgate.sandbox.demo import simulate
from support.story import Story

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = {
    path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
}
pages = pytest.mark.parametrize("page", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


def commands(text):
    found = re.findall(r"(?:^|^\$ |`)goldgate ([a-z-][^`\n&|]*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]


@pages
def test_every_command_and_option_exists(page):
    for words in commands(PAGES[page]):
        command, context = main, click.Context(main)
        rest = iter(words)
        for word in rest:
            if word.startswith("--"):
                options = {name: each for each in command.get_params(context) for name in each.opts}
                assert word in options, words
                if not options[word].is_flag:
                    next(rest, None)
            elif isinstance(command, click.Group):
                command = command.get_command(context, word)
                assert command, words


@pages
def test_every_policy_example_is_valid(page):
    for block in blocks(page, "yaml"):
        given = YAML(typ="safe", pure=True).load(block)
        if not block.startswith("# dagster.yaml"):
            Policy.model_validate(Story().policy | given)


def test_the_reversed_judge_is_read_as_its_guide_says(stage):
    page = DOCS / "guides" / "judge.md"
    story = Story(**YAML(typ="safe", pure=True).load(blocks(page, "yaml")[0]))
    said = set()
    for written, score, key, read, verdict in re.findall(
        r"^\| `(\w+)` = (\S+) \| `(\w+)` = (\S+) \| (\w+) \|", PAGES[page], re.MULTILINE
    ):
        run = story.run()
        story.feedback(run, written, float(score), source="model")
        said.add((run["id"], key, float(read), verdict == "Passes"))

    found = stage(story).ingest().rows("select run_id, key, score, passes from judge_scores")

    assert len(said) == 4
    assert {tuple(row.values()) for row in found} == said


def test_goldgate_merges_into_another_dagster_project(stage, monkeypatch):
    monkeypatch.chdir(stage(Story()).folder)
    names = {}
    [program] = blocks(DOCS / "guides" / "dagster.md", "python")
    exec(program, names)

    defs = names["defs"]
    daily = defs.resolve_job_def("goldgate_daily").asset_layer.selected_asset_keys
    assert asset_key("warehouse") in daily
    assert names["quality_dashboard"].key not in daily
    own = {each.name for each in (*defs.jobs, *defs.schedules, *defs.sensors)} | set(defs.resources)
    assert all(name.startswith("goldgate") for name in own)
    shown = re.findall(r"`(goldgate_\w+)`", PAGES[DOCS / "reference" / "dagster.md"])
    commands = ("judge_promote", "judge_rollback", "rereview", "forget", "purge", "queue_drain")
    assert {name.replace("_billing", "") for name in shown} <= own | {
        *(f"goldgate_{command}" for command in commands),
        regression.JOB_NAME,  # This and its sensor are defined only with a target.
        "goldgate_prompt_commits",
    }


@pytest.mark.slow
def test_the_readme_takes_a_new_user_from_no_policy_to_findings(stage):
    demo = simulate(days=10, scale=0.2)
    staged = stage(demo.scenario, demo.policy)
    staged.policy_path.unlink()
    [steps] = [block for block in blocks(ROOT / "README.md", "sh") if "goldgate doctor" in block]

    printed = [staged.goldgate(*words).output for words in commands(steps) if words != ["ui"]]

    assert re.search(r"[1-9]\d* approved as examples", printed[-1])
    assert {
        request.method for request in staged.sandbox.requests if "query" not in request.path
    } == {"GET"}
