"""Rules that depend on what Goldgate has seen before, and on who people are."""

import pytest

from support.story import Story, uid

STATES = "select run_id, state, hold_reason from review_states"


def states(staged):
    return {row["run_id"]: (row["state"], row["hold_reason"]) for row in staged.rows(STATES)}


@pytest.mark.slow
def test_what_was_seen_outlives_items_members_and_leadership(stage):
    story = Story()
    removed_item = story.reviewed()
    settled, edited_later, settled_later = (story.reviewed(bob=0) for _ in range(3))
    story.feedback(settled, "correctness.final", 1, by="lead")
    edited_final = story.feedback(edited_later, "correctness.final", 0, by="lead")
    never_reviewed = story.item(story.run())
    staged = stage(story).ingest()

    staged.workspace.remove_item(story.scenario.queue_items[0]["id"])
    staged.workspace.remove_item(never_reviewed["id"])
    staged.workspace.remove_member("ann@example.com")
    staged.workspace.edit_feedback(edited_final["id"], score=1)
    staged.workspace.add_feedback(story.feedback(settled_later, "correctness.final", 1, by="lead"))
    staged.use_policy(story.policy | {"leads": ["bob@example.com"]})

    assert states(staged.ingest()) == {
        removed_item["id"]: ("agreed", None),
        settled["id"]: ("adjudicated", None),
        edited_later["id"]: ("disputed", "disputed"),
        settled_later["id"]: ("disputed", "disputed"),
    }
    assert set(staged.column("select reviewer from reviews")) == {
        "ann@example.com",
        "bob@example.com",
    }


@pytest.mark.slow
def test_a_built_in_final_counts_by_who_the_item_says_set_it(stage):
    story = Story()
    by_lead, by_reviewer, forged = (story.reviewed(bob=0) for _ in range(3))
    items = [item["id"] for item in story.scenario.queue_items]
    staged = stage(story)
    staged.workspace.set_final(items[0], "correctness", by="lead@example.com", score=1)
    staged.workspace.set_final(items[1], "correctness", by="ann@example.com", score=1)
    staged.workspace.set_final(items[2], "correctness", by="lead@example.com", score=0)
    staged.workspace.add_feedback(
        {
            "run_id": forged["id"],
            "session_id": forged["project_id"],
            "key": "correctness.final",
            "score": 1,
        }
    )

    assert states(staged.ingest()) == {
        by_lead["id"]: ("adjudicated", None),
        by_reviewer["id"]: ("disputed", "disputed"),
        forged["id"]: ("adjudicated", "needs_correction"),
    }

    staged.workspace.clear_final(items[0], "correctness")
    assert states(staged.ingest())[by_lead["id"]] == ("disputed", "disputed")


def test_three_ids_are_one_person_even_for_a_stranger(stage):
    story = Story()
    ann, gone = story.person("ann"), story.person("gone", is_member=False)
    twice, with_stranger = story.run(), story.run()
    for kind in ("user_id", "ls_user_id"):
        story.feedback(twice, "correctness", 1, feedback_source={"type": "app", kind: ann[kind]})
    story.item(twice, ["ann"])["completed_by"] = [ann["id"], ann["user_id"], ann["ls_user_id"]]
    story.feedback(with_stranger, "correctness", 1, by="ann")
    story.feedback(with_stranger, "correctness", 1, by="gone")
    story.item(with_stranger, ["ann"])["completed_by"] = [ann["id"], gone["user_id"]]

    assert states(stage(story).ingest()) == {
        twice["id"]: ("pending", "pending"),
        with_stranger["id"]: ("agreed", None),
    }


def test_a_thread_is_frozen_at_its_last_turn_before_the_first_review(stage):
    story = Story()
    thread = {"thread_id": 'chat "1"'}
    opening = story.run("opening", age=20, **thread)  # Before start_date.
    frozen = story.run("frozen", age=3, **thread)
    about_thread = {"run_id": None, "trace_id": None, "feedback_thread_id": thread["thread_id"]}
    story.feedback(frozen, "correctness", 1, by="ann", **about_thread)
    later = story.run("later", age=2, **thread)
    story.feedback(later, "correctness", 0, by="bob", **about_thread)
    story.item(later, ["ann", "bob"], item_type="THREAD", run_id=None, **thread)
    story.feedback(later, "correctness.final", 1, by="lead")
    story.item(story.run(), item_type="THREAD", run_id=None, thread_id=uid("expired thread"))

    staged = stage(story).ingest()

    found = states(staged)
    assert found.pop(frozen["id"]) == ("adjudicated", None)
    assert list(found.values()) == [("pending", "pending")]
    [example] = staged.rows("select inputs::text as inputs, reference_outputs from examples")
    assert example["reference_outputs"] == frozen["outputs"]
    assert opening["inputs"]["question"] in example["inputs"]
    assert later["inputs"]["question"] not in example["inputs"]

    staged.use_policy(story.policy | {"dataset": {"thread_input": "last_message"}})
    assert staged.column("select inputs from cases") == [frozen["inputs"]]
