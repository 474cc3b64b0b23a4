"""What a failed request means, and what to tell the user. Reply bodies are never quoted."""

import logging
from contextlib import suppress

from langsmith import APIStatusError

from goldgate.errors import GoldgateError


class LangSmithFailure(GoldgateError):  # noqa: N818
    """`status` is None when no usable reply arrived."""

    def __init__(
        self,
        message: str,
        status: int | None = None,
        *,
        is_transient: bool = False,
        retry_after: float = 0,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.is_transient = is_transient
        self.retry_after = retry_after


def unreachable(host: str, cause: str) -> LangSmithFailure:
    return LangSmithFailure(
        f"Cannot reach LangSmith at {host}: {cause}. Check LANGSMITH_ENDPOINT and the network.",
        is_transient=True,
    )


def misshapen(host: str, path: str) -> LangSmithFailure:
    return LangSmithFailure(
        f"The reply from {host} to {path} is not LangSmith's. "
        "Check LANGSMITH_ENDPOINT and any proxy in between."
    )


def refused(host: str, request: str, error: APIStatusError) -> LangSmithFailure:
    status, response = error.status_code, error.response
    is_from_proxy = status == 403 and "json" not in response.headers.get("content-type", "")
    is_transient = is_from_proxy or (status in (408, 425, 429) or (status >= 500 and status != 501))
    if is_from_proxy:
        advice = "A proxy or firewall sent that, not LangSmith. Check the network path."
    elif "org_scoped_key_requires_workspace" in response.text:
        advice = "The key is organisation-wide. Set LANGSMITH_WORKSPACE_ID."
    elif status in (401, 403):
        advice = (
            "Check that LANGSMITH_API_KEY is a valid key for this region, "
            "with access to the workspace in LANGSMITH_WORKSPACE_ID if that is set."
        )
    elif status < 400:
        advice = "That is a redirect. Set LANGSMITH_ENDPOINT to the API's own address."
    elif status == 429:
        advice = "The rate limit or a usage cap did not clear. Lower ingest.request_share."
    elif is_transient:
        advice = "The server kept failing. Run again later; nothing was lost."
    else:
        advice = "Check LANGSMITH_ENDPOINT and the server with `goldgate doctor`."
    retry_after = 0.0
    with suppress(ValueError):
        retry_after = float(response.headers.get("retry-after", 0))
    return LangSmithFailure(
        f"LangSmith at {host} answered {status} to {request}. {advice}",
        status,
        is_transient=is_transient,
        retry_after=retry_after,
    )


def without_reply(record: logging.LogRecord) -> bool:
    """A log filter. The SDK's warnings end in the reply's body, which may quote a trace."""
    said, quotation, _ = record.getMessage().partition("HTTPError(")
    if quotation:
        record.msg, record.args, record.exc_info = said.rstrip(), (), None
    return True
