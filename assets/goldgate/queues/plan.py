"""What the next run would write to feedback configs and queues."""

from goldgate.changes import Change
from goldgate.ingest.ledger import today
from goldgate.project import Project
from goldgate.queues.routing import first_day, plan_routing
from goldgate.queues.setup import plan_setup


def pending(project: Project) -> list[Change]:
    days = max(1, (today() - first_day(project.policy)).days)
    settings = [step.change for step in plan_setup(project.api, project.policy)]
    batches = [batch for batch in plan_routing(project) if batch.matches.total()]
    return settings + [batch.change(days) for batch in batches]
