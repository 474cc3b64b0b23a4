"""Failures to inject, and the choice of requests that meet them."""

import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Request:
    """One entry of the request log."""

    method: str
    path: str
    """Always `/api/v1/...` or `/api/v2/...`, whichever form the client used."""
    query: dict[str, list[str]]
    body: Any
    """Parsed JSON, the JSON parts of a multipart body by name, or None."""
    status: int | None = None
    """None until it is answered, and for good if the connection was reset first."""
    reply: bytes | None = field(default=None, repr=False)
    """Kept only under the `log_replies` switch."""

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


@dataclass(frozen=True)
class Reply:
    """Answer in the server's place. A text body is sent as HTML, any other as JSON."""

    status: int
    body: Any = field(default_factory=lambda: {"detail": "Injected fault"})
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reset:
    """Reset the connection without handling the request."""


@dataclass(frozen=True)
class LostReply:
    """Handle the request, then reset the connection."""


@dataclass(frozen=True)
class Truncate:
    """Handle the request, and close the connection half-way through the reply's body."""


@dataclass(frozen=True)
class Stall:
    """Wait, then handle the request."""

    seconds: float


@dataclass(frozen=True)
class Before:
    """Call a function, then handle the request."""

    callback: Callable[[Request], object]


Fault = Reply | Reset | LostReply | Truncate | Stall | Before


@dataclass
class Injection:
    fault: Fault
    matches: Callable[[Request], object]
    after: int
    times: int | None
    probability: float
    dice: random.Random
    seen: int = 0
    fired: int = 0
    """How often the fault has struck, so that a test can tell that it did."""

    def strikes(self, request: Request) -> bool:
        if self.fired == self.times or not self.matches(request):
            return False
        self.seen += 1
        if self.seen <= self.after or self.dice.random() >= self.probability:
            return False
        self.fired += 1
        return True


class Faults:
    def __init__(self) -> None:
        self._injections: list[Injection] = []

    def add(
        self,
        fault: Fault,
        on: str | Callable[[Request], object] = "",
        *,
        after: int = 0,
        times: int | None = 1,
        probability: float = 1,
        seed: int = 0,
    ) -> Injection:
        """Let `after` matching requests pass, then strike `times` times (None: without end).

        `on` is a predicate, or a regular expression to find in "GET /api/v1/feedback".
        """
        matches = on if callable(on) else lambda request: re.search(on, str(request))
        injection = Injection(fault, matches, after, times, probability, random.Random(seed))
        self._injections.append(injection)
        return injection

    def clear(self) -> None:
        self._injections = []

    def draw(self, request: Request) -> list[Fault]:
        return [each.fault for each in self._injections if each.strikes(request)]
