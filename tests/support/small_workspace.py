"""A small scenario, and both SDK clients pointed at a sandbox, for the sandbox's own tests."""

from datetime import UTC, datetime, timedelta
from functools import cache, cached_property

import httpx2
import langsmith

from goldgate.sandbox import Sandbox, Scenario
from goldgate.sandbox.records import stable_id as uid
from goldgate.sandbox.records import v1_time, v2_time

START = datetime.now(UTC).replace(microsecond=0) - timedelta(days=10)
PROJECT, QUEUE, ITEM = uid("project"), uid("queue"), uid("item")
ANA, BEN, LEAD = "ana@example.com", "ben@example.com", "lead@example.com"


def at(hours):
    return START + timedelta(hours=hours)


def run(name, hours=0, **fields):
    times = {"start_time": v2_time(at(hours)), "end_time": v2_time(at(hours + 0.001))}
    return {"id": uid(name), "name": str(name), **times, **fields}


def feedback(name, on, hours=1, key="correct", score=1, by=None, **fields):
    source = {"type": "app", "ls_user_id": uid(by)} if by else {"type": "model"}
    row = {"id": uid("feedback", name), "run_id": uid(on), "key": key, "score": score}
    return {**row, "created_at": v1_time(at(hours)), "feedback_source": source, **fields}


def scenario(**lists):
    """By default, two runs. Ana and Ben have both reviewed the first, and disagree."""
    item = {
        "id": ITEM,
        "queue_id": QUEUE,
        "run_id": uid("a"),
        "status": "archived",
        "completed_by": [uid(ANA), uid(BEN)],
        "last_reviewed_time": v2_time(at(2)),
    }
    defaults = {
        "projects": [{"id": PROJECT, "name": "app"}],
        "members": [
            {"email": e, "full_name": e[:3], "ls_user_id": uid(e)} for e in (ANA, BEN, LEAD)
        ],
        "runs": [run("a"), run("b", 24)],
        "feedback": [feedback(1, "a", by=ANA), feedback(2, "a", 2, score=0, by=BEN)],
        "queues": [{"id": QUEUE, "name": "Review", "num_reviewers_per_item": 2}],
        "queue_items": [item],
    }
    return Scenario(**defaults | lists)


@cache
def http():
    """Shared, since building a client costs more than most tests do."""
    return httpx2.Client(trust_env=False)


class Served(Sandbox):
    @cached_property
    def client(self):
        return langsmith.Client(api_url=self.url, api_key="any", auto_batch_tracing=False)

    @cached_property
    def api(self):
        return langsmith.Langsmith(
            base_url=self.url, api_key="any", max_retries=0, http_client=http()
        )

    def send(self, method, path, **options):
        return http().request(method, self.url + path, **options)

    def runs(self, **query):
        window = {"project_ids": [PROJECT], "min_start_time": START, "selects": ["ID", "NAME"]}
        return list(self.api.runs.query(**window | query))

    def names(self, **query):
        return [each.name for each in self.runs(**query)]

    def feedback(self, **query):
        reply = self.send("GET", "/feedback", params={"session": PROJECT, **query})
        return reply.raise_for_status().json()
