import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langsmith.utils import LangSmithConflictError, LangSmithError, LangSmithNotFoundError

from support.small_workspace import ANA, PROJECT, Served, at, feedback, run, scenario, uid

KEYS, RUNS = st.sampled_from(["x", "y", "z"]), st.sampled_from(["a", "b"])
ROWS = st.tuples(st.integers(0, 12), RUNS, st.integers(0, 4), KEYS)


def write(sandbox, **fields):
    options = {"session_id": PROJECT, "extend_trace_retention": False, "stop_after_attempt": 1}
    return sandbox.client.create_feedback(uid("a"), "mark", **options | fields)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.lists(st.tuples(st.booleans(), ROWS), max_size=12),
    st.sets(KEYS),
    st.sets(RUNS),
    st.integers(0, 2),
    st.integers(2, 4),
)
def test_pages_equal_a_plain_filter_and_sort_after_every_write(changes, keys, runs, low, high):
    query = {"key": list(keys), "run": [uid(each) for each in runs], "limit": 2}
    query |= {"min_created_at": at(low).isoformat(), "max_created_at": at(high).isoformat()}
    live = {}
    with Served(scenario(feedback=[])) as sandbox:
        for is_deletion, (name, on, hours, key) in changes:
            row = feedback(name, on, hours, key)
            if is_deletion and live.pop(row["id"], None):
                sandbox.workspace.delete_feedback(row["id"])
            else:
                sandbox.workspace.add_feedback(row)
                live[row["id"]] = (hours, row["id"], key, on)
            expected = [
                row_id
                for hours, row_id, key, on in sorted(live.values(), reverse=True)
                if low <= hours <= high and key in (keys or {key}) and on in (runs or {on})
            ]
            offsets = range(0, len(expected) + 1, 2)
            pages = [sandbox.feedback(**query, offset=offset) for offset in offsets]
            assert [row["id"] for page in pages for row in page] == expected


def test_the_sdk_pages_newest_first_with_naive_times(serve):
    sandbox = serve(feedback=[feedback(n, "a", n) for n in range(205)])
    times = [row.created_at for row in sandbox.client.list_feedback(run_ids=[uid("a")])]
    assert times == [at(n).replace(tzinfo=None) for n in reversed(range(205))]


def test_ties_follow_the_switch(serve):
    sandbox, orders = serve(feedback=[feedback(n, "a") for n in range(20)]), []
    for ties in ("id_ascending", "id_descending", "unstable", "unstable"):
        sandbox.switches.feedback_ties = ties
        orders.append(tuple(row["id"] for row in sandbox.feedback()))
    assert list(orders[0]) == sorted(orders[2]) == list(orders[1][::-1])
    assert len(set(orders)) == 4


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ({}, 400),
        ({"session": PROJECT, "limit": 101}, 422),
        ({"session": PROJECT, "source": "FeedbackSourceType.MODEL"}, 422),
        ({"key": "correct", "feedback_thread_id": "t"}, 400),
    ],
)
def test_a_mistaken_listing_is_refused(sandbox, query, status):
    assert sandbox.send("GET", "/feedback", params=query).status_code == status


@pytest.mark.parametrize(
    "change",
    [
        {"session_id": None},
        {"score": 0.12345},
        {"score": 100_000},
        {"score": "1"},
        {"key": "k" * 181},
    ],
)
def test_a_write_past_the_limits_is_refused(sandbox, change):
    body = {"key": "mark", "session_id": PROJECT, "run_id": uid("a"), "score": 0.1234}
    assert sandbox.send("POST", "/feedback", json=body | change).status_code == 422
    assert sandbox.send("POST", "/feedback", json=body).status_code == 200


def test_create_edit_and_delete(sandbox):
    created = write(sandbox, score=0.5, comment="first")
    sandbox.client.update_feedback(created.id, score=1)
    row = sandbox.client.read_feedback(created.id)
    assert (row.score, row.comment, row.feedback_source.type) == (1, "first", "api")
    assert row.modified_at > row.created_at
    sandbox.client.delete_feedback(created.id)
    with pytest.raises(LangSmithNotFoundError):
        sandbox.client.read_feedback(created.id)


def test_a_repeated_id_conflicts_or_overwrites(sandbox):
    created = write(sandbox, score=0)
    with pytest.raises(LangSmithConflictError):
        write(sandbox, score=1, feedback_id=created.id)
    sandbox.switches.repeated_feedback_id = "overwrite"
    write(sandbox, score=1, feedback_id=created.id)
    assert [row["score"] for row in sandbox.feedback(key="mark")] == [1]


def test_the_member_header_makes_a_review(sandbox):
    body = {"key": "tone", "session_id": PROJECT, "run_id": uid("b"), "score": 1}
    sandbox.send("POST", "/feedback", json=body, headers={"X-Sandbox-Member": ANA})
    (row,) = sandbox.feedback(key="tone", source="app", include_user_names=True)
    source = row["feedback_source"]
    assert (source["ls_user_id"], source["user_name"], row["trace_id"]) == (
        uid(ANA),
        "ana",
        uid("b"),
    )


@pytest.mark.parametrize(("edits_in_place", "scores"), [(True, [0, 5]), (False, [5, 0, 1])])
def test_a_persons_edit_changes_the_row_or_adds_one(sandbox, edits_in_place, scores):
    sandbox.switches.edits_in_place = edits_in_place
    sandbox.workspace.edit_feedback(uid("feedback", 1), score=5)
    assert [row["score"] for row in sandbox.feedback()] == scores


def test_late_rows_stay_out_of_lists_until_they_arrive(sandbox):
    sandbox.switches.arrival_lag_seconds = 60
    sandbox.workspace.add_run(run("c", 30))
    sandbox.workspace.add_feedback(feedback(3, "c"))
    assert (len(sandbox.runs()), len(sandbox.feedback())) == (2, 2)
    sandbox.switches.arrival_lag_seconds = 0
    assert (len(sandbox.runs()), len(sandbox.feedback())) == (3, 3)


def test_a_config_can_be_repeated_but_not_contradicted(sandbox):
    client, scale = sandbox.client, {"type": "continuous", "min": 1, "max": 5}
    for _ in range(2):
        client.create_feedback_config("stars", feedback_config=scale)
    with pytest.raises(LangSmithError, match="mismatch"):
        client.create_feedback_config("stars", feedback_config=scale | {"max": 10})
    client.update_feedback_config("stars", is_lower_score_better=True)
    (config,) = client.list_feedback_configs()
    assert (config.feedback_config, config.is_lower_score_better) == (scale, True)
    client.delete_feedback_config("stars")
    assert list(client.list_feedback_configs()) == []


@pytest.mark.parametrize(
    "scale",
    [
        {"type": "continuous", "min": 1, "max": 1},
        {"type": "categorical", "categories": [{"value": 1}]},
        {"type": "categorical", "categories": [{"value": 1}, {"value": 1}]},
        {"type": "categorical", "categories": [{"value": 0}, {"value": 1}], "min": 0},
        {"type": "freeform", "max": 1},
    ],
)
def test_an_invalid_config_is_refused(sandbox, scale):
    body = {"feedback_key": "k", "feedback_config": scale}
    assert sandbox.send("POST", "/feedback-configs", json=body).status_code == 422
