import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from goldgate.errors import GoldgateError
from goldgate.sandbox import (
    WORKSPACE_ID,
    Before,
    LostReply,
    Reply,
    Reset,
    Sandbox,
    Scenario,
    Stall,
    Truncate,
)
from support.small_workspace import PROJECT, QUEUE, Served, uid


def status(sandbox, path="/settings", **options):
    return sandbox.send("GET", path, **options).status_code


def test_every_spelling_of_a_path_is_one_route(sandbox):
    for path in ("/sessions", "/v1/sessions/", "/api/v1/sessions"):
        sandbox.send("GET", path, params={"name": "app"})
    logged = {(str(each), each.query["name"][0], each.status) for each in sandbox.requests}
    assert (len(sandbox.requests), logged) == (3, {("GET /api/v1/sessions", "app", 200)})


@pytest.mark.parametrize(
    "route",
    [
        "POST /runs/query",
        "POST /runs/group",
        "GET /runs/rules",
        f"GET /runs/{uid('a')}",
        f"PUT /runs/{uid('a')}/share",
        f"POST /datasets/{uid(1)}/runs",
        f"POST /annotation-queues/{QUEUE}/runs",
        f"GET /annotation-queues/{QUEUE}/run/0",
        f"GET /annotation-queues/{QUEUE}/size",
    ],
)
def test_legacy_routes_are_gone(sandbox, route):
    assert sandbox.send(*route.split()).status_code == 410


def test_a_required_key_and_workspace(sandbox):
    sandbox.switches.api_key, sandbox.switches.org_scoped_key = "right", True
    key = {"X-API-Key": "right"}
    attempts = [
        {"X-API-Key": "wrong"},
        key,
        key | {"X-Tenant-Id": uid(1)},
        key | {"X-Tenant-Id": WORKSPACE_ID},
    ]
    assert [status(sandbox, headers=each) for each in attempts] == [401, 403, 403, 200]
    assert sandbox.send("GET", "/workspaces", headers=key).json()[0]["id"] == WORKSPACE_ID


@pytest.mark.parametrize("retry_after", [True, False])
def test_a_rate_limit_holds_for_its_route_until_its_window_ends(sandbox, retry_after):
    switches = sandbox.switches
    switches.rate_limits, switches.rate_limit_scale, switches.retry_after = True, 0.05, retry_after
    replies = [sandbox.send("GET", "/repos") for _ in range(6)]
    assert [each.status_code for each in replies] == [200] * 5 + [429]
    assert (0 < int(replies[-1].headers.get("Retry-After", 0)) <= 60) == retry_after
    assert status(sandbox) == 200
    switches.rate_window_scale = 1e-9
    assert status(sandbox, "/repos") == 200


def test_concurrent_requests_wait_side_by_side(sandbox):
    sandbox.switches.latency_ms, started = 200, time.monotonic()
    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(lambda _: status(sandbox), range(20))) == {200}
    assert 0.19 < time.monotonic() - started < 20 * 0.2


def test_a_fault_strikes_the_chosen_requests(sandbox):
    injection = sandbox.faults.add(Reply(403, "<html>"), on="GET .*/settings", after=1, times=2)
    assert status(sandbox, "/sessions") == 200
    replies = [sandbox.send("GET", "/settings") for _ in range(4)]
    assert [each.status_code for each in replies] == [200, 403, 403, 200]
    assert (injection.fired, replies[1].headers["content-type"][:9]) == (2, "text/html")


def test_random_faults_repeat_with_their_seed(sandbox):
    outcomes = []
    for _ in range(2):
        sandbox.faults.clear()
        sandbox.faults.add(Reply(503), times=None, probability=0.5, seed=1)
        outcomes.append([status(sandbox) for _ in range(12)])
    assert outcomes[0] == outcomes[1]
    assert set(outcomes[0]) == {200, 503}


@pytest.mark.parametrize(
    ("fault", "error", "rows_written"),
    [
        (Reset(), httpx2.ReadError, 0),
        (LostReply(), httpx2.ReadError, 1),
        (Truncate(), httpx2.RemoteProtocolError, 1),
    ],
)
def test_a_broken_connection_may_hide_a_write(sandbox, fault, error, rows_written):
    sandbox.faults.add(fault)
    with pytest.raises(error):
        sandbox.send("POST", "/feedback", json={"key": "mark", "session_id": PROJECT})
    assert len(sandbox.feedback(key="mark")) == rows_written


def test_a_deletion_between_pages_skips_a_row(sandbox):
    delete = Before(lambda _: sandbox.workspace.delete_feedback(uid("feedback", 2)))
    sandbox.faults.add(delete, on=lambda request: request.query["offset"] == ["1"])
    assert [len(sandbox.feedback(limit=1, offset=offset)) for offset in (0, 1)] == [1, 0]


def test_stopping_does_not_wait_for_a_stalled_request(caplog):
    started = time.monotonic()
    with Served(Scenario()) as sandbox:
        sandbox.faults.add(Stall(90))
        with pytest.raises(httpx2.ReadTimeout):
            status(sandbox, timeout=0.1)
    assert time.monotonic() - started < 30
    assert caplog.records == []
    with pytest.raises(httpx2.ConnectError):
        status(sandbox)


def test_the_scripted_model_needs_no_langsmith_key(sandbox):
    sandbox.switches.api_key = "right"
    body = {"model": "scripted", "messages": [{"role": "user", "content": "hello"}]}
    reply = sandbox.send("POST", "/scripted-model/v1/chat/completions", json=body)
    assert reply.json()["choices"][0]["message"]["role"] == "assistant"


def test_a_port_in_use_is_a_clear_error(sandbox):
    port = int(sandbox.url.rpartition(":")[2])
    with (
        pytest.raises(GoldgateError, match=f"port {port} .*in use"),
        Sandbox(Scenario(), port=port),
    ):
        pass
