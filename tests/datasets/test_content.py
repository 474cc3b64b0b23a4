"""What a run's content, once redacted, may and may not do to the gate and the public tables."""

import pytest

from goldgate.queues.rereview import select_examples
from support.stage import Stage
from support.story import Story, uid

CUSTOMER = {"customer_name": "Zelda Fairweather"}
THREAD = "chat-zelda-fairweather"
NAMED = {"question": "I am Quentin Blakemore. Where is my order?"}


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    story = Story(ingest={"max_record_mb": 0.01})
    story.queue("Sample", role="calibration", reviewers=2)

    def corrected(name, answer, **fields):
        run = story.reviewed(name, ann=0, bob=0, **fields)
        story.feedback(run, "corrected_output.final", by="lead", **answer)
        return run

    personal = corrected("personal", {"value": "Sorry, Zelda."}, inputs=CUSTOMER, thread_id=THREAD)
    personal["name"] = "Chat with Zelda Fairweather"
    story.item(personal, queue="Sample")
    story.item(personal, item_type="THREAD", run_id=None, thread_id="fairweather/2")
    story.feedback(personal, "mood", 1, source="api", run_id=None, feedback_thread_id=THREAD)
    story.feedback(personal, "reason", by="ann", value="Fairweather")
    unreviewed = story.run("unreviewed", inputs=CUSTOMER)
    story.feedback(unreviewed, "complaint", source="api", value="This is Zelda Fairweather")
    story.feedback(unreviewed, "signed", source="api", value="Zelda")
    story.feedback(unreviewed, "thumbs", source="api", value="down")
    story.feedback(unreviewed, "correctness", source="model", value="not sure")

    corrected("hidden", {"value": "Clean."}, outputs={"answer": "zelda [at] corp [dot] io"})
    corrected("blank", {"correction": {"answer": " "}})
    story.reviewed("name in a field", inputs=NAMED, metadata={"full_name": "Quentin Blakemore"})
    story.reviewed("name in prose", inputs=NAMED)

    def thread(name, **scores):
        turn = story.run(name, thread_id=name)
        for person, score in scores.items():
            row = story.feedback(turn, "correctness", score, by=person)
            row.update(run_id=None, trace_id=None, feedback_thread_id=name)
        story.item(turn, scores, item_type="THREAD", run_id=None, thread_id=name)

    story.run(thread_id="after an oversized turn", inputs={"question": "x" * 20_000})
    thread("after an oversized turn", ann=1, bob=1)
    thread("unreadable review", ann=1, bob=1, cat="no")
    thread("whole thread", ann=1, bob=1)

    with Stage(tmp_path_factory.mktemp("content"), story.scenario, story.policy) as stage:
        yield stage.ingest()


@pytest.mark.parametrize(
    ("name", "hold_reason"),
    [
        ("personal", None),
        ("hidden", None),
        ("blank", "run_incomplete"),
        ("name in a field", None),
        ("name in prose", "duplicate_input"),
        ("after an oversized turn", "run_incomplete"),
        ("unreadable review", "run_incomplete"),
        ("whole thread", None),
    ],
)
def test_hold_reason(staged, name, hold_reason):
    query = "select hold_reason from review_states where run_id = $run"
    assert staged.column(query, run=uid("run", name)) == [hold_reason]


@pytest.mark.parametrize(
    "table",
    [
        *("examples", "feedback", "feedback_history", "review_states", "reviewed_content"),
        *("runs", "queue_backlog", "judge_labels"),
    ],
)
def test_a_name_that_the_trace_gives_away_is_in_no_table(staged, table):
    published = str(staged.rows(f"from {table}")).lower()
    assert "zelda" not in published
    assert "fairweather" not in published


def test_labels_are_published_without_their_trace_and_prose_is_not(staged):
    rows = staged.rows("from feedback where run_id = $run", run=uid("run", "unreviewed"))
    values = {row["key"]: row["value"] for row in rows}
    assert values.pop("signed").startswith("[FEEDBACK_VALUE_")
    assert values == {"complaint": None, "thumbs": "down", "correctness": "not sure"}


def test_a_thread_has_one_pseudonym_in_every_table(staged):
    [pseudonym] = staged.column(
        """
        select thread_id from runs where run_id = $run
        union select thread_id from examples where source_run_id = $run
        union select thread_id from review_states where run_id = $run
        union select thread_id from feedback where key = 'mood'
        """,
        run=uid("run", "personal"),
    )
    assert pseudonym.startswith("[THREAD_ID_")
    for spelling in (pseudonym, THREAD):
        [selected] = select_examples(staged.project, {"thread_id": [spelling]})
        assert selected["run_id"] == uid("run", "personal")
