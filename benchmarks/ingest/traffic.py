"""Simulated traffic: runs spread over some days, each scored on five keys."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any
from uuid import UUID

from goldgate.sandbox import Scenario
from goldgate.sandbox.records import Row, stable_id, v1_time, v2_time
from goldgate.sandbox.store.feedback import BLANK, BLANK_SOURCE

PROJECT, QUEUE = stable_id("project"), stable_id("queue")
KEYS = ("correctness", "helpfulness", "groundedness", "concision", "safety")
REVIEWERS = [{"email": f"{name}@example.com", "ls_user_id": stable_id(name)} for name in "ab"]
REVIEWED_SHARE = 0.02
END = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


@dataclass(frozen=True)
class Traffic:
    feedback_rows: int
    days: int

    @property
    def start(self) -> datetime:
        return END - timedelta(days=self.days)

    def policy(self, **ingest: Any) -> Row:
        return {
            "project": "app",
            "start_date": self.start.date().isoformat(),
            "rubric": {key: {"scale": "binary", "required": key == KEYS[0]} for key in KEYS},
            "queues": [{"name": "Review", "role": "calibration", "reviewers": 2}],
            "ingest": ingest,
        }

    def traces(self) -> Iterator[tuple[Row, Iterator[Row], Row | None]]:
        """Each run with its feedback and, if people reviewed it, its queue item."""
        dice, length = Random(0), END - self.start - timedelta(minutes=10)
        for _ in range(self.feedback_rows // len(KEYS)):
            start = self.start + length * dice.random()
            run = _run(dice, start)
            authors: list[tuple[str, Row | None]] = [(key, None) for key in KEYS]
            item = None
            if dice.random() < REVIEWED_SHARE:
                authors[-2:] = [(KEYS[0], person) for person in REVIEWERS]
                item = {
                    "queue_id": QUEUE,
                    "run_id": run["id"],
                    "status": "archived",
                    "source_type": "RULE",
                    "added_at": run["end_time"],
                    "last_reviewed_time": v2_time(start + timedelta(minutes=9)),
                    "completed_by": [person["ls_user_id"] for person in REVIEWERS],
                }
            yield run, (_feedback(dice, run, start, *author) for author in authors), item

    def scenario(self) -> Scenario:
        scenario = empty_workspace()
        for run, feedback, item in self.traces():
            payload = {"inputs": {"question": run["id"]}, "outputs": {"answer": "It ships today."}}
            scenario.runs.append(run | payload)
            scenario.feedback += feedback
            scenario.queue_items += [item] if item else []
        return scenario


def empty_workspace() -> Scenario:
    return Scenario(
        projects=[{"id": PROJECT, "name": "app"}],
        members=list(REVIEWERS),
        queues=[{"id": QUEUE, "name": "Review", "num_reviewers_per_item": 2}],
    )


def _id(dice: Random) -> str:
    return str(UUID(int=dice.getrandbits(128), version=4))


def _run(dice: Random, start: datetime) -> Row:
    run_id, thread_id = _id(dice), _id(dice)
    return {
        "id": run_id,
        "trace_id": run_id,
        "thread_id": thread_id,
        "name": "support_agent",
        "run_type": "CHAIN",
        "status": "SUCCESS",
        "is_root": True,
        "start_time": v2_time(start),
        "end_time": v2_time(start + timedelta(seconds=dice.uniform(1, 9))),
        "metadata": {
            "thread_id": thread_id,
            "category": dice.choice(["refund", "delivery", "account"]),
            "revision_id": "4f2a9c1",
            "ls_method": "traceable",
        },
        "tags": ["production"],
    }


def _feedback(dice: Random, run: Row, start: datetime, key: str, person: Row | None) -> Row:
    written = v1_time(start + timedelta(seconds=dice.uniform(10, 300)))
    judge = {"type": "model", "metadata": {"judge_version": "v1", "__run": {"run_id": _id(dice)}}}
    source = {"type": "app", "ls_user_id": person["ls_user_id"]} if person else judge
    return BLANK | {
        "id": _id(dice),
        "run_id": run["id"],
        "trace_id": run["id"],
        "session_id": PROJECT,
        "start_time": v1_time(start),
        "is_root": True,
        "created_at": written,
        "modified_at": written,
        "key": key,
        "score": int(dice.random() < 0.9),
        "comment": "The reply answers the question and agrees with what the tools returned.",
        "feedback_source": BLANK_SOURCE | source,
    }
