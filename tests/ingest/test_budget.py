import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from threading import Event

import pytest

from goldgate.api import budget
from goldgate.api.budget import FOLDER_VARIABLE, REDIS_VARIABLE, RequestBudget, shared_folder
from goldgate.api.connection import Connection
from goldgate.errors import GoldgateError
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.sandbox import Sandbox, Scenario

CONNECTION = Connection("http://127.0.0.1", "key")
SHARE, ALLOWED = 0.05, 100


class Impatient(Event):
    """Ends a budget's wait at once, and notes how long it would have been."""

    waited = 0

    def wait(self, timeout):
        self.waited = timeout
        return True


def requests_that_fit(folder, path="/feedback"):
    patience, count = Impatient(), -1
    allowance = RequestBudget(CONNECTION, SHARE, folder, patience)
    while not patience.waited:
        allowance.spend(path)
        count += 1
    return count


def in_three_processes(folders):
    """This file is also the program that they run."""
    started = [
        subprocess.Popen([sys.executable, __file__, f], stdout=subprocess.PIPE) for f in folders
    ]
    return sum(int(process.communicate()[0]) for process in started)


def test_each_limit_has_its_own_allowance(tmp_path):
    paths = ("/api/v2/runs/query", "/api/v1/repos/-/judge", "/api/v1/feedback", "/api/v1/datasets")
    assert [requests_that_fit(tmp_path, path) for path in paths] == [15, 5, ALLOWED, 0]
    assert requests_that_fit(None) == ALLOWED


@pytest.mark.slow
def test_processes_on_one_folder_share_one_allowance(tmp_path):
    assert in_three_processes([tmp_path] * 3) == ALLOWED


@pytest.mark.parametrize(("seconds_later", "fit"), [(59, 0), (61, ALLOWED), (-3600, ALLOWED)])
def test_the_allowance_returns_with_time(tmp_path, monkeypatch, seconds_later, fit):
    requests_that_fit(tmp_path)
    clock = time.time_ns
    monkeypatch.setattr(budget.time, "time_ns", lambda: clock() + seconds_later * 10**9)
    assert requests_that_fit(tmp_path) == fit


def test_policies_with_one_key_share_a_folder_and_need_no_home(tmp_path, monkeypatch):
    def folder(data_dir, key):
        return shared_folder(Connection("http://127.0.0.1:1", key), tmp_path / data_dir)

    monkeypatch.delenv(FOLDER_VARIABLE)
    monkeypatch.setattr(budget, "user_cache_path", lambda name: tmp_path / "cache" / name)
    assert folder("one", "the-key") == folder("two", "the-key") != folder("one", "another-key")
    assert "the-key" not in str(folder("one", "the-key"))

    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert folder("one", "the-key") == tmp_path / "one"


def test_two_projects_draw_on_one_budget(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setitem(budget.DOCUMENTED_LIMITS, "other", ("", 2, 1))
    policies = (
        Policy(project=name, start_date="2026-01-01", data_dir=tmp_path / name) for name in "ab"
    )
    with Sandbox(Scenario()) as sandbox, ExitStack() as stack:
        connection = Connection(sandbox.url, "key")
        apis = [stack.enter_context(Project(each, connection)).api for each in policies]
        started = time.monotonic()
        for api in apis:
            api.get("/api/v1/info")
        assert time.monotonic() - started >= 1  # Nine tenths of two is one request a second.


def test_the_handwritten_client_pays_before_it_sends(connect, monkeypatch):
    (sandbox, api), sent_before_paying = connect(), []

    def spend(_, path):
        if "/datasets" in path:
            sent_before_paying.append(sum("/datasets" in each.path for each in sandbox.requests))

    monkeypatch.setattr(RequestBudget, "spend", spend)
    assert list(api.client.list_datasets()) == []
    assert sent_before_paying == [0]


@pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")
def test_workers_with_separate_folders_share_through_redis(tmp_path, monkeypatch):
    pytest.importorskip("redis")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    monkeypatch.setenv(REDIS_VARIABLE, f"redis://127.0.0.1:{port}")
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout if "Ready to accept" in line)
            assert in_three_processes([tmp_path / name for name in "abc"]) == ALLOWED
        finally:
            server.kill()
    with pytest.raises(GoldgateError, match=REDIS_VARIABLE):
        requests_that_fit(tmp_path)


def test_a_mistyped_redis_address_is_named_but_not_shown(tmp_path, monkeypatch):
    monkeypatch.setenv(REDIS_VARIABLE, "reddis://:hunter2@127.0.0.1")
    with pytest.raises(GoldgateError, match=REDIS_VARIABLE) as error:
        requests_that_fit(tmp_path)
    assert "hunter2" not in str(error.value)


if __name__ == "__main__":
    print(requests_that_fit(Path(sys.argv[1])))
