"""The first release really runs on a simulated workspace, and today's code takes over from it."""

import json
import shutil
from copy import deepcopy
from datetime import UTC, datetime

import duckdb
import pytest
from langchain_core.load import dumpd
from langchain_core.prompts import ChatPromptTemplate

from goldgate.api.datasets import Datasets
from goldgate.datasets.exports import write_exports
from goldgate.lake.delta import FORMAT_VERSION
from goldgate.mirror.owned import ever_written
from goldgate.sandbox import model
from support import golden
from support.release import run_release
from support.stage import Stage
from support.story import days_ago, uid

FIRST_RELEASE = "e8edc33"
FORGOTTEN = uid("run", "forgotten")
REPEATS = [uid("run", f"repeat {number}") for number in range(8)]
CUSTOMER = "Noor Vasquez"
TURNS = [uid("run", f"{thread} turn {turn}") for thread in ("red", "blue") for turn in range(3)]


def chat(name, *texts):
    """The state of a graph, whose messages get new ids on every run."""
    messages = [
        {"type": ("human", "ai")[at % 2], "content": text, "id": uid(name, at)}
        for at, text in enumerate(texts)
    ]
    return {"inputs": {"messages": messages[-2:-1]}, "outputs": {"messages": messages}}


def simulated():
    story = golden.writing_story(dataset={"holdout_share": 0.5})
    story.queue("Sample", role="calibration", reviewers=2)
    for number in range(12):
        score, queue = int(number % 4 > 0), "Sample" if number < 8 else "Review"
        asked = {"question": f"ticket{number}"}
        if number % 3 != 1:  # That release found no name or address in prose.
            asked["question"] += (
                f" from {CUSTOMER} at {number + 1} Alder Court, n{number}@example.com"
            )
        run = story.reviewed(f"plain {number}", queue, ann=score, bob=score, inputs=asked)
        story.feedback(run, "correctness", 1, source="auto_eval")
    for number in range(len(REPEATS)):
        name = f"repeat {number}"
        story.reviewed(name, "Sample", **chat(name, "Where is my parcel?", "In the van."))
    for thread in ("red", "blue"):
        texts = []
        for turn, asked in enumerate([f"I want the {thread} one.", "Is it in stock?", "Yes"]):
            name, texts = f"{thread} turn {turn}", [*texts, asked, f"Reply {turn} on {thread}."]
            story.reviewed(name, "Sample", thread_id=thread, **chat(name, *texts))
    story.run("opening", thread_id="queued", **chat("opening", "Hello", "Hi."))
    last = story.run(
        "closing", thread_id="queued", **chat("closing", "Hello", "Hi.", "Bye", "Bye.")
    )
    for person in ("ann", "bob"):
        story.feedback(last, "correctness", 1, person, run_id=None, feedback_thread_id="queued")
    story.item(last, ["ann", "bob"], item_type="THREAD", run_id=None, thread_id="queued")
    corrected = story.reviewed("corrected", ann=0, bob=0)
    story.feedback(corrected, "corrected_output.final", by="lead", value="A better answer.")
    story.reviewed("forgotten")
    # The first release read neither a correction of the judge nor a review from before the queue.
    overruled, doubted = story.reviewed("overruled"), story.reviewed("doubted")
    story.feedback(overruled, "correctness", 1, source="auto_eval", correction={"score": 0})
    story.feedback(doubted, "correctness", 0, by="cat", age=3)
    prompt = [("system", "Give `correctness` (0 or 1)."), ("human", "{input} {output}")]
    commit = {"manifest": dumpd(ChatPromptTemplate(prompt)), "created_at": days_ago(4).isoformat()}
    story.scenario.prompts.append(
        {"name": "app-judge", "commits": [commit | {"tags": ["production"]}]}
    )
    return story


def policy_of(story, staged, write):
    scripted = {"name": model.NAME, "base_url": staged.sandbox.url + model.BASE_PATH}
    return story.policy | {"write": write, "judge": {"model": scripted, "held_out_min": 2}}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The workspace, and a team's folder for each value of `write`, as that release left them."""
    folder, story = tmp_path_factory.mktemp("released"), simulated()
    with Stage(folder, story.scenario, story.policy) as staged:
        commands = []
        for write, judging in ((False, []), (True, [["judge", "refresh"]])):
            policy = folder / f"write-{write}" / "goldgate.yaml"
            policy.parent.mkdir()
            policy.write_text(json.dumps(policy_of(story, staged, write)))
            steps = ["run"], *judging, ["forget", FORGOTTEN]
            commands += [[policy, *step] for step in steps]
        run_release(FIRST_RELEASE, folder, staged.environment, commands)
    return story, staged


def exported_sides(staged):
    export = str(staged.folder / "data" / "exports" / "examples.parquet")
    sides = duckdb.execute(
        "select source_run_id, 'holdout' in splits from read_parquet(?)", [export]
    )
    return dict(sides.fetchall())


def published(staged):
    examples = golden.approved(staged).items()
    return {run: (id_, "holdout" in example.splits) for run, (id_, example) in examples}


def judge_sides(staged):
    return dict(staged.warehouse("select run_id, split from judge_sets"))


def taken_over(released, stage, *, write):
    """A copy of the workspace and of that team's folder, for today's code to work on."""
    story, old = released
    staged = stage(story)
    state = {name: part for name, part in vars(old.workspace).items() if name != "lock"}
    vars(staged.workspace).update(deepcopy(state))
    shutil.copytree(old.folder / f"write-{write}" / "data", staged.folder / "data", symlinks=True)
    staged.use_policy(policy_of(story, staged, write))
    assert (staged.folder / "data" / "lake" / "format_version").read_text() == "1"
    exported = exported_sides(staged)
    assert exported.keys() > {
        *REPEATS,
        *TURNS,
        *(uid("run", name) for name in ("closing", "corrected", "overruled", "doubted")),
    }
    assert {exported[run] for run in REPEATS} == {True, False}
    assert FORGOTTEN not in exported
    return staged


def assert_upgraded(staged, exported):
    assert staged.project.lake.stored_format() == FORMAT_VERSION
    inherited = staged.project.tables.query("select id, is_holdout from raw_inherited_examples")
    assert dict(inherited.fetchall()) == exported
    assert exported_sides(staged) == exported
    assert "A better answer." in str(staged.rows("select reference_outputs from examples"))
    for table in ("raw_runs", "raw_payloads"):
        assert staged.rows(f"from {table} where id = $id", id=FORGOTTEN) == []


@pytest.mark.parametrize("traces", [pytest.param("alive", marks=pytest.mark.slow), "expired"])
def test_no_example_is_lost_and_nothing_changes_sides(released, stage, traces):
    staged = taken_over(released, stage, write=True)
    exported, examples, sets = exported_sides(staged), published(staged), judge_sides(staged)
    assert exported.keys() == examples.keys()
    if traces == "expired":
        staged.workspace.expire(datetime.now(UTC))

    staged.goldgate("run")
    assert_upgraded(staged, exported)
    assert published(staged) == examples
    assert judge_sides(staged) == sets
    assert CUSTOMER not in str(golden.approved(staged))
    assert staged.warehouse("from exposures where name = 'app-golden'")

    golden.writes(staged)
    staged.goldgate("run")
    assert golden.writes(staged) == []

    staged.goldgate("judge", "refresh")
    kept = {run: side for run, side in judge_sides(staged).items() if run in sets}
    assert kept.items() <= sets.items()
    assert set(kept.values()) == {"few-shot", "held-out"}
    trials = staged.warehouse(
        "select distinct prompt, trial_number from judge_history order by all"
    )
    assert trials == [("app-judge", 1), ("app-judge", 2)]
    assert staged.warehouse("select prompt from judge_prompt_versions") == [("app-judge",)]


@pytest.mark.slow
def test_what_is_now_found_is_reported_and_one_command_purges_it(released, stage):
    staged = taken_over(released, stage, write=True)
    datasets, examples = Datasets(staged.project.api.client), published(staged)
    staged.workspace.expire(datetime.now(UTC))

    def holding():
        return {
            (datasets.name_of(dataset_id), version)
            for dataset_id in ever_written(staged.project)
            for version in datasets.versions(dataset_id)
            if CUSTOMER in str(datasets.examples(dataset_id, version))
        }

    summary = staged.goldgate("run").output
    found = staged.warehouse("select place, name, version from exposures")
    assert {row[1:] for row in found if row[0] == "dataset"} == holding() != set()
    assert "1 commit of app-judge" in summary
    assert "goldgate purge" in summary

    golden.writes(staged)
    listed = staged.goldgate("purge").output
    assert all(version in listed for *_, version in found)
    assert golden.writes(staged) == []

    said = staged.goldgate("purge", "--yes").output
    assert holding() == set()
    assert "Commits cannot be deleted" in said
    after = published(staged)
    assert {run: side for run, (_, side) in after.items()} == exported_sides(staged)
    assert after.keys() == examples.keys()
    assert all(after[run] == examples[run] for run in REPEATS)
    assert "No findings." in staged.goldgate("audit").output


def test_a_team_with_only_files_keeps_its_examples(released, stage):
    staged = taken_over(released, stage, write=False)
    exported = exported_sides(staged)
    staged.workspace.expire(datetime.now(UTC))
    write_exports(staged.ingest().project)
    assert_upgraded(staged, exported)
