"""Calls to a chat model: concurrent, cached on disk, and within a budget."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

import json_repair
import langsmith
import orjson

from goldgate.errors import GoldgateError, UsageError
from goldgate.policy.judge import Model

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

REPLY_CACHE = "model_replies"
"""A folder of the lake's, as a reply may quote a run."""

_RETRIES = 4
_REASONING_START, _REASONING_END = (
    re.compile(rf"<{slash}(?:think|thinking|reasoning)>", re.IGNORECASE) for slash in ("", "/")
)


def estimate_tokens(text: str) -> int:
    """Four bytes a token: near enough for a budget, and needs no model's tokenizer."""
    return -(-len(text.encode()) // 4)


def past_reasoning(reply: str) -> str:
    """What follows a reasoning block. One that was cut short leaves nothing."""
    return _REASONING_START.split(_REASONING_END.split(reply)[-1])[0]


def json_object(reply: str, fields: Collection[str]) -> dict[str, Any]:
    """The last object in a reply that has any of the fields.

    Models without structured output wrap it in prose, and break the rules of JSON inside it.
    """
    with suppress(ValueError):
        if isinstance(whole := orjson.loads(reply), dict):
            return whole
    text = past_reasoning(reply)
    # Cut at the last brace, or the parser would complete an unfinished answer by guessing.
    with suppress(ValueError, RecursionError):
        found = json_repair.loads(text[: text.rindex("}") + 1])
        for each in reversed(found if isinstance(found, list) else [found]):
            if isinstance(each, dict) and not each.keys().isdisjoint(fields):
                return each
    return {}


@dataclass(frozen=True)
class Request:
    messages: Sequence[dict[str, Any]]
    """In OpenAI's form: `{"role": ..., "content": ...}`."""
    schema: dict[str, Any] | None = None
    """The JSON Schema that the reply must follow."""


@dataclass(frozen=True)
class Estimate:
    calls: int
    cached: int
    prompt_tokens: int

    def __str__(self) -> str:
        return (
            f"{self.calls:,} model calls, about {self.prompt_tokens:,} prompt tokens; "
            f"{self.cached:,} replies are cached"
        )


class ChatModel:
    """A model by `provider:name`, or behind any OpenAI-compatible endpoint."""

    def __init__(self, settings: Model, cache_dir: Path) -> None:
        self.name = settings.name
        self._settings = settings
        self._cache_dir = cache_dir

    def estimate(self, requests: Iterable[Request]) -> Estimate:
        """What `ask` would spend."""
        return _estimate(self._priced(requests))

    def ask(self, requests: Sequence[Request]) -> list[str]:
        """Each request's reply, which is empty if the model refused or could not take it.

        No request is kept, so a sequence that makes them on demand may be of any size. Replies
        that arrived before a failure are kept for the retry.
        """
        priced = self._priced(requests)
        self._check_budget(_estimate(priced))
        if uncached := {file: at for at, (file, _) in enumerate(priced) if not file.exists()}:
            self._cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.connect()
            with ThreadPoolExecutor(self._settings.concurrency) as pool:
                # On the first failure, `map` cancels the calls that have not started.
                list(pool.map(lambda file: self._fetch(requests[uncached[file]], file), uncached))
        return [file.read_bytes().decode() if file.exists() else "" for file, _ in priced]

    def connect(self) -> None:
        """Refuses a mistaken name or a missing key, without making a call."""
        _ = self._model

    def discard(self, request: Request) -> None:
        """Drops a cached reply, so that the model is asked again."""
        self._cache_file(request).unlink(missing_ok=True)

    def _priced(self, requests: Iterable[Request]) -> list[tuple[Path, int]]:
        """Each request's place in the cache, and its tokens."""
        return [(self._cache_file(r), estimate_tokens(orjson.dumps(r).decode())) for r in requests]

    def _check_budget(self, estimate: Estimate) -> None:
        for limit, needed in (
            ("max_calls", estimate.calls),
            ("max_prompt_tokens", estimate.prompt_tokens),
        ):
            if needed > (allowed := getattr(self._settings, limit)):
                raise GoldgateError(
                    f"This needs {needed:,} against the model's {limit} of {allowed:,}, so no call "
                    f"was made. Raise {limit} in the policy, or judge fewer runs."
                )

    def _cache_file(self, request: Request) -> Path:
        # Keys stay unsorted: the order of a schema's properties is the order of the reply.
        return (
            self._cache_dir
            / hashlib.sha256(orjson.dumps([self._settings.identity, request])).hexdigest()
        )

    def _fetch(self, request: Request, file: Path) -> None:
        from langchain_core.exceptions import ContextOverflowError

        try:
            with langsmith.tracing_context(enabled=False):
                reply = _reply(self._model, request)
        except ContextOverflowError:
            return  # One huge run must not stop every trial. It cost nothing, so is not cached.
        except Exception as error:  # each provider's package has its own exception classes
            # Its message can quote the prompt or the key, so only its kind is passed on.
            status = getattr(error, "status_code", None)
            cause = type(error).__name__ + (f", HTTP {status}" if status else "")
            raise GoldgateError(
                f"The model {self._settings.name!r} did not answer ({cause}). Check its name, "
                "address, key and context length, then run again: replies so far are cached."
            ) from None
        with NamedTemporaryFile(dir=self._cache_dir, delete=False) as draft:
            draft.write(reply.encode(errors="replace"))
        Path(draft.name).replace(file)

    @cached_property
    def _model(self) -> "BaseChatModel":
        from langchain.chat_models import init_chat_model  # seconds to import

        settings = self._settings
        options: dict[str, Any] = {
            "max_tokens": settings.max_reply_tokens,
            "timeout": settings.timeout_seconds,
            "max_retries": _RETRIES,
        }
        if settings.temperature is not None:
            options["temperature"] = settings.temperature
        if settings.base_url:
            # The placeholder keeps OPENAI_API_KEY from being sent to someone else's endpoint.
            options |= {
                "model_provider": "openai",
                "base_url": settings.base_url,
                "api_key": "none",
            }
        if variable := settings.api_key_env:
            if not (key := os.environ.get(variable, "").strip()):
                raise UsageError(f"{variable} is not set. It must hold the model's API key.")
            options["api_key"] = key
        try:
            model: BaseChatModel = init_chat_model(settings.name, **options)
        except Exception as error:  # an unknown provider, its missing package, or no key
            cause = str(error).strip().splitlines()[0]
            raise UsageError(f"The model {settings.name!r} cannot be used: {cause}") from None
        return model


def _estimate(priced: Iterable[tuple[Path, int]]) -> Estimate:
    distinct = dict(priced)
    uncached = [tokens for file, tokens in distinct.items() if not file.exists()]
    return Estimate(len(uncached), len(distinct) - len(uncached), sum(uncached))


def _reply(model: "BaseChatModel", request: Request) -> str:
    """The reply as text, whether the provider gives structured output as text or as a tool call."""
    from langchain_core.exceptions import ModelRefusalError
    from openai import ContentFilterFinishReasonError, LengthFinishReasonError

    messages = list(request.messages)
    if request.schema is None:
        return model.invoke(messages).text
    structured = model.with_structured_output(request.schema, include_raw=True)
    try:
        result: Any = structured.invoke(messages)
    except (ContentFilterFinishReasonError, LengthFinishReasonError, ModelRefusalError):
        return ""  # the model's own failure to answer, not the endpoint's
    raw = result["raw"]
    # Not `result["parsed"]`, which completes a reply that was cut short by guessing.
    return orjson.dumps(raw.tool_calls[0]["args"]).decode() if raw.tool_calls else str(raw.text)
