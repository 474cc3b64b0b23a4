"""A job that waited for a lock acts on what is true once it has it."""

import pytest

from goldgate.ingest.feedback import read_finals
from goldgate.judge.candidate import propose
from goldgate.judge.exports import export_sets
from goldgate.judge.hub import Hub
from goldgate.judge.publishing import publish_sets
from goldgate.judge.sets import choose_sets
from goldgate.project import Project
from support.golden import writing_story


@pytest.fixture
def jobs(stage):
    """The stage of a slow job, and a quick job on the same lake."""
    story = writing_story()
    story.reviewed("kept"), story.reviewed("excluded", ann=0, bob=0)
    slow = stage(story).ingest()
    choose_sets(slow.project)
    with Project(slow.project.policy, slow.project.api.connection) as quick:
        yield slow, quick


@pytest.mark.parametrize("write", [export_sets, publish_sets])
def test_a_slow_job_does_not_bring_back_a_withdrawn_label(jobs, write):
    slow, quick = jobs
    _, excluded = slow.column("select run_id from judge_sets order by run_id")
    slow.workspace.add_feedback(
        {"run_id": excluded, "key": "exclude.final", "score": 1}, "lead@example.com"
    )
    read_finals(quick)
    write(slow.project)
    written = [path.read_text() for path in slow.folder.glob("data/exports/judge/*.jsonl")]
    written += [str(dataset.history) for dataset in slow.workspace.datasets.values()]
    assert written
    assert excluded not in "".join(written)


def test_two_refreshes_at_once_commit_each_prompt_once(jobs, monkeypatch):
    slow, quick = jobs

    def overtaken(hub):
        monkeypatch.setattr(Hub, "why_unsafe_to_commit", lambda hub: None)
        propose(quick, "app-judge", print)

    monkeypatch.setattr(Hub, "why_unsafe_to_commit", overtaken)
    propose(slow.project, "app-judge", print)
    [prompt] = slow.workspace.prompts.values()
    assert len(prompt.commits) == 2
