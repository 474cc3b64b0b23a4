"""Sends the oldest references back for review, as far as the queue has room."""

from goldgate.project import Project
from goldgate.queues.budget import room_for
from goldgate.queues.rereview import request_rereview, review_queue, reviewable, send_back
from goldgate.tables.session import Row

_OLD = """
    select run_id as source_run_id, start_time from review_states
    where hold_reason is null and decided_at < now() - to_days($days)
    order by decided_at, run_id
"""


def due_by_age(project: Project) -> list[str]:
    """Oldest first. One whose trace has expired cannot be reviewed, and stays as it is."""
    policy = project.policy
    if (days := policy.dataset.review_after_days) is None:
        return []
    [queue] = (each for each in policy.queues if each.name == review_queue(policy, None))
    room = room_for(project, queue).items
    old: list[Row] = project.tables.rows(_OLD, days=days) if room else []
    alive = set(reviewable(project, old))
    return [row["source_run_id"] for row in old if row["source_run_id"] in alive][:room]


def send_back_by_age(project: Project) -> int:
    """Their examples stay meanwhile, so a slow queue costs the dataset nothing."""
    if project.policy.dataset.review_after_days is None:
        return 0
    with project.exclusive("queues_writes"):
        project.lake.refresh()
        send_back(project)  # What an interrupted job asked for takes up room too.
        if due := due_by_age(project):
            request_rereview(project, due, review_queue(project.policy, None), keeps_examples=True)
            send_back(project)
    return len(due)
