"""Keeps whatever goes wrong with one run's content from stopping the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from goldgate.errors import GoldgateError
from goldgate.jsontext import has_long_number


class Unreadable(Exception):  # noqa: N818
    """Its message says what is wrong with the run, and quotes none of it."""


@contextmanager
def contained() -> Iterator[None]:
    """For work on one run. Only a failure of the machine or of the setup leaves it unchanged."""
    try:
        yield
    except (Unreadable, GoldgateError, OSError, MemoryError):
        raise
    except RecursionError:
        raise Unreadable("It is nested too deeply.") from None
    except Exception as error:
        raise Unreadable(f"Reading it raised {type(error).__name__}.") from error


def require_exact(content: Any) -> None:
    """LangSmith's SDK, and most readers of JSON, would round such a number."""
    if has_long_number(content):
        raise Unreadable("It has a number with too many digits to be published exactly.")
