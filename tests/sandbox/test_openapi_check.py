"""The check that the other tests lean on must itself be able to fail."""

import pytest

from goldgate.sandbox import Request
from support.openapi import violations
from support.small_workspace import PROJECT, QUEUE

ITEMS = f"/api/v1/platform/annotation-queues/{QUEUE}/items"


@pytest.mark.parametrize(
    ("exchange", "problem"),
    [
        (Request("GET", "/api/v1/feedbacks", {}, None), "no such route"),
        (Request("GET", "/api/v1/runs/rules", {}, None), "deprecated"),
        (Request("GET", "/api/v1/feedback", {"sessions": [PROJECT]}, None), "unknown query field"),
        (Request("GET", "/api/v1/feedback", {"limit": ["101"]}, None), "maximum"),
        (Request("GET", "/api/v1/feedback", {"run": ["r1"]}, None), "query.run"),
        (Request("GET", ITEMS, {}, None), "'status' is a required"),
        (Request("GET", ITEMS, {"status": ["completed"]}, None), "query.status"),
        (Request("POST", "/api/v2/runs/query", {}, {"selects": ["name"]}), "body.selects"),
        (Request("POST", "/api/v2/runs/query", {}, {"limit": 1}), "unknown body field"),
        (Request("POST", "/api/v1/feedback", {}, {"score": 1}), "'key' is a required"),
        (Request("GET", "/api/v1/settings", {}, None, 200, b"{}"), "reply: 'id' is a required"),
        (
            Request("GET", ITEMS, {"status": ["open"]}, None, 200, b'{"items": [{"id": 1}]}'),
            "reply",
        ),
    ],
)
def test_a_mistake_is_found(exchange, problem):
    assert problem in "\n".join(violations([exchange]))
