"""What `goldgate queue next` shows before it queues anything."""

from goldgate.cli.output import print_table, say
from goldgate.project import Project
from goldgate.queues.routing import Request, plan_routing
from goldgate.queues.staffing import minutes_per_item

_POSITIONS = "select run_id, position from review_candidates"


def print_plan(project: Project, request: Request) -> int:
    """How many runs fit."""
    batches, minutes = plan_routing(project, request), minutes_per_item(project.tables)
    places = dict(project.tables.query(_POSITIONS).fetchall())
    rows = [
        (entry.run_id, batch.queue.name, ", ".join(entry.reasons))
        for batch in batches
        for entry in batch.entries
    ]
    waiting = [batch for batch in batches if batch.matches.total() > len(batch.entries)]
    if rows:
        rows.sort(key=lambda row: places.get(row[0], len(places) + 1))
        print_table(("run", "queue", "why"), rows)
        hours = sum(minutes[batch.queue.name] * len(batch.entries) for batch in batches) / 60
        n_left = sum(batch.matches.total() - len(batch.entries) for batch in waiting)
        say(f"These take about {hours:.1f} hours. Runs that are left waiting: {n_left:,}.")
    elif waiting:
        least = min(minutes[batch.queue.name] for batch in waiting)
        say(f"Nothing fits in {request.hours:g} hours. A run takes about {least:.0f} minutes.")
    else:
        say("No recent run is flagged, drawn or doubted that is not already queued.")
    return len(rows)
