"""What one of the doctor's checks finds."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from goldgate.errors import GoldgateError

Level = Literal["ok", "warning", "failed"]
Notes = Iterator[tuple[Level, str]]


class Finding(NamedTuple):
    level: Level
    check: str
    message: str


def findings_of(checks: Iterable[Callable[[], Notes]]) -> Iterator[Finding]:
    for check in checks:
        try:
            for level, message in check():
                yield Finding(level, check.__name__, message)
        except GoldgateError as error:
            yield Finding("failed", check.__name__, str(error))
