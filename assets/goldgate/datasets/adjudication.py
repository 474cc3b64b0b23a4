"""Sends the runs that only a lead can settle to the adjudication queue, once each."""

from pathlib import Path

from goldgate.project import Project
from goldgate.queues.enqueue import Entry, enqueue, not_yet_queued

_FOR_LEADS = Path(__file__).with_name("queries") / "for_leads.sql"


def adjudication_queue(project: Project) -> str | None:
    return next((each.name for each in project.policy.queues if each.role == "adjudication"), None)


def waiting_for_leads(project: Project, queue: str) -> list[Entry]:
    return not_yet_queued(project, queue, (Entry(**row) for row in project.tables.rows(_FOR_LEADS)))


def send_to_leads(project: Project) -> int:
    queue = adjudication_queue(project)
    return len(enqueue(project, queue, waiting_for_leads(project, queue))) if queue else 0
