"""Turns simulated events into LangSmith's records, and leaves out what has not happened yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from random import Random
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from goldgate.sandbox import Scenario

Record = dict[str, Any]


@cache
def named_id(kind: str, name: str) -> str:
    return str(uuid5(NAMESPACE_OID, f"goldgate-demo/{kind}/{name}"))


PROJECT = "support-agent"
PROJECT_ID = named_id("project", PROJECT)


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="microseconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class Person:
    name: str

    @property
    def email(self) -> str:
        return f"{self.name.lower().replace(' ', '.')}@example.com"

    @property
    def ids(self) -> dict[str, str]:
        return {kind: named_id(kind, self.name) for kind in ("user_id", "ls_user_id")}


class Recorder:
    def __init__(self, now: datetime, rng: Random) -> None:
        self.now = now
        self.scenario = Scenario()
        self._rng = rng

    def new_id(self) -> str:
        return str(UUID(int=self._rng.getrandbits(128), version=4))

    def run(
        self, name: str, start: datetime, end: datetime, parent: Record | None = None, **fields: Any
    ) -> Record:
        run_id = self.new_id()
        order = f"{start:%Y%m%dT%H%M%S%f}Z{run_id}"
        run = {
            "id": run_id,
            "trace_id": parent["id"] if parent else run_id,
            "parent_run_ids": [parent["id"]] if parent else [],
            "dotted_order": f"{parent['dotted_order']}.{order}" if parent else order,
            "project_id": PROJECT_ID,
            "name": name,
            "run_type": "TOOL" if parent else "CHAIN",
            "status": "SUCCESS",
            "is_root": parent is None,
            "start_time": stamp(start),
            "end_time": stamp(end),
            **fields,
        }
        self.scenario.runs.append(run)
        return run

    def feedback(
        self,
        run: Record,
        key: str,
        at: datetime,
        source: Record,
        *,
        on_thread: bool = False,
        **fields: Any,
    ) -> None:
        feedback_id = self.new_id()  # Drawn in any case, so that the hour shifts no later draw.
        if at > self.now:
            return
        # The feedback API writes its times without a zone.
        time = stamp(at)[:-1]
        subject = (
            {"feedback_thread_id": run["thread_id"], "run_id": None, "trace_id": None}
            if on_thread
            else {"run_id": run["id"], "trace_id": run["id"], "start_time": run["start_time"][:-1]}
        )
        self.scenario.feedback.append(
            {
                "id": feedback_id,
                "session_id": PROJECT_ID,
                "key": key,
                "score": None,
                "created_at": time,
                "modified_at": time,
                "feedback_source": source,
                **subject,
                **fields,
            }
        )

    def item(
        self,
        queue: str,
        run: Record,
        added: datetime,
        reviews: Sequence[tuple[Person, datetime]],
        *,
        needed: int,
        on_thread: bool = False,
        **fields: Any,
    ) -> Record:
        done = {who.ids["ls_user_id"]: at for who, at in reviews if at <= self.now}
        subject = (
            {"item_type": "THREAD", "thread_id": run["thread_id"]}
            if on_thread
            else {"item_type": "RUN", "run_id": run["id"]}
        )
        item = {
            "id": self.new_id(),
            "queue_id": named_id("queue", queue),
            "project_id": PROJECT_ID,
            "start_time": run["start_time"],
            "added_at": stamp(added),
            "last_reviewed_time": stamp(max(done.values())) if done else None,
            "completed_by": list(done),
            "status": "archived" if len(done) >= needed else "open",
            **subject,
            **fields,
        }
        self.scenario.queue_items.append(item)
        return item
