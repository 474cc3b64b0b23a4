"""What is retried, what is not, and what the user is told."""

import socket
import time

import pytest

from goldgate.api import runs, workspace
from goldgate.api.client import Api
from goldgate.api.connection import Connection
from goldgate.api.failures import LangSmithFailure
from goldgate.api.feedback import FeedbackScope, read_feedback
from goldgate.errors import GoldgateError
from goldgate.policy.ingest import Ingest
from goldgate.sandbox import WORKSPACE_ID, LostReply, Reply, Reset, Stall, Truncate
from support.small_workspace import PROJECT, at, feedback

ROWS = [feedback(n, "a", n / 10) for n in range(450)]


def count_feedback(api):
    return len({row["id"] for page in read_feedback(api, PROJECT, FeedbackScope()) for row in page})


@pytest.mark.parametrize(
    "fault",
    [
        Reply(429),
        Reply(502, "<html>Bad gateway</html>"),
        Reply(403, "<html>Blocked</html>"),
        Reply(200, "<html>Sign in</html>"),
        Reply(200, ""),
        Reset(),
        Truncate(),
    ],
    ids=repr,
)
def test_a_passing_fault_on_page_three_leaves_no_gap(connect, pauses, fault):
    sandbox, api = connect(feedback=ROWS, ingest={"concurrency": 1})
    sandbox.faults.add(fault, after=2, times=5)
    assert count_feedback(api) == 450
    assert len(pauses) == 5
    assert pauses[-1] > 4 * pauses[0]


def test_retry_after_is_obeyed(connect, pauses):
    sandbox, api = connect(feedback=ROWS)
    sandbox.faults.add(Reply(429, headers={"Retry-After": "47"}), after=2)
    assert (count_feedback(api), pauses) == (450, [47])


@pytest.mark.slow
def test_retries_outlast_a_rate_window_that_gives_no_retry_after(connect):
    sandbox, api = connect(feedback=ROWS)
    switches = sandbox.switches
    switches.rate_limits, switches.retry_after = True, False
    switches.rate_limit_scale, switches.rate_window_scale = 0.001, 0.015
    assert count_feedback(api) == 450
    assert 429 in {request.status for request in sandbox.requests}


def test_a_stalled_request_is_sent_again(connect, pauses):
    sandbox, api = connect(feedback=ROWS, ingest={"timeout_seconds": 0.5})
    sandbox.faults.add(Stall(90), after=2)
    started = time.monotonic()
    assert count_feedback(api) == 450
    assert time.monotonic() - started < 30


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (Reply(403, {"detail": "private words"}), "LANGSMITH_API_KEY"),
        (Reply(422, {"detail": "private words"}), "goldgate doctor"),
        (Reply(429, headers={"Retry-After": "3600"}), "usage cap"),
        (Reply(307, headers={"Location": "/elsewhere"}), "redirect"),
        (Reply(200, {"error": "private words"}), "not LangSmith's"),
        (Reply(200, ["private words"]), "not LangSmith's"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lasting_fault_fails_at_once_with_one_line(connect, fault, advice):
    sandbox, api = connect(ingest={"concurrency": 1})
    sandbox.faults.add(fault, times=None)
    for read in (count_feedback, lambda api: list(runs.root_runs(api, PROJECT, at(0), at(1)))):
        with pytest.raises(LangSmithFailure, match=advice) as failure:
            read(api)
        assert not any(text in str(failure.value) for text in ("\n", "private", "secret-key"))
    assert len(sandbox.requests) == 2


def test_a_write_that_may_have_landed_is_not_repeated(connect, pauses):
    sandbox, api = connect()
    sandbox.faults.add(Reply(429))
    sandbox.faults.add(LostReply(), after=1)
    rule = {"display_name": "r", "sampling_rate": 1, "session_id": PROJECT}
    with pytest.raises(LangSmithFailure):
        api.request("POST", "/api/v1/runs/rules", body=rule, is_repeatable=False)
    assert len(workspace.rules(api, PROJECT)) == 1


def test_an_address_that_never_answers_is_given_up_on_soon(pauses):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(LangSmithFailure, match=f"at {host}: .*LANGSMITH_ENDPOINT"):
            workspace.projects(Api(Connection(f"http://me:password@{host}", "key"), Ingest()))
    assert sum(pauses) < 5


@pytest.mark.parametrize("suffix", ["", "/", "/api", "/api/v1", "/api/v1/ "])
def test_an_organisation_key_works_with_its_workspace_at_any_form_of_address(
    connect, monkeypatch, suffix
):
    sandbox, api = connect()
    sandbox.switches.org_scoped_key = True
    with pytest.raises(LangSmithFailure, match="Set LANGSMITH_WORKSPACE_ID"):
        workspace.projects(api)
    monkeypatch.setenv("LANGSMITH_ENDPOINT", sandbox.url + suffix)
    monkeypatch.setenv("LANGSMITH_API_KEY", "key\r\n")
    monkeypatch.setenv("LANGSMITH_WORKSPACE_ID", WORKSPACE_ID)
    assert (
        workspace.find_project(Api(Connection.from_environment(), Ingest()), "app")["id"] == PROJECT
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LANGSMITH_ENDPOINT", ""),
        ("LANGSMITH_ENDPOINT", "127.0.0.1:8765"),
        ("LANGSMITH_ENDPOINT", "http://127.0.0.1:port"),
        ("LANGSMITH_ENDPOINT", "http://[::1"),
        ("LANGSMITH_ENDPOINT", "http://:80"),
        ("LANGSMITH_API_KEY", ""),
        ("LANGSMITH_API_KEY", "“key”"),
        ("LANGSMITH_WORKSPACE_ID", "My Café"),
    ],
)
def test_a_mistyped_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv("LANGSMITH_ENDPOINT", "http://127.0.0.1:8765")
    monkeypatch.setenv("LANGSMITH_API_KEY", "key")
    monkeypatch.setenv(name, value)
    with pytest.raises(GoldgateError, match=name):
        Connection.from_environment()
