"""What the user is told when DuckDB runs out of room."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from goldgate.errors import GoldgateError
from goldgate.errors.explaining import NO_ROOM
from goldgate.policy import Policy


@contextmanager
def within_limits(policy: Policy, work: str) -> Iterator[None]:
    """Turns a lack of memory or disk into one line that says what to do."""
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.IOException, duckdb.FatalException) as error:
        if NO_ROOM.search(str(error)):
            fix = f"disk space. Free some space under {policy.data_dir}"
        elif isinstance(error, duckdb.OutOfMemoryException):
            fix = f"memory. Raise memory_gb in the policy from {policy.memory_gb:g}"
        else:
            raise
        raise GoldgateError(f"{work} ran out of {fix}, and run again. Nothing was lost.") from None
