"""Redaction from end to end: what is published, what is held, and what a user is told."""

import json

import pytest

from goldgate.tables.warehouse import write_warehouse
from support.stage import Stage
from support.story import Story, uid

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b2J\rover"


def step(story, run, run_type, outputs):
    family = {"trace_id": run["id"], "parent_run_ids": [run["id"]], "is_root": False}
    story.run(run_type=run_type, outputs=outputs, **family)


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    story = Story()
    asked = {"question": "Hello, this is Noor Vasquez-Reid at 18 Alder Court, Leeds"}
    run = story.reviewed("prose", inputs=asked, outputs={"answer": "It is on its way, Noor."})
    story.feedback(run, "note", by="ann", comment="Zorvath should have rung noor back.")
    run = story.reviewed("step", outputs={"answer": "The okonjo booking is confirmed."})
    step(story, run, "CHAIN", {"rows": "id,last_name\n7,Okonjo"})
    run = story.reviewed("meaningless", outputs={"answer": "Ask Tunde Okonjo"})
    step(story, run, "CHAIN", {"full_name": "Tunde Okonjo"})
    story.reviewed("passed on", inputs={"text": "I am Ana Ruiz"}, outputs={"answer": "Ana Ruiz"})
    story.reviewed("escapes", inputs={"question": ESCAPES}, metadata={"category": ESCAPES})
    with Stage(tmp_path_factory.mktemp("gate"), story.scenario, story.policy) as staged:
        write_warehouse(staged.ingest().project.tables)
        yield staged


def test_prose_notes_and_any_steps_fields_are_hidden(staged):
    shown = str(staged.warehouse("from examples") + staged.warehouse("from feedback")).lower()
    assert "booking is confirmed" in shown
    assert "should have rung" in shown
    assert [word for word in ("noor", "alder", "leeds", "zorvath", "okonjo") if word in shown] == []


def test_only_a_reference_that_no_app_could_give_is_held(staged):
    held = dict(staged.warehouse("select run_id, hold_reason from review_states"))
    reasons = [held[uid("run", name)] for name in ("meaningless", "passed on", "step")]
    assert reasons == ["meaningless_reference", None, None]


def test_explain_lists_what_was_replaced_and_why(staged):
    said = staged.goldgate("explain", uid("run", "step")).output
    assert [line.split() for line in said.partition("redaction")[2].splitlines()[3:]] == [
        ["outputs.answer", "name", "repeat", "1"],
        ["steps[].outputs.rows", "name", "field", "1"],
    ]


def test_no_escape_code_reaches_the_terminal(staged):
    query = "select category, inputs ->> 'question' from examples where category like '%title%'"
    said = {
        form: staged.goldgate("sql", query, "--format", form).stdout
        for form in ("table", "csv", "json")
    }
    said["explain"] = staged.goldgate("explain", uid("run", "escapes")).stdout
    said["error"] = staged.goldgate(
        "sql", f"select error(category) from ({query})", exit_code=2
    ).stderr
    for text in said.values():
        assert "title" in text
        assert set(text).isdisjoint("\x1b\x07\x9b\r")
    assert json.loads(said["json"])[0]["category"] == ESCAPES
