import pytest

from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor


@pytest.fixture(scope="session")
def redactor():
    return Redactor(Redaction(), b"key")
