import langsmith
import pytest

from support.small_workspace import ANA, BEN, ITEM, LEAD, PROJECT, QUEUE, at, run, uid

RUN_B = {"item_type": "RUN", "run_id": uid("b"), "project_id": PROJECT}


def listed(sandbox, status, **query):
    return list(sandbox.api.annotation_queues.items.list(QUEUE, status=status, **query))


def test_an_item_is_archived_once_enough_people_complete_it(sandbox):
    items = sandbox.api.annotation_queues.items
    (item,) = items.create(QUEUE, items=[RUN_B]).items
    with pytest.raises(langsmith.ConflictError):
        items.create_status(item.id, status="completed")
    for _ in range(2):
        items.create_status(item.id, status="completed", extra_headers={"X-Sandbox-Member": ANA})
    assert [each.completed_by for each in listed(sandbox, "open")] == [[uid(ANA)]]
    assert listed(sandbox, "needs_my_review", extra_headers={"X-Sandbox-Member": ANA}) == []
    sandbox.workspace.complete_item(item.id, BEN)
    assert [each.id for each in listed(sandbox, "archived", page_size=1)] == [item.id, ITEM]
    assert items.retrieve_count(QUEUE, status="all").count == 0
    assert items.retrieve_count(QUEUE, status="archived", start_time=at(2).isoformat()).count == 1
    items.delete_all(QUEUE, run_ids=[uid("a")])
    assert [each.id for each in listed(sandbox, "archived")] == [item.id]


@pytest.mark.parametrize(("switch", "count"), [("duplicate", 2), ("ignore", 1)])
def test_adding_a_run_twice(sandbox, switch, count):
    sandbox.switches.repeated_queue_add = switch
    for _ in range(2):
        sandbox.api.annotation_queues.items.create(QUEUE, items=[RUN_B])
    assert [each.source_type for each in listed(sandbox, "open")] == ["API"] * count


@pytest.mark.parametrize(
    ("items", "status"), [([RUN_B] * 101, 422), ([RUN_B, RUN_B | {"run_id": uid("gone")}], 404)]
)
def test_a_refused_batch_adds_nothing(sandbox, items, status):
    with pytest.raises(langsmith.APIStatusError) as refusal:
        sandbox.api.annotation_queues.items.create(QUEUE, items=items)
    assert (refusal.value.status_code, listed(sandbox, "open")) == (status, [])


def test_a_final_settles_a_key_and_writes_feedback_until_it_is_cleared(sandbox):
    items, where = sandbox.api.annotation_queues.items, {"queue_id": QUEUE, "item_id": ITEM}
    assert [i.agreement_state for i in listed(sandbox, "archived", has_unresolved_keys=True)] == [
        "disagreed"
    ]
    assert not items.set_final("correct", score=0, **where).final_set_by
    (first,) = sandbox.feedback(key="correct.final")
    items.set_final("correct", score=1, extra_headers={"X-Sandbox-Member": LEAD}, **where)
    (second,) = sandbox.feedback(key="correct.final")
    assert (second["id"], second["score"]) == (first["id"], 1)
    assert second["feedback_source"]["ls_user_id"] is None
    (key,) = items.retrieve_reviews(ITEM, queue_id=QUEUE).keys
    assert (key.final_set_by, key.answer.score) == (uid(LEAD), 1)
    assert {r.ls_user_id: r.answer.score for r in key.reviews} == {uid(ANA): 1, uid(BEN): 0}
    assert listed(sandbox, "archived", has_unresolved_keys=True) == []
    items.clear_final("correct", **where)
    assert sandbox.feedback(key="correct.final") == []
    assert not listed(sandbox, "archived")[0].key_agreements["correct"].has_final


def test_a_changed_final_may_be_a_new_row_with_an_author(sandbox):
    sandbox.switches.finals_keep_id, sandbox.switches.finals_name_author = False, True
    first = sandbox.workspace.set_final(ITEM, "correct", by=LEAD, score=0)
    sandbox.workspace.set_final(ITEM, "correct", by=LEAD, score=1)
    (row,) = sandbox.feedback(key="correct.final")
    assert row["id"] != first["id"]
    assert row["feedback_source"]["ls_user_id"] == uid(LEAD)


def test_a_threads_final_lands_on_its_latest_turn(serve):
    turns = [run(name, hours, metadata={"thread_id": "t"}) for name, hours in (("a", 0), ("b", 1))]
    sandbox = serve(runs=turns, queue_items=[])
    thread = {"item_type": "THREAD", "thread_id": "t", "project_id": PROJECT}
    (item,) = sandbox.api.annotation_queues.items.create(QUEUE, items=[thread]).items
    assert sandbox.workspace.set_final(item.id, "correct", score=1)["run_id"] == uid("b")


def test_features_that_a_workspace_may_lack(sandbox):
    sandbox.switches.multi_reviewer = sandbox.switches.open_status = False
    sandbox.switches.completed_by_id = "id"
    items = f"/v1/platform/annotation-queues/{QUEUE}/items"
    paths = [
        f"/{ITEM}/reviews",
        "?status=archived&agreement=disagreed",
        "?status=open",
        "?status=completed",
    ]
    assert [sandbox.send("GET", items + path).status_code for path in paths] == [501, 501, 400, 400]
    members = sandbox.send("GET", "/workspaces/current/members").json()["members"]
    (item,) = listed(sandbox, "archived")
    assert (item.agreement_state, item.completed_by) == (None, [m["id"] for m in members[:2]])


def test_a_member_who_left_is_unlisted_but_still_named_by_their_reviews(sandbox):
    sandbox.workspace.remove_member(ANA)
    members = sandbox.send("GET", "/workspaces/current/members").json()["members"]
    assert [each["email"] for each in members] == [BEN, LEAD]
    assert uid(ANA) in listed(sandbox, "archived")[0].completed_by


def test_a_queue_update_replaces_the_rubric_and_resets_what_it_omits(sandbox):
    queues, rubric = sandbox.api.annotation_queues, [{"feedback_key": "note"}]
    with pytest.raises(langsmith.BadRequestError, match="feedback config"):
        queues.annotation_queues(name="New", rubric_items=rubric)
    sandbox.client.create_feedback_config("note", feedback_config={"type": "freeform"})
    queue = queues.annotation_queues(name="New", rubric_items=rubric, num_reviewers_per_item=3)
    assert queues.retrieve(queue.id).rubric_items[0].feedback_key == "note"
    queues.update(queue.id, rubric_items=[])
    assert queues.retrieve(queue.id).rubric_items == []
    (found,) = queues.retrieve_annotation_queues(name="New")
    assert (found.num_reviewers_per_item, found.total_runs) == (1, 0)


def test_the_roster_takes_identity_ids(sandbox):
    reviewers = sandbox.api.annotation_queues.reviewers
    with pytest.raises(langsmith.NotFoundError):
        reviewers.create(QUEUE, identity_id=uid(ANA))
    for _ in range(2):
        reviewers.create(QUEUE, identity_id=sandbox.workspace.people[ANA]["id"])
    assert [each.email for each in reviewers.list(QUEUE)] == [ANA]


def test_a_rule_update_replaces_the_whole_rule(sandbox):
    basics = {"display_name": "Errors", "sampling_rate": 0.5, "session_id": PROJECT}
    rules = sandbox.api.evaluators
    rule = rules.create_rule(
        **basics, filter='eq(status, "error")', add_to_annotation_queue_id=QUEUE
    )
    assert [each.filter for each in rules.list_v2(project_id=PROJECT)] == [rule.filter]
    path = f"/runs/rules/{rule.id}"
    assert sandbox.send("PATCH", path, json={"is_enabled": False}).status_code == 422
    sandbox.send("PATCH", path, json=basics | {"is_enabled": False})
    assert [(each.is_enabled, each.filter) for each in rules.list_v2()] == [(False, None)]
