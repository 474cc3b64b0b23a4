import pytest

from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor


@pytest.fixture(scope="session")
def redactor():
    return Redactor(Redaction(), b"key")


@pytest.fixture
def by_kind(monkeypatch):
    """Writes each value's kind in place of its stand-in, to show just what was taken."""
    monkeypatch.setattr(
        "goldgate.redaction.redactor.stand_in", lambda _, span, __: span.kind.upper()
    )
