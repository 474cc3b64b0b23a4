"""What a job leaves half done is cleared up, even if the reviews change before the next."""

import pytest

from goldgate.datasets.exports import write_exports
from goldgate.datasets.marks import MARK_KEY
from goldgate.datasets.publication import publish
from goldgate.errors import GoldgateError
from goldgate.ingest.feedback import read_finals
from goldgate.queues.adjudication import send_to_leads
from goldgate.sandbox import LostReply
from goldgate.tables.atomic import replacing
from goldgate.tables.store import TableStore
from support.golden import decide, follow, open_runs, writing_story


@pytest.mark.slow
def test_a_mark_whose_reply_was_lost_leaves_with_its_example(stage):
    story = writing_story(ingest={"retry_seconds": 0})
    run = story.reviewed()
    staged = stage(story).ingest()
    feedback = staged.workspace.feedback.rows

    staged.sandbox.faults.add(LostReply(), on="POST /api/v1/feedback$")
    with pytest.raises(GoldgateError):
        publish(staged.project)
    assert MARK_KEY in {row["key"] for row in feedback.values()}

    decide(staged, run, "exclude", score=1)
    follow(staged)
    assert MARK_KEY not in {row["key"] for row in feedback.values()}

    exports = staged.folder / "data" / "exports"
    killed = replacing(exports / "examples.jsonl")  # Entered, and never left.
    (draft := killed.__enter__()).write_text("half an export")
    write_exports(staged.project)
    assert not draft.exists()


def test_the_slower_of_two_builds_leaves_the_file_that_is_being_read(tmp_path):
    store = TableStore(tmp_path / "tables", scratch=tmp_path)
    path = store.path("runs", "recipe", "inputs")
    for rows in ("in one order", "in another"):
        (draft := store.draft("runs")).write_text(rows)
        store.accept(draft, path)
    assert [build.read_text() for build in path.parent.iterdir()] == ["in one order"]


@pytest.mark.slow
def test_a_final_that_another_job_has_half_read_spares_the_leads(stage):
    story = writing_story()
    disputed, _ = story.reviewed("disputed", bob=0), story.reviewed("settled", bob=0)
    staged = stage(story).ingest()
    settled = story.scenario.queue_items[-1]["id"]
    staged.workspace.set_final(settled, "correctness", "lead@example.com", score=1)
    read_finals(staged.project)  # But not yet who set them.
    send_to_leads(staged.project)
    assert open_runs(staged, "Leads") == [disputed["id"]]
