"""The dataset's commands and jobs, through Dagster."""

import pytest

from goldgate.cli.running import run_job
from support.golden import NAME, approved, decide, examples, open_runs, writes, writing_story
from support.story import days_ago

pytestmark = pytest.mark.slow


def test_a_week_in_the_life_of_a_dataset(stage):
    story = writing_story(write=False)
    runs = [story.reviewed(metadata={"category": name}) for name in "aabbbbbb"]
    disputed = story.reviewed(bob=0)
    staged = stage(story)

    staged.goldgate("run")
    assert writes(staged) == []
    assert "none is made under `write: false`" in staged.goldgate("plan").output

    staged.use_policy(story.policy | {"write": True})
    staged.goldgate("run", "--from", f"{days_ago(3):%F}", "--to", f"{days_ago(1):%F}")
    assert (len(approved(staged)), open_runs(staged, "Leads")) == (8, [])
    staged.goldgate("run")
    assert open_runs(staged, "Leads") == [disputed["id"]]
    assert "No writes are pending" in staged.goldgate("plan").output

    staged.goldgate("rereview", "--where", "category=a")
    assert open_runs(staged, "Review") == sorted(run["id"] for run in runs[:2])
    assert staged.warehouse("select count(*) from examples") == [(6,)]

    for run in runs[2:]:
        decide(staged, run, "exclude", score=1)
    assert "goldgate audit --yes" in staged.goldgate("run", exit_code=1).output
    assert "goldgate audit --yes" in staged.goldgate("audit", exit_code=1).output
    assert "Move 6 examples" in staged.goldgate("audit", typed="\n", exit_code=1).output
    assert len(examples(staged)) == 6
    assert "Findings: 6, all repaired" in staged.goldgate("audit", typed="y\n").output
    assert examples(staged) == {}

    staged.project.api.client.create_example({"q": "by hand"}, dataset_name=NAME)
    staged.use_policy(story.policy)
    assert "added_by_hand" in staged.goldgate("audit", exit_code=1).output
    assert staged.warehouse("select kind from audit_findings") == [("added_by_hand",)]


def test_launched_alone_it_still_goes_through_the_gate(stage):
    story = writing_story()
    agreed, _ = story.reviewed(), story.reviewed(bob=0)
    staged = stage(story).ingest()
    run_job(staged.project, "goldgate_daily", only=["golden_dataset"])
    assert list(approved(staged)) == [agreed["id"]]
