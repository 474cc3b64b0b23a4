"""Adds runs and threads to a queue once, whatever fails on the way, and records why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from goldgate.api.client import PAGE_SIZE, Record
from goldgate.api.failures import LangSmithFailure
from goldgate.api.items import items_path, open_items
from goldgate.api.runs import readable
from goldgate.api.times import format_time
from goldgate.errors import UsageError
from goldgate.ingest.workspace import followed_queues
from goldgate.lake.loading import store
from goldgate.mirror.custody import require_custody
from goldgate.project import Project

_ATTEMPTS = 3


@dataclass(frozen=True)
class Entry:
    """A run to queue or, with `thread_id`, the thread that it is a turn of."""

    run_id: str
    start_time: datetime | None
    reasons: Sequence[str]
    thread_id: str | None = None
    occasion: str = ""
    """A run is queued once for each queue and occasion, such as a request for a new review."""

    @property
    def subject(self) -> str:
        return self.thread_id or self.run_id

    def ledger_id(self, queue: str) -> str:
        """Hashed, as a thread's id may be personal and Delta logs the ids that it erases."""
        return sha256(f"{queue}/{self.subject}/{self.occasion}".encode()).hexdigest()[:32]


def live_queue_id(project: Project, queue: str) -> str:
    if not (queue_id := followed_queues(project).get(queue)):
        raise UsageError(f"The queue {queue!r} is new in the policy. `goldgate run` sets it up.")
    return queue_id


def not_yet_queued(project: Project, queue: str, entries: Iterable[Entry]) -> list[Entry]:
    """The entries that `enqueue` would try to add. Reads only the lake."""
    by_id = {entry.ledger_id(queue): entry for entry in entries}
    done = project.tables.value(
        "select list(id) from raw_queueings "
        "where status != 'intended' and id in (select unnest($ids))",
        ids=list(by_id),
    )
    for ledger_id in set(done or ()):
        del by_id[ledger_id]
    return list(by_id.values())


def enqueue(project: Project, queue: str, entries: Iterable[Entry]) -> list[Entry]:
    """Returns the entries that are in the queue now and were not recorded there before.

    The caller checks `policy.write`. Runs that LangSmith has expired are passed over.
    """
    with project.exclusive("queueing"):
        project.lake.refresh()
        if not (wanted := not_yet_queued(project, queue, entries)):
            return []
        require_custody(project)
        queue_id = live_queue_id(project, queue)

        def record(status: str, batch: Iterable[Entry]) -> None:
            where = {"queue": queue, "queue_id": queue_id, "status": status}
            rows = ({"id": entry.ledger_id(queue), **vars(entry), **where} for entry in batch)
            store(project.tables, "raw_queueings", rows)

        alive = readable(project.api, project.id, {e.run_id: e.start_time for e in wanted})
        record("expired", [entry for entry in wanted if entry.run_id not in alive])
        wanted = [entry for entry in wanted if entry.run_id in alive]
        record("intended", wanted)  # So that a crash after the write loses no reasons.
        _add(project, queue_id, wanted)
        record("added", wanted)
        return wanted


def remove_items(project: Project, queue_id: str, item_ids: Sequence[str]) -> None:
    """By item id: by run id, LangSmith would remove that run's completed items too."""
    path = f"{items_path(queue_id)}/delete"
    for at in range(0, len(item_ids), PAGE_SIZE):
        project.api.request("POST", path, body={"item_ids": item_ids[at : at + PAGE_SIZE]})


def _add(project: Project, queue_id: str, entries: Sequence[Entry]) -> None:
    """Adding twice makes two items, so each attempt first looks at what the queue holds."""
    query = {"extend_trace_retention": project.policy.routing.extend_retention}
    for attempt in range(1, _ATTEMPTS + 1):
        held = {
            item.get("thread_id" if item.get("item_type") == "THREAD" else "run_id")
            for item in open_items(project.api, queue_id)
        }
        items = [_item(project, entry) for entry in entries if entry.subject not in held]
        try:
            for at in range(0, len(items), PAGE_SIZE):
                body = {"items": items[at : at + PAGE_SIZE]}
                path = items_path(queue_id)
                project.api.request("POST", path, query=query, body=body, is_repeatable=False)
        except LangSmithFailure as failure:
            if not failure.is_transient or attempt == _ATTEMPTS:
                raise
        else:
            return


def _item(project: Project, entry: Entry) -> Record:
    if entry.thread_id:
        return {"item_type": "THREAD", "thread_id": entry.thread_id, "project_id": project.id}
    started = {"start_time": format_time(entry.start_time)} if entry.start_time else {}
    return {"item_type": "RUN", "run_id": entry.run_id, "project_id": project.id, **started}
