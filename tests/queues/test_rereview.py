"""After a re-review, only new reviews count."""

from collections import Counter

import pytest

from goldgate.datasets.publication import publish
from goldgate.errors import UsageError
from goldgate.queues import rereview
from goldgate.queues.adjudication import send_to_leads
from support.golden import approved, decide, follow, open_runs, writing_story
from support.story import days_ago


@pytest.mark.slow
@pytest.mark.parametrize("repeat", ["duplicate", pytest.param("ignore", marks=pytest.mark.slow)])
def test_examples_leave_and_return_with_new_reviews(stage, repeat):
    story = writing_story()
    refund = {"metadata": {"category": "refund", "tier": 1}}
    kept = [story.reviewed(), story.reviewed(age=4, **refund)]
    runs = [story.reviewed(**refund) for _ in range(6)]
    story.feedback(runs[0], "correctness.final", 1, by="lead")
    staged = stage(story, repeated_queue_add=repeat).ingest()
    project, workspace = staged.project, staged.workspace
    publish(project)
    workspace.expire(days_ago(3))

    with pytest.raises(UsageError, match="Did you mean 'category'"):
        rereview.select_examples(project, {"categry": ["refund"]})
    selected = rereview.select_examples(project, {"category": ["Refund", "x"], "tier": ["1"]})
    run_ids = rereview.reviewable(project, selected)
    assert (len(selected), run_ids) == (7, sorted(run["id"] for run in runs))

    rereview.request_rereview(project, run_ids, "Review")
    assert publish(project).halt is None
    for _ in range(2):
        rereview.send_back(project)
    assert approved(staged).keys() == {run["id"] for run in kept}
    assert open_runs(staged, "Review") == run_ids

    items = {i["run_id"]: i["id"] for i in workspace.items.rows.values() if i["status"] == "open"}
    passed, disputed, unanswered, unfinished = runs[:4]
    for person, score in (("ann@example.com", 1), ("bob@example.com", 0)):
        for run, answer in ((passed, 1), (disputed, score), (unfinished, 1)):
            workspace.add_feedback(
                {"run_id": run["id"], "key": "correctness", "score": answer}, person
            )
        for run in (passed, disputed, unanswered):
            workspace.complete_item(items[run["id"]], person)
    follow(staged)
    assert approved(staged).keys() == {run["id"] for run in (*kept, passed)}
    assert approved(staged)[passed["id"]][1].metadata["state"] == "agreed"
    send_to_leads(project)
    assert open_runs(staged, "Leads") == [disputed["id"]]

    decide(staged, disputed, "correctness", score=1)
    follow(staged)
    assert disputed["id"] in approved(staged)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--where", "refund"], "KEY=VALUE"),
        (["--where", "a=b", "--queue", "Reveiw"], "Did you mean 'Review'"),
        (["--where", "a=b"], "write: true"),
    ],
)
def test_a_mistaken_command_is_refused(stage, arguments, message):
    staged = stage(writing_story(write=False))
    assert message in staged.goldgate("rereview", *arguments, exit_code=2).output


@pytest.mark.slow
def test_a_run_needs_only_the_reviews_of_the_queue_that_it_went_back_to(stage):
    story = writing_story()
    story.queue("Calibration", role="calibration", reviewers=3)
    run, people = story.run(), ["ann", "bob", "cat"]
    for person in people:
        story.feedback(run, "correctness", 1, by=person)
    story.item(run, people, "Calibration")
    staged = stage(story).ingest()
    workspace = staged.workspace

    rereview.request_rereview(staged.project, [run["id"]], "Review")
    rereview.send_back(staged.project)
    [item] = [each for each in workspace.items.rows.values() if each["status"] == "open"]
    for person in ("ann@example.com", "bob@example.com"):
        workspace.add_feedback({"run_id": run["id"], "key": "correctness", "score": 1}, person)
        workspace.complete_item(item["id"], person)
    follow(staged)
    assert approved(staged).keys() == {run["id"]}
    counted = staged.column("select author from feedback where role = 'reviewer' order by author")
    assert counted == ["ann@example.com", "bob@example.com"]


@pytest.mark.slow
def test_a_duplicate_approved_as_long_ago_does_not_take_the_place(stage):
    story = writing_story()
    standing, duplicate = (story.reviewed(inputs={"question": "the same"}) for _ in range(2))
    story.feedback(standing, "correctness", 1, source="model")
    staged = stage(story).ingest()

    rereview.request_rereview(staged.project, [standing["id"]], "Review")
    assert staged.rows(
        "select hold_reason, duplicate_of from review_states order by start_time"
    ) == [
        {"hold_reason": "pending", "duplicate_of": None},
        {"hold_reason": "duplicate_input", "duplicate_of": standing["id"]},
    ]

    decide(staged, duplicate, "correctness", score=1)
    follow(staged)
    assert approved(staged).keys() == {duplicate["id"]}
    said = staged.rows(
        "select role, ignored_reason from feedback where run_id = $id and key = 'correctness'",
        id=standing["id"],
    )
    assert Counter(tuple(row.values()) for row in said) == {
        ("ignored", "before_rereview"): 2,
        ("judge", None): 1,
    }
