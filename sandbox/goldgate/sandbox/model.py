"""A scripted stand-in for a chat model, behind an OpenAI-compatible endpoint.

It is not a language model. It copies the grade of the reviewed example in its prompt that shares
the most words with the run, and passes the run if none is close. That is enough to let examples
matter, so that a refresh can be tried from end to end without an account.
"""

import re
import time
from typing import Any

import orjson
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

BASE_PATH = "/scripted-model/v1"
NAME = "scripted-not-a-language-model"

_CLOSE_ENOUGH = 0.5


def reply(messages: list[dict[str, Any]], schema: dict[str, Any]) -> dict[str, Any]:
    *context, run = (str(message["content"]) for message in messages)
    lines = (line for text in context for line in text.split("\n"))
    examples = [orjson.loads(line) for line in lines if line.startswith('{"run":')]
    words = _words(run)

    def overlap(example: dict[str, Any]) -> float:
        shown = _words(orjson.dumps(list(example["run"].values())).decode())
        return len(shown & words) / max(len(shown), 1)

    grade = {name: _lenient(field) for name, field in schema.get("properties", {}).items()}
    if examples and overlap(nearest := max(examples, key=overlap)) >= _CLOSE_ENOUGH:
        grade |= nearest["grade"]
    return grade


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", text.casefold()))


def _lenient(field: dict[str, Any]) -> Any:
    if "enum" in field:
        return field["enum"][-1]
    if field.get("type") in ("integer", "number"):
        return field.get("maximum", 1)
    return True if field.get("type") == "boolean" else "Scripted reply; no model read this run."


async def _complete(request: Request) -> JSONResponse:
    body = await request.json()
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    message = {
        "role": "assistant",
        "content": orjson.dumps(reply(body["messages"], schema)).decode(),
    }
    return JSONResponse(
        {
            "id": "scripted",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": NAME,
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        }
    )


routes = [Route(f"{BASE_PATH}/chat/completions", _complete, methods=["POST"])]
