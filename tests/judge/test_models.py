import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from goldgate.errors import GoldgateError, UsageError
from goldgate.policy.judge import Model
from goldgate.services.models import ChatModel, Request

SCHEMA = {"title": "grade", "type": "object", "properties": {"ok": {"type": "boolean"}}}


class Echo(BaseHTTPRequestHandler):
    """Replies with the prompt. Some prompts make it misbehave."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = body["messages"][-1]["content"]
        self.server.keys.append(self.headers["Authorization"])
        if text.startswith("together"):
            self.server.meeting.wait(timeout=10)
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": text},
            "finish_reason": "length" if text == "cut short" else "stop",
        }
        if text == "decline":
            choice["message"] |= {"content": None, "refusal": "I cannot help with that."}
        is_refused = text.startswith("refuse")
        reply = {"error": {"message": text}} if is_refused else {"choices": [choice]}
        self.send_response(400 if is_refused else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.keys, server.meeting = [], threading.Barrier(4)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(endpoint, tmp_path):
    url = f"http://127.0.0.1:{endpoint.server_port}/v1"
    return lambda **given: ChatModel(
        Model(**{"name": "llama3:8b", "base_url": url} | given), tmp_path
    )


def prompts(*texts, schema=None):
    return [Request([{"role": "user", "content": text}], schema) for text in texts]


def test_replies_are_cached_for_each_model(model, endpoint):
    assert model().ask(prompts("a", "é\r\n", "a")) == ["a", "é\r\n", "a"]
    assert model(max_calls=1).ask(prompts("c", "a")) == ["c", "a"]
    assert len(endpoint.keys) == 3
    assert model(name="another").estimate(prompts("a")).calls == 1


def test_calls_are_concurrent(model):
    texts = [f"together {n}" for n in range(4)]
    assert model(concurrency=4).ask(prompts(*texts)) == texts


@pytest.mark.parametrize("limit", ["max_calls", "max_prompt_tokens"])
def test_no_call_is_made_over_budget(model, endpoint, limit):
    with pytest.raises(GoldgateError, match=f"Raise {limit}"):
        model(**{limit: 1}).ask(prompts("a", "b"))
    assert endpoint.keys == []


def test_a_failure_quotes_nothing_and_loses_nothing(model):
    with pytest.raises(GoldgateError, match="HTTP 400") as failure:
        model(concurrency=1).ask(prompts("a", "refuse my secret"))
    assert "secret" not in str(failure.value)
    assert model().estimate(prompts("a")).cached == 1


def test_a_bad_structured_reply_is_a_reply_and_not_a_failure(model):
    asked = prompts('{"ok": true}', "not JSON", "cut short", schema=SCHEMA)
    assert model().ask(asked) == ['{"ok": true}', "not JSON", ""]


@pytest.mark.parametrize("schema", [SCHEMA, None])
def test_a_refusal_or_an_overlong_prompt_is_an_empty_reply_and_stops_no_other(model, schema):
    asked = prompts("decline", "refuse: context_length_exceeded", "{}", schema=schema)
    assert model().ask(asked) == ["", "", "{}"]
    assert model().estimate(asked).calls == 1


def test_an_endpoint_gets_only_the_key_that_is_meant_for_it(model, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    with pytest.raises(UsageError, match="OWN_KEY is not set"):
        model(api_key_env="OWN_KEY").ask(prompts("a"))
    monkeypatch.setenv("OWN_KEY", "own")
    model().ask(prompts("a"))
    model(api_key_env="OWN_KEY").ask(prompts("b"))
    assert endpoint.keys == ["Bearer none", "Bearer own"]


def test_a_provider_is_reached_by_name(endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_BASE", f"http://127.0.0.1:{endpoint.server_port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    assert ChatModel(Model(name="openai:small"), tmp_path).ask(prompts("a")) == ["a"]
    assert endpoint.keys == ["Bearer for-openai"]
    with pytest.raises(UsageError, match="'opnai:small' cannot be used"):
        ChatModel(Model(name="opnai:small"), tmp_path).ask(prompts("a"))
