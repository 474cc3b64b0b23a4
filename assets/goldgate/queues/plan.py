"""What the next run would write to feedback configs and queues."""

from collections.abc import Iterator

from goldgate.api.changes import Change
from goldgate.ingest.ledger import today
from goldgate.ingest.workspace import followed_queues
from goldgate.project import Project
from goldgate.queues.adjudication import adjudication_queue, waiting_for_leads
from goldgate.queues.ageing import due_by_age
from goldgate.queues.rereview import review_queue, waiting_for_rereview
from goldgate.queues.routing import first_day, plan_routing
from goldgate.queues.setup import plan_setup


def pending(project: Project) -> list[Change]:
    days = max(1, (today() - first_day(project.policy)).days)
    settings = [
        step.change for step in plan_setup(project.api, project.policy, followed_queues(project))
    ]
    batches = [batch for batch in plan_routing(project) if batch.matches.total()]
    return [*_held_runs(project), *settings, *(batch.change(days) for batch in batches)]


def _held_runs(project: Project) -> Iterator[Change]:
    for run_id in due_by_age(project):
        yield Change(f"queue {review_queue(project.policy, None)}", "add", run_id, "due by age")
    waiting = waiting_for_rereview(project)
    if queue := adjudication_queue(project):
        waiting[queue] = waiting_for_leads(project, queue)
    for name, entries in waiting.items():
        for entry in entries:
            yield Change(f"queue {name}", "add", entry.run_id, ", ".join(entry.reasons))
