"""Keeps every run that only a lead can settle open in the adjudication queue."""

from collections.abc import Collection
from datetime import timedelta
from pathlib import Path

from goldgate.ingest.items import read_items
from goldgate.project import Project
from goldgate.queues.enqueue import Entry, enqueue, live_queue_id, not_yet_queued, remove_items
from goldgate.reviews.rereading import reread_reviews
from goldgate.tables.session import Row

_FOR_LEADS = Path(__file__).with_name("queries") / "for_leads.sql"


def adjudication_queue(project: Project) -> str | None:
    return next((each.name for each in project.policy.queues if each.role == "adjudication"), None)


def waiting_for_leads(project: Project, queue: str) -> list[Entry]:
    return not_yet_queued(project, queue, map(_entry, project.tables.rows(_FOR_LEADS)))


def send_to_leads(project: Project) -> int:
    queue = adjudication_queue(project)
    if not (queue and (held := {entry.run_id for entry in waiting_for_leads(project, queue)})):
        return 0
    # The lake may hold half of another job's read, such as a final without its author.
    reread_reviews(project, held)
    still_held = [entry for entry in waiting_for_leads(project, queue) if entry.run_id in held]
    added = enqueue(project, queue, still_held)
    _replace_old_items(project, queue, {entry.run_id for entry in added})
    return len(added)


def _replace_old_items(project: Project, queue: str, run_ids: Collection[str]) -> None:
    """A server may ignore a run that its queue once held. Only then is the old item removed."""

    def still_closed() -> list[Row]:
        rows = project.tables.rows(_FOR_LEADS)
        return [row for row in rows if row["run_id"] in run_ids and row["old_items"]]

    if still_closed():
        read_items(project, timedelta(0))
        rows = still_closed()
        old_items = [item for row in rows for item in row["old_items"]]
        remove_items(project, live_queue_id(project, queue), old_items)
        enqueue(project, queue, (_entry(row, "/cleared") for row in rows))


def _entry(row: Row, attempt: str = "") -> Entry:
    occasion = row["occasion"] + attempt
    return Entry(row["run_id"], row["start_time"], row["reasons"], row["thread_id"], occasion)
