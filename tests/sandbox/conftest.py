from contextlib import ExitStack

import pytest

from goldgate.sandbox import Switches
from support.openapi import DESCRIPTION, violations
from support.small_workspace import Served, scenario


@pytest.fixture
def serve():
    """Starts sandboxes, and afterwards checks every successful exchange against the API's types."""
    started = []
    with ExitStack() as stack:

        def start(*, is_well_formed=True, **lists):
            sandbox = stack.enter_context(Served(scenario(**lists), Switches(log_replies=True)))
            if is_well_formed:
                started.append(sandbox)
            return sandbox

        yield start
    if DESCRIPTION.exists():
        accepted = [r for each in started for r in each.requests if r.status and r.status < 300]
        problems = violations(accepted)
        assert not problems, "\n".join(problems)


@pytest.fixture
def sandbox(serve):
    return serve()
