import os
import pickle
import socket
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from filelock import FileLock

from goldgate.api.budget import FOLDER_VARIABLE
from goldgate.experiments import interception, replay, tools
from goldgate.project import Project
from goldgate.sandbox.demo import simulate
from support.stage import Stage

_NOWHERE = socket.socket()
_DEFAULT_ADDRESSES = ("LANGSMITH_ENDPOINT", "LANGCHAIN_BASE_URL", "OPENAI_BASE_URL")


def pytest_configure():
    """No test may inherit a real workspace, or fall back to a public host."""
    for name in list(os.environ):
        if name.startswith(("LANGSMITH_", "LANGCHAIN_", "GOLDGATE_", "DAGSTER_")):
            del os.environ[name]
    os.environ.update(DAGSTER_DISABLE_TELEMETRY="1", GOLDGATE_PSEUDONYM_KEY="the tests' key")
    os.environ["GOLDGATE_TRACEBACK"] = "1"
    # A client that is given no address gets a port of our own on which nothing listens.
    _NOWHERE.bind(("127.0.0.1", 0))
    nowhere = f"http://127.0.0.1:{_NOWHERE.getsockname()[1]}"
    os.environ.update(dict.fromkeys(_DEFAULT_ADDRESSES, nowhere))
    sys.addaudithook(_refuse_other_hosts)


def _refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in (
        None,
        "127.0.0.1",
        b"127.0.0.1",
        "localhost",
    ):
        raise RuntimeError(f"A test tried to reach {arguments[0]!r}")


@pytest.fixture(scope="session", autouse=True)
def _budgets_stay_out_of_the_home_folder(tmp_path_factory):
    os.environ[FOLDER_VARIABLE] = str(tmp_path_factory.mktemp("budgets"))


@pytest.fixture
def stage(tmp_path):
    """`stage(story)`, or `stage(scenario, policy)`, with any of the sandbox's switches."""
    folders = (tmp_path / f"stage{number}" for number in count())
    with ExitStack() as stack:

        def start(source, policy=None, **switches):
            scenario = getattr(source, "scenario", source)
            return stack.enter_context(
                Stage(next(folders), scenario, policy or source.policy, **switches)
            )

        yield start


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    """A folder serves as the bucket, and file locks stand in for Redis."""
    leases = SimpleNamespace(holding=lambda work: FileLock(tmp_path / f"{work}.lock"))
    monkeypatch.setattr("goldgate.lake.bucket.Leases", lambda url: leases)
    monkeypatch.delenv("GOLDGATE_PSEUDONYM_KEY")
    (tmp_path / "bucket").mkdir()
    return tmp_path / "bucket"


@pytest.fixture(params=["folder", "bucket"])
def place(request):
    """`place(staged)` opens its project afresh, with the lake in each kind of storage."""
    url = request.getfixturevalue("bucket").as_uri() if request.param == "bucket" else None

    def opened(staged):
        policy = staged.project.policy.model_copy(update={"lake_url": url})
        return Project(policy, staged.project.api.connection)

    return opened


@pytest.fixture
def as_in_a_new_process(monkeypatch, tmp_path):
    """An evaluation seals its process's tools for good, and leaves the app imported."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    interception.intercept()
    tools.replayable_names.clear()
    yield
    replay.sealed.clear()
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__file__", None) or "")
        if "." not in name and file.is_relative_to(tmp_path):
            del sys.modules[name]


@dataclass
class FinishedDemo:
    folder: Path
    truths: object
    requests: list

    def query(self, sql, *values):
        with duckdb.connect(self.folder / "data" / "warehouse.duckdb", read_only=True) as database:
            return database.execute(sql, values).fetchall()


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """The full demo after one `goldgate run`, shared by all workers. Tests only read it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "demo"
    saved = folder / "finished.pickle"
    with FileLock(folder.with_suffix(".lock")):
        if not saved.exists():
            simulated = simulate()
            with Stage(folder, simulated.scenario, simulated.policy) as staged:
                staged.goldgate("run")
                saved.write_bytes(pickle.dumps((simulated.truths, list(staged.sandbox.requests))))
    return FinishedDemo(folder, *pickle.loads(saved.read_bytes()))
