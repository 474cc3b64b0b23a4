"""A scripted stand-in for a chat model, behind an OpenAI-compatible endpoint.

It is not a language model. It gives every run top marks, unless the run repeats the wording of a
reviewed example that failed, and then it copies that example's grade. That is enough to let
examples matter, so that a refresh can be tried from end to end without an account.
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

Record = dict[str, Any]

_PHRASE_WORDS = 3
_CLOSE_ENOUGH = 0.4
# A prompt with no schema names its fields: "`helpfulness` (1 to 5)", or "`tone`: curt or warm".
_NAMED_CHOICE = re.compile(r"`(\w+)`: [\w, ]+ or (\w+)")
_NAMED_FIELD = re.compile(r"`(\w+)` \((\d+) (?:or|to) (\d+)\)")


def judge_policy(sandbox_url: str) -> str:
    """The `judge` section of a policy whose trials use this endpoint."""
    return (
        "judge:\n"
        "  held_out_max: 120\n"
        "  max_rate_drop: 0.2  # The scripted judge starts by passing everything.\n"
        f"  model: {{name: {NAME}, base_url: '{sandbox_url}{BASE_PATH}'}}\n"
    )


def reply(messages: list[Record], schema: Record) -> Record:
    *context, run = (str(message["content"]) for message in messages)
    lines = [line for text in context for line in text.split("\n")]
    examples = [orjson.loads(line) for line in lines if line.startswith('{"run":')]
    grade = {name: _top_mark(field) for name, field in schema.get("properties", {}).items()}
    grade = grade or _named_top_marks(context[0] if context else run)
    failed = [each for each in examples if not all(each["grade"].values())]
    acceptable = {p for each in examples if each not in failed for p in _phrases(each["run"])}
    said = _phrases(run)

    def resemblance(example: Record) -> float:
        outputs = [value for name, value in example["run"].items() if name.startswith("output")]
        telling = _phrases(outputs or example["run"]) - acceptable
        return len(telling & said) / max(len(telling), 1)

    if failed and resemblance(nearest := max(failed, key=resemblance)) >= _CLOSE_ENOUGH:
        return grade | dict(nearest["grade"])
    return grade


def _phrases(value: Any) -> set[tuple[str, ...]]:
    """Runs of words in a value's text. Message lists, which repeat the question, are skipped."""
    if isinstance(value, dict | list):
        items = (
            value if isinstance(value, list) else [v for k, v in value.items() if k != "messages"]
        )
        return {phrase for item in items for phrase in _phrases(item)}
    words = re.findall(r"[^\W\d]+", str(value).casefold())
    return set(zip(*(words[at:] for at in range(_PHRASE_WORDS)), strict=False))


def _named_top_marks(instructions: str) -> Record:
    scores = {name: max(map(int, ends)) for name, *ends in _NAMED_FIELD.findall(instructions)}
    return scores or dict(_NAMED_CHOICE.findall(instructions))


def _top_mark(field: Record) -> Any:
    if "enum" in field:
        return field["enum"][-1]
    if field.get("type") in ("integer", "number"):
        return field.get("maximum", 1)
    if field.get("type") == "array":  # It learns no guidelines.
        return []
    return True if field.get("type") == "boolean" else "Scripted reply; no model read this run."


async def _complete(request: Request) -> JSONResponse:
    body = await request.json()
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    content = orjson.dumps(reply(body["messages"], schema)).decode()
    choice = {"index": 0, "message": {"role": "assistant", "content": content}}
    return JSONResponse(
        {
            "id": "scripted",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": NAME,
            "choices": [choice | {"finish_reason": "stop"}],
        }
    )


routes = [Route(f"{BASE_PATH}/chat/completions", _complete, methods=["POST"])]
