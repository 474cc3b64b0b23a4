"""What changes in LangSmith reaches the tables; what merely expires or fails to load does not."""

from datetime import timedelta

import pytest

from goldgate.api.failures import LangSmithFailure
from goldgate.ingest import feedback, runs
from goldgate.ingest.ledger import days_between, due_days, today
from goldgate.sandbox import Reply
from support.openapi import violations
from support.story import TODAY, Story, days_ago, uid

# Each of LangSmith's unknowns that ingest can meet, set against the sandbox's default.
OTHERWISE = {
    "run_order": "oldest_first",
    "empty_pages": True,
    "feedback_time_bounds": False,
    "feedback_ties": "unstable",
    "edits_in_place": False,
    "feedback_expires": False,
    "open_status": False,
    "completed_by_id": "id",
    "items_expire": True,
    "finals_name_author": True,
    "finals_keep_id": False,
    "multi_reviewer": False,
}
STATES = "select run_id, coalesce(hold_reason, 'exported') from review_states"


def by_first_column(staged, query):
    return dict(tuple(row.values()) for row in staged.rows(query))


def named(staged, *names):
    states = by_first_column(staged, STATES)
    return {name: states.get(uid("run", name)) for name in names}


def lake_versions(staged):
    names = ("raw_runs", "raw_feedback", "raw_payloads", "raw_queue_items", "raw_members")
    return [staged.project.lake.version(name) for name in names]


@pytest.mark.slow
@pytest.mark.parametrize(
    "switches", [pytest.param({}, marks=pytest.mark.slow), OTHERWISE], ids=["assumed", "otherwise"]
)
def test_a_workspace_over_time(stage, switches):
    story = Story(days=60)
    running = story.reviewed("running", age=8, end_time=None, outputs=None, status="PENDING")
    late = story.run("late", age=50)
    late_item = story.item(late)
    story.reviewed("edited", age=20)
    edited = story.scenario.feedback[-1]
    story.reviewed("deleted", age=21)
    deleted = story.scenario.feedback[-1]
    story.reviewed("settled", age=45, bob=0)
    settled_item = story.scenario.queue_items[-1]
    removed_item = story.item(story.run("removed"))
    story.reviewed("expires", age=28)
    story.item(story.run("expires unreviewed", age=28))
    staged = stage(story, **switches).ingest()
    world = staged.workspace

    before = {
        "running": "run_incomplete",
        "late": "pending",
        "edited": "exported",
        "deleted": "exported",
        "settled": "disputed",
        "removed": "pending",
        "expires": "exported",
        "expires unreviewed": "pending",
    }
    assert named(staged, *before) == before
    versions = lake_versions(staged)
    assert lake_versions(staged.ingest()) == versions

    world.update_run(running["id"], end_time=TODAY.isoformat(), outputs={"answer": "done"})
    for reviewer in ("ann@example.com", "bob@example.com"):
        # Written from a clock that is weeks behind, on a day that is no longer read.
        review = {"run_id": late["id"], "key": "correctness", "score": 1}
        world.add_feedback(review | {"created_at": days_ago(40).isoformat()}, by=reviewer)
        world.complete_item(late_item["id"], reviewer)
    world.edit_feedback(edited["id"], score=0)
    world.delete_feedback(deleted["id"])
    world.set_final(settled_item["id"], "correctness", by="lead@example.com", score=1)
    world.remove_item(removed_item["id"])
    world.remove_member("ann@example.com")
    after = before | {"running": "exported", "late": "exported", "edited": "disputed"}
    after |= {"deleted": "pending", "settled": "exported", "removed": None}
    assert named(staged.ingest(), *after) == after
    changes = "select change from feedback_history where feedback_id = $id order by version"
    assert staged.column(changes, id=deleted["id"]) == ["created", "deleted"]

    rows = staged.column("select count(*) from feedback")
    world.expire(before=days_ago(25))
    staged.ingest()
    feedback.read_days(staged.project, days_between(days_ago(60).date(), today()))
    assert named(staged, *after) == after
    assert staged.column("select count(*) from feedback") == rows
    assert violations(r for r in staged.sandbox.requests if r.status == 200) == []


def test_a_row_missing_from_a_listing_is_not_taken_for_deleted(stage):
    story = Story()
    story.feedback(story.run(), "correctness", 1, source="model")
    staged, days = stage(story), [days_ago(2).date()]
    feedback.read_days(staged.project, days)
    staged.sandbox.faults.add(Reply(200, []), on="GET /api/v1/feedback$")
    assert feedback.read_days(staged.project, days).deleted == 0
    assert staged.column("select count(*) from live(raw_feedback)") == [1]


def test_a_failed_pull_is_not_an_empty_day(stage):
    story = Story(days=50)
    run = story.run(age=45)
    for _ in range(250):
        story.feedback(run, "correctness", 1, source="model")
    staged, day = stage(story), days_ago(45).date()
    staged.sandbox.faults.add(Reply(403), on="/feedback", after=1, times=None)
    with pytest.raises(LangSmithFailure):
        feedback.read_days(staged.project, [day])
    assert day in due_days(staged.project, "feedback")
    staged.sandbox.faults.clear()
    assert feedback.read_days(staged.project, [day]).deleted == 0
    assert day not in due_days(staged.project, "feedback")
    assert staged.column("select count(*) from raw_feedback") == [250]


@pytest.mark.slow
def test_any_order_of_backfill_gives_the_same_lake(stage):
    story = Story(days=6)
    for age in range(7):
        midnight = TODAY - timedelta(days=age)
        for moment in (midnight, midnight + timedelta(days=1, microseconds=-1)):
            run = story.run(start_time=moment.isoformat())
            story.feedback(
                run, "correctness", 1, created_at=moment.replace(tzinfo=None).isoformat()
            )
    days = days_between(days_ago(6).date(), today())
    lakes = []
    for chunks in ([days], [days[2:5], days[4:], days[:3]], [[day] for day in reversed(days)]):
        staged = stage(story)
        for chunk in chunks:
            runs.read_days(staged.project, chunk)
            feedback.read_days(staged.project, chunk)
        query = "select * exclude (observed_at) from {} order by id"
        lakes.append([staged.rows(query.format(name)) for name in ("raw_runs", "raw_feedback")])
    assert lakes[0] == lakes[1] == lakes[2]
    assert [len(rows) for rows in lakes[0]] == [14, 14]


@pytest.mark.slow
def test_a_days_requests_do_not_grow_with_history(stage):
    requests = []
    for days in (35, 350):
        story = Story(days=days)
        for age in range(days):
            for _ in range(4):
                story.feedback(story.reviewed(age=age), "correctness", 1, source="model")
        staged = stage(story)
        staged.workspace.switches.feedback_expires = False
        staged.workspace.expire(before=days_ago(14))
        staged.ingest().sandbox.requests.clear()
        requests.append(len(staged.ingest().sandbox.requests))
    assert requests[1] <= 1.2 * requests[0]


@pytest.mark.slow
def test_bad_records_are_set_aside_and_the_rest_load(stage):
    story, deep = Story(), {}
    for _ in range(400):
        deep = {"more": deep}
    fine = story.reviewed("fine")
    huge = story.reviewed("huge", inputs={"text": "x" * 50_000_000})
    nested = story.reviewed("nested", outputs=deep)
    undated = story.run(start_time="yesterday")
    spoilt = story.reviewed("spoilt")
    answer = story.scenario.feedback[-1]
    wordy = story.feedback(fine, "correctness", "high", source="model")
    staged = stage(story).ingest()
    assert named(staged, "spoilt") == {"spoilt": "exported"}

    # An edit that cannot be read must not leave the passing answer before it in force.
    staged.workspace.edit_feedback(answer["id"], score=0, comment="cut short \ud83d")
    assert by_first_column(staged.ingest(), "select record_id, reason from rejected_records") == {
        huge["id"]: "50.0 MB is over ingest.max_record_mb",
        nested["id"]: "nested over 200 levels",
        undated["id"]: "start_time is not a valid timestamptz",
        wordy["id"]: "score is not a valid double",
        answer["id"]: "not valid Unicode",
    }
    exported = staged.column("select run_id from review_states where hold_reason is null")
    assert exported == [fine["id"]]

    staged.workspace.edit_feedback(answer["id"], score=1, comment="mended")
    assert by_first_column(staged.ingest(), STATES)[spoilt["id"]] == "exported"
    assert answer["id"] not in staged.column("select record_id from rejected_records")


def test_the_demos_requests_fit_the_api(demo):
    assert violations(demo.requests) == []
