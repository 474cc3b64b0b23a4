import pytest


@pytest.fixture(autouse=True)
def _each_as_in_a_new_process(as_in_a_new_process):
    pass
