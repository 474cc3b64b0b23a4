"""Every record arrives, whatever the server does between pages."""

import json
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from goldgate.api import items, runs, workspace
from goldgate.api.feedback import FeedbackScope, read_feedback
from goldgate.api.replies import decode
from goldgate.sandbox import Before
from support.small_workspace import PROJECT, QUEUE, at, feedback, run, uid, v2_time

WINDOW = FeedbackScope(at(0), at(200))


def ids(pages):
    return [record["id"] for page in pages for record in page]


@pytest.mark.parametrize("count", [0, 100, 101, 2501])
@pytest.mark.parametrize(
    ("order", "empty_pages"), [("newest_first", False), ("oldest_first", True)]
)
def test_each_run_arrives_once(connect, count, order, empty_pages):
    sandbox, api = connect(runs=[run(n, n % 3) for n in range(count)])
    sandbox.switches.run_order, sandbox.switches.empty_pages = order, empty_pages
    found = ids(runs.root_runs(api, PROJECT, at(0), at(200)))
    assert sorted(found) == sorted(uid(n) for n in range(count))
    assert {request.status for request in sandbox.requests} == {200}


def test_runs_are_found_by_id_across_more_than_the_longest_span(connect):
    hours = {"ancient": -24 * 800, "old": -24 * 300, "new": 0, "undated": -24 * 100}
    _, api = connect(runs=[run(name, h) for name, h in hours.items()])
    wanted = {uid(name): at(h) for name, h in hours.items()} | {uid("undated"): None}
    assert runs.readable(api, PROJECT, wanted | {uid("gone"): at(0)}) == set(wanted)


def test_feedback_for_5000_runs_takes_few_and_short_requests(connect):
    sandbox, api = connect(feedback=[feedback(n, n, n / 100) for n in range(0, 6000, 2)])
    scope = FeedbackScope(run_ids=[uid(n) for n in range(5000)])
    assert set(ids(read_feedback(api, PROJECT, scope))) == {
        uid("feedback", n) for n in range(0, 5000, 2)
    }
    assert len(sandbox.requests) == 50


@pytest.mark.parametrize("field", ["run_ids", "thread_ids", "keys", "sources"])
def test_an_empty_list_asks_for_nothing(connect, field):
    _, api = connect()
    assert ids(read_feedback(api, PROJECT, FeedbackScope(**{field: []}))) == []


@settings(
    derandomize=True,
    deadline=None,
    max_examples=20,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    instants=st.sampled_from([1, 2, 7, 60, 10_000]),
    count=st.sampled_from([99, 100, 101, 200, 450]),
    churn=st.sampled_from([0, 3, 40]),
    ties=st.sampled_from(["id_descending", "id_ascending", "unstable"]),
    seed=st.integers(0, 99),
)
def test_no_row_is_lost_while_others_come_and_go(connect, instants, count, churn, ties, seed):
    dice = Random(seed)

    def row(name):
        return feedback(name, "a", 100 * dice.randrange(instants) / instants)

    rows = [row(n) for n in range(count)]
    sandbox, api = connect(feedback=rows)
    sandbox.switches.feedback_ties = ties
    kept = dice.sample([each["id"] for each in rows], count)

    def stir(_):
        with sandbox.workspace.lock:
            for _ in range(min(churn, len(kept))):
                sandbox.workspace.delete_feedback(kept.pop())
            for _ in range(dice.randint(0, churn)):
                sandbox.workspace.add_feedback(row(dice.random()))

    sandbox.faults.add(Before(stir), after=1, times=4)
    assert set(ids(read_feedback(api, PROJECT, WINDOW))) >= set(kept)


@pytest.mark.parametrize("scope", [WINDOW, FeedbackScope()], ids=["days", "all time"])
def test_a_long_read_is_split_with_little_overlap(connect, scope):
    sandbox, api = connect(feedback=[feedback(n, "a", n / 50) for n in range(10_000)])
    assert len(set(ids(read_feedback(api, PROJECT, scope)))) == 10_000
    assert len({str(request.query.get("min_created_at")) for request in sandbox.requests}) >= 8
    assert len(sandbox.requests) <= 125


def test_rows_with_unreadable_times_do_not_derail_paging(connect):
    rows = [feedback(n, "a", n / 10) for n in range(400)]
    for row in rows[50:300]:
        row |= {"modified_at": row["created_at"], "created_at": "last Tuesday"}
    _, api = connect(feedback=rows)
    assert len(set(ids(read_feedback(api, PROJECT, WINDOW)))) == 400


@pytest.mark.parametrize("unset", [30, 150])
def test_rows_from_the_year_1_do_not_derail_a_read_with_no_start(connect, unset):
    rows = [feedback(n, "a", n / 10) for n in range(80 + unset)]
    for row in rows[:unset]:
        row["created_at"] = "0001-01-01T00:00:00"
    _, api = connect(feedback=rows)
    assert len(set(ids(read_feedback(api, PROJECT, FeedbackScope())))) == len(rows)


@pytest.mark.parametrize("open_status", [True, False])
def test_items_are_listed_on_old_and_new_servers(connect, open_status):
    done = [
        {
            "id": uid(n),
            "queue_id": QUEUE,
            "status": "archived",
            "last_reviewed_time": v2_time(at(-n)),
        }
        for n in range(1000)
    ]
    sandbox, api = connect(queue_items=[*done, {"id": uid("open"), "queue_id": QUEUE}])
    sandbox.switches.open_status, sandbox.switches.empty_pages = open_status, True
    assert ids([items.open_items(api, QUEUE)]) == [uid("open")]
    assert ids(items.archived_items(api, QUEUE, since=at(-150))) == [uid(n) for n in range(200)]


def test_projects_are_listed_without_experiments(connect):
    experiment = {"name": "trial", "reference_dataset_id": uid(1)}
    _, api = connect(projects=[*({"name": f"p{n}"} for n in range(150)), experiment])
    assert len(workspace.projects(api)) == 150


@pytest.mark.parametrize(
    "bad", [b'"\\ud83d"', b'"\xff"', b"[" * 5000 + b'"]"' + b"]" * 5000, b"NaN"], ids=range(4)
)
def test_a_bad_record_leaves_the_rest_of_its_page_as_it_was(bad):
    good = json.dumps({"text": 'a "[{" \\', "small": 2**63, "huge": 10**30}).encode()
    first, _, last = decode(b'[%b, {"value": %b}, %b]' % (good, bad, good))
    assert repr(first) == repr(last) == repr(decode(good))
