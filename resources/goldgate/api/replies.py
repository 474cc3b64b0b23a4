"""Turns a reply's bytes into records, so that one bad record does not fail its whole page."""

import re
from collections.abc import Iterable
from typing import Any

import orjson
import requests
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential
from urllib3.util import Retry

from goldgate.jsontext import loads, parse_exactly

# Deeper than the lake stores, so that the record is still set aside, and within Python's stack.
_DEEPEST = 300
_LONGEST_WINDOW_SECONDS = 60  # The longest window of any rate limit.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)


class TooLargeError(Exception):
    """Replies have used up their allowance."""


class Allowance:
    """How many bytes some replies may hold between them."""

    def __init__(self, limit: int) -> None:
        self.limit, self.spent = limit, 0

    def read(self, chunks: Iterable[bytes]) -> bytes:
        content = bytearray()
        for chunk in chunks:
            content += chunk
            if self.spent + len(content) > self.limit:
                self.spent = self.limit
                raise TooLargeError
        self.spent += len(content)
        return bytes(content)


class WholeReplies(requests.Session):
    """Asks again for a reply that is cut short, which is after urllib3's own retries have ended."""

    @retry(
        retry=retry_if_exception_type(requests.exceptions.ChunkedEncodingError),
        stop=stop_after_attempt(5),
        wait=wait_exponential(0.25),
        reraise=True,
    )
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if hasattr(request.body, "seek"):  # A large upload is a stream.
            requests.utils.rewind_body(request)
        return super().send(request, **options)


class LenientRetry(Retry):
    """urllib3 gives up on a `Retry-After` of 0.5, and sleeps through one of hours."""

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            seconds = float(retry_after)
        except ValueError:  # A date, or not a number. The usual backoff applies.
            return 0
        return min(seconds, _LONGEST_WINDOW_SECONDS) if seconds > 0 else 0


def decode(content: bytes) -> Any:
    """Raises ValueError if the reply as a whole is not JSON."""
    try:
        return loads(content or b"null")
    except (orjson.JSONDecodeError, RecursionError):
        # orjson refuses a whole page for one lone surrogate, or one value nested too deep.
        text = content.decode(errors="surrogateescape")
    try:
        return parse_exactly(text)
    except RecursionError:
        return parse_exactly(_pruned(text))


def _pruned(text: str) -> str:
    """The JSON text with null in place of whatever is nested too deep to parse."""
    kept, start, depth = [], 0, 0
    for token in _STRING_OR_BRACKET.finditer(text):
        bracket = text[token.start()]
        if bracket in "[{":
            depth += 1
            if depth == _DEEPEST:
                kept.append(text[start : token.start()] + "null")
                start = len(text)
        elif bracket in "]}":
            if depth == _DEEPEST:
                start = token.end()
            depth -= 1
    return "".join(kept) + text[start:]
