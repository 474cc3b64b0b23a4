"""A rubric that gains a key, and a question that is reworded."""

import random

import pytest

from support.story import Story, days_ago, uid

BINARY = {"scale": "binary"}


def review(staged, run, item, **scores):
    for who in ("ann@example.com", "bob@example.com"):
        for key, score in scores.items():
            given = score() if callable(score) else score
            row = {"run_id": run["id"], "session_id": run["project_id"], "key": key, "score": given}
            staged.workspace.add_feedback(row, by=who)
        staged.workspace.complete_item(item["id"], who)


def approved(staged, *names):
    examples = staged.column("select source_run_id from examples")
    return {name for name in names if uid("run", name) in examples}


@pytest.mark.slow
def test_a_later_review_that_leaves_out_a_new_key_holds_the_run(stage):
    story = Story({"correctness": BINARY, "safety": BINARY | {"since": str(days_ago(2).date())}})
    story.queue("Old", reviewers=1, keys=["correctness"])
    story.queue("New", reviewers=1)
    run, yesterday = story.run("r", age=4), story.moment(days_ago(1))
    story.feedback(run, "correctness", 1, by="ann")
    story.item(run, ["ann"], "Old")
    story.item(run, ["ann"], "New", added_at=yesterday, last_reviewed_time=yesterday)

    assert stage(story).ingest().column("select hold_reason from review_states") == ["pending"]


def test_a_key_is_required_only_since_it_was_first_asked(stage):
    story = Story({"correctness": BINARY, "cites": BINARY})
    story.reviewed("old", age=4)
    story.reviewed("lazy", age=2)
    for who in ("ann", "bob"):
        story.feedback(story.scenario.runs[-1], "polite", 1, by=who)
    first = story.reviewed("first", age=3)
    for who in ("ann", "bob"):
        story.feedback(first, "cites", 1, by=who)
    waiting = {name: (run := story.run(name), story.item(run)) for name in ("whole", "short")}
    names = ("old", "lazy", "first", *waiting)
    staged = stage(story).ingest()
    assert approved(staged, *names) == {"old", "first"}

    rubric = story.policy["rubric"] | {"polite": BINARY}
    staged.use_policy(story.policy | {"rubric": rubric})
    assert approved(staged, *names) == {"old", "first"}, "even before a run records the key"
    staged.ingest()
    review(staged, *waiting["whole"], correctness=1, cites=1, polite=1)
    review(staged, *waiting["short"], correctness=1, cites=1)
    assert approved(staged.ingest(), *names) == {"old", "first", "whole"}

    since = {"cites": BINARY | {"since": str(days_ago(1).date())}}
    staged.use_policy(story.policy | {"rubric": rubric | since})
    assert approved(staged, *names) == {"old", "lazy", "first", "whole"}


def test_a_key_with_no_answer_on_the_first_run_is_required_throughout(stage):
    story = Story({"correctness": BINARY, "cites": BINARY})
    story.reviewed()
    assert stage(story).ingest().column("select state from review_outcomes") == ["pending"]


@pytest.mark.slow
def test_agreement_starts_afresh_with_a_new_wording_and_old_luck_stays_held(stage):
    rng, story = random.Random(0), Story({"correctness": BINARY})
    story.scenario.queues[0]["rubric_items"] = [
        {"feedback_key": "correctness", "description": "Good?"}
    ]
    for _ in range(120):
        story.reviewed(ann=rng.randrange(2), bob=rng.randrange(2))
    later = [(run := story.run(), story.item(run)) for _ in range(20)]
    staged = stage(story).ingest()

    [queue] = staged.workspace.queues.values()
    queue["rubric_items"] = [{"feedback_key": "correctness", "description": "Is every fact right?"}]
    staged.ingest()
    for number, (run, item) in enumerate(later):
        review(staged, run, item, correctness=number % 2)

    before, after = staged.ingest().rows("from reviewer_agreement_wordings order by wording")
    assert (before["n_items"], before["verdict"]) == (120, "unclear_rubric")
    assert (after["n_items"], after["alpha"]) == (20, 1)
    assert staged.column("select n_items from reviewer_agreement") == [20]
    examples = set(staged.column("select source_run_id from examples"))
    assert examples == {run["id"] for run, _ in later[1::2]}


@pytest.mark.slow
def test_clearing_an_assertion_flag_asks_the_key_from_then_on(stage):
    story = Story({"correctness": BINARY, "cites": BINARY | {"assertion": True}}, write=True)
    story.scenario.queues[0]["rubric_items"] = [{"feedback_key": "cites", "is_assertion": True}]
    story.reviewed("old")
    run = story.run("new")
    item = story.item(run)
    staged = stage(story).ingest()
    assert approved(staged, "old") == {"old"}

    staged.steps("queue_setup")
    [queue] = staged.workspace.queues.values()
    assert not any(each.get("is_assertion") for each in queue["rubric_items"])
    staged.ingest()
    review(staged, run, item, correctness=1)
    assert approved(staged.ingest(), "old", "new") == {"old"}
