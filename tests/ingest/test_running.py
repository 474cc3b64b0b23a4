"""`goldgate run` as a whole: beside other processes, after a kill, and on mistaken input."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from threading import Event

import pytest

from goldgate.sandbox import Before, Stall
from support.stage import API_KEY
from support.story import Story, days_ago

ANALYST = """
import duckdb, sys
database = duckdb.connect("data/warehouse.duckdb", read_only=sys.argv[1] == "reads")
if sys.argv[1] == "writes":
    database.execute("create table scribbles as select 1")
for _ in sys.stdin:
    print(database.execute("select count(*) from runs").fetchone()[0], flush=True)
"""
TABLES = ("runs", "feedback", "review_states", "examples")


@contextmanager
def python(staged, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = os.environ | staged.environment
    command = [sys.executable, *arguments]
    with subprocess.Popen(
        command, cwd=staged.folder, env=environment, text=True, **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def runs_seen_by(analyst):
    print(file=analyst.stdin, flush=True)
    return analyst.stdout.readline().strip()


def contents(staged):
    """A run's `url` has the port of its own sandbox."""
    columns = "columns(lambda name: name != 'url')"
    return [staged.warehouse(f"select {columns} from {name} order by all") for name in TABLES]


def long_story(days):
    story = Story(days=days)
    for age in range(days):
        story.reviewed(age=age)
    return story


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "environment", "exit_code", "words"),
    [
        ({}, {"LANGSMITH_API_KEY": "stale"}, 1, "LANGSMITH_API_KEY"),
        pytest.param({"project": "ap"}, {}, 2, "mean 'app'?", marks=pytest.mark.slow),
        pytest.param({"queues": [{"name": "review"}]}, {}, 2, "'Review'?", marks=pytest.mark.slow),
    ],
    ids=["key", "project", "queue"],
)
def test_a_mistake_is_one_line_and_keeps_the_warehouse(
    stage, change, environment, exit_code, words
):
    story = Story()
    staged = stage(story, story.policy | change, api_key=API_KEY)
    warehouse = staged.folder / "data" / "warehouse.duckdb"
    warehouse.parent.mkdir(exist_ok=True)
    warehouse.write_text("yesterday's")
    output = staged.goldgate("run", exit_code=exit_code, **environment).output
    (line,) = (each for each in output.splitlines() if not each.startswith("step "))
    assert words in line
    assert warehouse.read_text() == "yesterday's"


@pytest.mark.slow
def test_an_empty_project_gives_empty_tables(stage):
    staged = stage(Story())
    staged.goldgate("run")
    assert contents(staged) == [[]] * len(TABLES)


@pytest.mark.slow
@pytest.mark.parametrize("analyst_who", ["reads", "writes"])
def test_a_backfill_beside_a_daily_run_and_an_open_shell(stage, analyst_who):
    staged = stage(long_story(120))
    staged.goldgate("run", "--from", str(days_ago(9).date()))
    with ExitStack() as stack:
        analyst = stack.enter_context(python(staged, "-c", ANALYST, analyst_who))
        seen = runs_seen_by(analyst)
        staged.workspace.add_run({"start_time": days_ago(100).isoformat()})
        commands = (("run", "--from", str(days_ago(120).date())), ("run",))
        jobs = [
            stack.enter_context(python(staged, "-m", "goldgate.cli", *each)) for each in commands
        ]
        outputs = [job.communicate()[0] for job in jobs]
        assert [job.returncode for job in jobs] == [0, 0], outputs
        assert runs_seen_by(analyst) == seen == "120"
        first = contents(staged)
    assert [len(rows) for rows in first] == [121, 240, 120, 120]
    staged.goldgate("run", "--from", str(days_ago(120).date()))
    assert contents(staged) == first


@pytest.mark.slow
def test_the_run_after_a_killed_one_needs_no_help(stage):
    story, reached = long_story(70), Event()
    staged, clean = stage(story), stage(story)
    for fault in (Before(lambda _: reached.set()), Stall(90)):
        staged.sandbox.faults.add(fault, on="GET /api/v1/feedback$", after=1)
    with python(staged, "-m", "goldgate.cli", "run"):
        assert reached.wait(120)
    for each in (staged, clean):
        each.goldgate("run")
    assert contents(staged) == contents(clean)
    assert len(contents(staged)[-1]) == 70
