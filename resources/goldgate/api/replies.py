"""Turns a reply's bytes into records, so that one bad record does not fail its whole page."""

import json
import re
from typing import Any

import orjson
import requests
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential
from urllib3.util import Retry

# Deeper than the lake stores, so that the record is still set aside, and within Python's stack.
_DEEPEST = 300
_LONGEST_WINDOW_SECONDS = 60  # Of the rate limits.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)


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
        except ValueError:  # A date, or rubbish. The usual backoff applies.
            return 0
        return min(seconds, _LONGEST_WINDOW_SECONDS) if seconds > 0 else 0


def decode(content: bytes) -> Any:
    """Raises ValueError if the reply as a whole is not JSON."""
    try:
        return orjson.loads(content or b"null")
    except orjson.JSONDecodeError:
        # orjson refuses a whole page for one half-cut emoji, or one bottomless value.
        text = content.decode(errors="surrogateescape")
    try:
        return json.loads(text, parse_int=_as_orjson_would)
    except RecursionError:
        return json.loads(_pruned(text), parse_int=_as_orjson_would)


def _as_orjson_would(digits: str) -> int | float:
    return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**64 else float(digits)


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
