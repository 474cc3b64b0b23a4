import pytest

from goldgate.api.client import Api
from goldgate.api.connection import Connection
from goldgate.policy.ingest import Ingest
from support.small_workspace import Served, scenario


@pytest.fixture
def connect(request):
    """A sandbox and our client of it, with no lake: `connect(runs=[...], ingest={...})`."""

    def start(ingest=None, **lists):
        sandbox = Served(scenario(**lists)).__enter__()
        request.addfinalizer(sandbox.__exit__)
        api = Api(Connection(sandbox.url, "secret-key"), Ingest(**ingest or {}))
        request.addfinalizer(api.close)
        return sandbox, api

    return start


@pytest.fixture
def pauses(monkeypatch):
    """The waits between retries, recorded in place of being slept."""
    recorded = []
    monkeypatch.setattr(Api, "_sleep", lambda _, seconds: recorded.append(seconds))
    return recorded
