"""Whether a tool's result reports a failure. Most tools hand one back instead of raising it."""

import ast
import re
from typing import Any

from goldgate.jsontext import decoded

_FAILURE_TEXT = re.compile(
    r"\s*(?:(?i:(?:mcp |tool )?error(?![^\W_])|(?:failed|failure|exception)(?::| to |\.?\s*$))"
    r"|[A-Z]\w*(?:Error|Exception)[:(]|An error occurred|Traceback \(most recent)"
)
_STATUS_HINT = re.compile(r"tatus(?:_?[cC]ode)?\W+[45eEfF]")
_FAILURE_STATUS = re.compile(r"error|fail(ure|ed)?|[45]\d\d", re.IGNORECASE)
_FAILURE_FLAGS = ("error", "errors", "isError", "is_error")
_SUCCESS_FLAGS = ("ok", "success")
_STATUS_FIELDS = ("status", "status_code", "statusCode")
_NO = (False, "false", "False")  # Zero equals False.
# Where MCP, JSON-RPC and the like put the result itself.
_WRAPPERS = ("content", "structuredContent", "structured_content", "result", "response")
_LONGEST_LITERAL = 100_000


def reports_failure(result: Any) -> bool:
    if isinstance(result, str):
        if not result.lstrip().startswith(("{", "[")):
            return _FAILURE_TEXT.match(result) is not None
        # Cheaper than decoding, and rules out most results.
        if not _may_report_failure(result):
            return False
        result = structured(result)
    if isinstance(result, list):
        # Among several records, one about a failure is only data.
        parts = result if len(result) == 1 else filter(_is_text_block, result)
        return any(isinstance(part, dict) and reports_failure(part) for part in parts)
    if not isinstance(result, dict):
        return False
    if _is_text_block(result):
        return reports_failure(result["text"])
    for name, value in result.items():
        if (
            (name in _FAILURE_FLAGS and value)
            or (name in _SUCCESS_FLAGS and value in _NO)
            or (name in _STATUS_FIELDS and _is_failure_status(value))
            or (name in _WRAPPERS and not isinstance(value, str) and reports_failure(value))
        ):
            return True
    return False


def _may_report_failure(text: str) -> bool:
    """Python finds one letter many times faster than a word, so a rare one is sought first."""
    return (
        "rror" in text
        or "ccess" in text
        or ("x" in text and "text" in text)
        or ("k" in text and ('ok"' in text or "ok'" in text))
        or _STATUS_HINT.search(text) is not None
    )


def mcp_content(result: Any) -> Any:
    """What an MCP result wraps. Any other result is given back."""
    match result:
        case {"structuredContent": dict() as inner} | {"structured_content": dict() as inner}:
            return inner
        case {"content": [{"type": "text", "text": text}]}:
            return decoded(text)
    return result


def structured(text: str) -> Any:
    """What text holds as JSON, or as Python prints it, which is how several tracers record it."""
    content = decoded(text)
    if isinstance(content, str) and text.startswith(("{'", "[{'")) and len(text) < _LONGEST_LITERAL:
        try:
            return ast.literal_eval(text)
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            pass
    return content


def _is_text_block(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == "text" and "text" in value


def _is_failure_status(status: Any) -> bool:
    return isinstance(status, str | int) and _FAILURE_STATUS.fullmatch(str(status)) is not None
