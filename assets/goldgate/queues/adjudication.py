"""Sends the runs that only a lead can settle to the adjudication queue, once each."""

from pathlib import Path

from goldgate.project import Project
from goldgate.queues.enqueue import Entry, enqueue, not_yet_queued
from goldgate.reviews.rereading import reread_reviews

_FOR_LEADS = Path(__file__).with_name("queries") / "for_leads.sql"


def adjudication_queue(project: Project) -> str | None:
    return next((each.name for each in project.policy.queues if each.role == "adjudication"), None)


def waiting_for_leads(project: Project, queue: str) -> list[Entry]:
    return not_yet_queued(project, queue, (Entry(**row) for row in project.tables.rows(_FOR_LEADS)))


def send_to_leads(project: Project) -> int:
    queue = adjudication_queue(project)
    if not (queue and (held := {entry.run_id for entry in waiting_for_leads(project, queue)})):
        return 0
    # The lake may hold half of another job's read, such as a final without its author.
    reread_reviews(project, held)
    still_held = [entry for entry in waiting_for_leads(project, queue) if entry.run_id in held]
    return len(enqueue(project, queue, still_held))
