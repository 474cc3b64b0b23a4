import langsmith
import pytest

from support.small_workspace import PROJECT, START, at, feedback, run, uid, v1_time

FAMILY = [
    run("root", metadata={"session_id": "t1", "env": "prod"}, tags=["vip"], inputs={"q": "Refund"}),
    run("tool", 0.0001, trace_id=uid("root"), run_type="TOOL", error="boom"),
    run("llm", 0.0002, trace_id=uid("root"), run_type="LLM", total_tokens=30),
    run("turn", 1, extra={"metadata": {"thread_id": "t1", "env": "test"}}),
    run("other", 2, end_time=None),
]
SCORES = [
    feedback(1, "root", key="tone", score=0),
    feedback(2, "root", 5),
    feedback(3, "turn", score=0),
]


def test_a_query_defaults_to_the_last_day_and_to_ids_only(serve):
    sandbox = serve(runs=[run("old", 24 * 8.9), run("new", 24 * 9.1)])
    reply = sandbox.api.runs.with_raw_response.query(project_ids=[PROJECT])
    assert reply.json() == {"items": [{"id": uid("new")}]}
    assert list(sandbox.api.runs.query(project_ids=[PROJECT], ids=[uid("old")])) == []


def test_a_window_includes_its_start_and_excludes_its_end(sandbox):
    assert sandbox.names(min_start_time=at(0), max_start_time=at(24)) == ["a"]


@pytest.mark.parametrize("count", [0, 100, 101, 250])
@pytest.mark.parametrize("order", ["newest_first", "oldest_first"])
def test_paging_gives_each_run_once_even_among_equal_times(serve, count, order):
    sandbox = serve(runs=[run(n, n // 30) for n in range(count)])
    sandbox.switches.run_order = order
    hours = [int(name) // 30 for name in sandbox.names()]
    assert hours == sorted((n // 30 for n in range(count)), reverse=order == "newest_first")
    assert len({each.id for each in sandbox.runs()}) == count


def test_an_empty_page_can_carry_a_cursor(sandbox):
    sandbox.switches.empty_pages = True
    body, sizes = (
        {"project_ids": [PROJECT], "min_start_time": START.isoformat(), "page_size": 1},
        [],
    )
    while True:
        page = sandbox.send("POST", "/v2/runs/query", json=body).json()
        sizes.append(len(page["items"]))
        if "next_cursor" not in page:
            break
        body["cursor"] = page["next_cursor"]
    assert sizes == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"is_root": True}, "root turn other"),
        ({"has_error": True}, "tool"),
        ({"run_type": "LLM"}, "llm"),
        ({"trace_id": uid("root")}, "root tool llm"),
        ({"ids": [uid("llm"), uid("absent")]}, "llm"),
        ({"filter": f'in(trace_id, ["{uid("root")}", "{uid("other")}"])'}, "root tool llm other"),
        ({"filter": 'eq(thread_id, "t1")'}, "root turn"),
        ({"filter": 'or(eq(thread_id, "t1"), eq(name, "llm"))'}, "root llm turn"),
        ({"filter": 'not(eq(thread_id, "t1"))', "is_root": True}, "other"),
        ({"filter": 'and(eq(is_root, false), neq(run_type, "tool"))'}, "llm"),
        ({"filter": 'eq(status, "pending")'}, "other"),
        ({"filter": 'has(tags, "vip")'}, "root"),
        ({"filter": """has(metadata, '{"env": "test"}')"""}, "turn"),
        ({"filter": 'search("refund")'}, "root"),
        ({"filter": 'eq(name, "and(or(")'}, ""),
        ({"filter": 'and(eq(metadata_key, "env"), eq(metadata_value, "prod"))'}, "root"),
        ({"filter": 'and(eq(metadata_key, "env"), eq(metadata_value, "t1"))'}, ""),
        ({"filter": 'and(eq(feedback_key, "correct"), lt(feedback_score, 0.5))'}, "turn"),
        ({"filter": "feedback.correct:*", "min_feedback_modified_at": at(5)}, "root"),
        ({"filter": 'eq(feedback_key, "tone")', "min_feedback_modified_at": at(5)}, ""),
        ({"filter": 'eq(feedback_key, "correct")', "max_feedback_modified_at": at(5)}, "turn"),
        ({"trace_filter": 'has(tags, "vip")', "is_root": False}, "tool llm"),
        ({"tree_filter": 'eq(status, "error")', "is_root": True}, "root"),
    ],
)
def test_filters(serve, query, expected):
    assert serve(runs=FAMILY, feedback=SCORES).names(**query)[::-1] == expected.split()


def test_an_edit_moves_a_run_into_the_feedback_time_bounds(serve):
    sandbox = serve(runs=FAMILY, feedback=SCORES)
    changed = {"filter": "feedback.correct:*", "min_feedback_modified_at": at(100)}
    assert sandbox.names(**changed) == []
    sandbox.workspace.edit_feedback(SCORES[2]["id"], modified_at=v1_time(at(101)))
    assert sandbox.names(**changed) == ["turn"]


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ({"page_size": 1001}, 422),
        ({"selects": ["name"]}, 422),
        ({"run_type": "llm"}, 422),
        ({"project_ids": []}, 400),
        ({"project_ids": [uid("absent")]}, 404),
        ({"min_start_time": at(-24 * 400)}, 400),
        ({"cursor": "nonsense"}, 400),
        ({"filter": 'eq(colour, "red")'}, 400),
        ({"filter": 'eq(name, "a"'}, 400),
        ({"filter": "run_type:llm"}, 501),
        ({"min_feedback_modified_at": START}, 400),
    ],
)
def test_a_mistaken_query_is_refused(sandbox, query, status):
    with pytest.raises(langsmith.APIStatusError) as refusal:
        sandbox.runs(**query)
    assert refusal.value.status_code == status


def test_usage_is_a_runs_own_unless_the_subtree_is_asked_for(serve):
    sandbox = serve(runs=FAMILY)
    query = {"ids": [uid("root")], "selects": ["TOTAL_TOKENS"]}
    assert sandbox.runs(**query)[0].total_tokens is None
    assert sandbox.runs(**query, include_subtree_usage=True)[0].total_tokens == 30
    traces = sandbox.api.traces.query(
        project_id=PROJECT, min_start_time=START, trace_ids=query["ids"]
    )
    assert [each.trace_aggregates.total_tokens for each in traces] == [30]


def test_a_trace_reads_in_order_with_its_ancestry_filled_in(serve):
    sandbox = serve(runs=FAMILY, feedback=SCORES)
    selects = ["NAME", "DOTTED_ORDER", "PARENT_RUN_IDS", "FEEDBACK_STATS", "LATENCY_SECONDS"]
    root, tool, _ = sandbox.api.traces.list_runs(uid("root"), project_id=PROJECT, selects=selects)
    assert tool.parent_run_ids == [uid("root")]
    assert tool.dotted_order.startswith(root.dotted_order + ".")
    assert (root.feedback_stats["correct"].avg, root.latency_seconds) == (1, 3.6)
    assert sandbox.api.runs.retrieve(uid("llm"), project_id=PROJECT, selects=["NAME"]).name == "llm"


def test_threads_come_from_metadata_and_list_their_turns_oldest_first(serve):
    api = serve(runs=FAMILY).api
    (thread,) = api.threads.query(project_id=PROJECT, min_start_time=START)
    assert (thread.thread_id, thread.count, thread.last_trace_id) == ("t1", 2, uid("turn"))
    turns = api.threads.list_traces("t1", project_id=PROJECT, selects=["NAME"], page_size=1)
    assert [turn.name for turn in turns] == ["root", "turn"]


def test_a_project_is_found_by_name_in_both_versions(sandbox):
    assert sandbox.client.read_project(project_name="app", include_stats=True).run_count == 2
    found = sandbox.api.sessions.list_v2(name="app", type=["PROJECT"])
    assert [(each.id, each.trace_tier) for each in found] == [(PROJECT, "SHORT_LIVED")]
    assert list(sandbox.api.sessions.list_v2(name="ap")) == []


def test_a_run_that_ends_later_changes_status(serve):
    sandbox = serve(runs=FAMILY)
    sandbox.workspace.update_run(uid("other"), end_time=at(30).isoformat())
    assert sandbox.runs(ids=[uid("other")], selects=["STATUS"])[0].status == "SUCCESS"


@pytest.mark.parametrize(("feedback_expires", "rows_left"), [(True, 0), (False, 2)])
def test_expiry_drops_whole_traces(sandbox, feedback_expires, rows_left):
    sandbox.switches.feedback_expires = feedback_expires
    sandbox.workspace.add_run(run("late child", 13, trace_id=uid("a")))
    sandbox.workspace.expire(before=at(12))
    assert (sandbox.names(), len(sandbox.feedback())) == (["b"], rows_left)
