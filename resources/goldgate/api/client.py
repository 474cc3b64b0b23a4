"""The SDK's two clients, behind one request budget and one retry policy."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from threading import Event
from typing import Any

import httpx2
import langsmith
from requests import PreparedRequest
from tenacity import RetryCallState, Retrying, wait_exponential_jitter

from goldgate.api.budget import RequestBudget
from goldgate.api.connection import Connection
from goldgate.api.failures import LangSmithFailure, misshapen, refused, unreachable, without_reply
from goldgate.api.replies import Allowance, LenientRetry, WholeReplies, decode
from goldgate.policy.ingest import Ingest

Record = dict[str, Any]
PAGE_SIZE = 100
_CURSORS = {"next_cursor", "previous_cursor"}

_backoff = wait_exponential_jitter(multiplier=0.25, max=15, jitter=0.25)


class Api:
    """Safe to share between threads. Replies are plain JSON: typed models drop reviewer ids."""

    def __init__(
        self, connection: Connection, settings: Ingest, budget_folder: Path | None = None
    ) -> None:
        self.connection = connection
        self.settings = settings
        self._closed = Event()
        self._has_answered = False
        self._budget = RequestBudget(
            connection, settings.request_share, budget_folder, self._closed
        )
        self.generated = langsmith.Langsmith(
            base_url=connection.root,
            api_key=connection.api_key,
            tenant_id=connection.workspace_id,
            timeout=settings.timeout_seconds,
            max_retries=0,
        )

    @cached_property
    def client(self) -> "langsmith.Client":  # Unquoted, this would import most of the SDK.
        """The handwritten client, for multipart uploads and `evaluate()`."""
        logging.getLogger("langsmith.client").addFilter(without_reply)
        client = langsmith.Client(
            api_url=self.connection.endpoint,
            # If the SDK's own read of this fails once, it assumes from then on that the server has
            # no features.
            info=self.get("/api/v1/info"),
            api_key=self.connection.api_key,
            workspace_id=self.connection.workspace_id,
            session=WholeReplies(),
            timeout_ms=int(self.settings.timeout_seconds * 1000),
            retry_config=LenientRetry(
                total=int(self.settings.retry_seconds / 15),
                backoff_factor=0.5,
                backoff_max=15,
                status_forcelist=(408, 425, 429, 500, 502, 503, 504),
                allowed_methods=None,
                raise_on_status=False,
            ),
        )
        client.session.auth = self._pay_for  # The only hook that runs before a request is sent.
        return client

    def _pay_for(self, request: PreparedRequest) -> PreparedRequest:
        self._budget.spend(request.path_url)
        return request

    def close(self) -> None:
        """Also ends the waits of requests still being retried."""
        self._closed.set()
        self.generated.close()

    def get(self, path: str, **query: Any) -> Any:
        return self.request("GET", path, query=query)

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: object = None,
        is_repeatable: bool = True,
        allowance: Allowance | None = None,
    ) -> Any:
        """A write that would double if sent twice passes `is_repeatable=False`."""

        def is_worth_retrying(state: RetryCallState) -> bool:
            failure = _failure(state)
            if failure is None or not failure.is_transient:
                return False
            return is_repeatable or failure.status == 429

        retrying = Retrying(
            retry=is_worth_retrying,
            stop=self._gives_up,
            wait=_pause,
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._send, method, path, query or {}, body, allowance)

    def cursor_pages(self, path: str, **query: Any) -> Iterator[list[Record]]:
        """Ends on a null cursor. An empty page does not mean the end."""
        cursor = None
        while True:
            reply = self.get(path, **query, page_size=PAGE_SIZE, cursor=cursor)
            records, cursor = self.cursor_page(reply, path)
            yield records
            if not cursor:
                return

    def cursor_page(self, reply: object, path: str) -> tuple[list[Record], str | None]:
        """A reply's records and next cursor. An empty list may be null or left out."""
        if not isinstance(reply, dict) or ("items" not in reply and reply.keys() - _CURSORS):
            raise misshapen(self.connection.host, path)
        return self.records(reply.get("items") or [], path), reply.get("next_cursor")

    def records(self, reply: object, path: str) -> list[Record]:
        """Anything else, such as a gateway's error sent as 200, must not pass for an empty page."""
        if not (isinstance(reply, list) and set(map(type, reply)) <= {dict}):
            raise misshapen(self.connection.host, path)
        return reply

    def list_all(self, path: str, **query: Any) -> list[Record]:
        """Every record of a small, offset-paged collection."""
        records: list[Record] = []
        while True:
            page = self.records(self.get(path, **query, limit=PAGE_SIZE, offset=len(records)), path)
            records += page
            if len(page) < PAGE_SIZE:
                return records

    def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any],
        body: object,
        allowance: Allowance | None,
    ) -> Any:
        self._budget.spend(path)
        host = self.connection.host
        # Given whole, the address is parsed once. From its parts, the SDK parses it three times.
        url = f"{self.connection.root}{path}?{self.generated.qs.stringify(query)}".rstrip("?")
        # A redirect would carry the API key to wherever it points.
        arguments: Record = {"cast_to": bytes, "options": {"follow_redirects": False}}
        if method != "GET":
            arguments["body"] = body
        send = partial(getattr(self.generated, method.lower()), url, **arguments)
        try:
            if allowance:
                with closing(send(cast_to=httpx2.Response, stream=True)) as response:
                    reply = decode(allowance.read(response.iter_bytes()))
            else:
                reply = decode(send())
        except langsmith.APIStatusError as error:
            raise refused(host, f"{method} {path}", error) from None
        except (langsmith.APITimeoutError, httpx2.TimeoutException):
            raise unreachable(host, "the request timed out") from None
        except (langsmith.APIConnectionError, httpx2.RequestError):
            raise unreachable(host, "the connection failed") from None
        except ValueError:
            raise unreachable(host, "the reply is not JSON") from None
        if reply is None and method == "GET":
            raise unreachable(host, "the reply is empty")
        self._has_answered = True
        return reply

    def _gives_up(self, state: RetryCallState) -> bool:
        failure = _failure(state)
        # An address that has never answered is more likely mistyped than busy.
        looks_mistyped = not self._has_answered and failure and failure.status in (None, 403)
        waited = (state.seconds_since_start or 0) + state.upcoming_sleep
        return (
            self._closed.is_set()
            or waited > self.settings.retry_seconds
            or bool(looks_mistyped and state.attempt_number >= 4)
        )

    def _sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)


def _failure(state: RetryCallState) -> LangSmithFailure | None:
    error = state.outcome.exception() if state.outcome else None
    return error if isinstance(error, LangSmithFailure) else None


def _pause(state: RetryCallState) -> float:
    failure = _failure(state)
    return max(_backoff(state), failure.retry_after if failure else 0)
