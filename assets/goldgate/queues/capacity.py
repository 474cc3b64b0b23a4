"""How many more items a queue may get today."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

from goldgate.policy.queues import Queue
from goldgate.project import Project
from goldgate.tables.session import Row

_LOAD = Path(__file__).with_name("queries") / "queue_load.sql"
_MEASURED_DAYS = 14
# A floor on what a slow queue is sent: with no items, we could never measure that it had sped up.
_LEAST_BACKLOG = 20
_UNSAFE_PER_DAY = 20


@dataclass(frozen=True)
class Room:
    items: int
    unsafe_items: int
    """Unsafe trajectories do not wait for a backlog to clear, unless the policy sets a cap."""
    basis: str


def load_of(project: Project, queue: Queue) -> Row:
    [load] = project.tables.rows(_LOAD, queue=queue.name, days=_MEASURED_DAYS)
    return load


def capped_room(project: Project, queue: Queue) -> Room | None:
    if queue.daily_cap is None:
        return None
    left = max(0, queue.daily_cap - load_of(project, queue)["added_today"])
    return Room(left, left, f"daily_cap {queue.daily_cap}")


def room_in(project: Project, queue: Queue) -> Room:
    """Where there is no budget of hours."""
    if capped := capped_room(project, queue):
        return capped
    load = load_of(project, queue)
    routing, pace = project.policy.routing, load["completed_per_day"]
    if pace is None:
        limit, basis = routing.starting_backlog, "no completions to measure yet"
    else:
        limit = max(_LEAST_BACKLOG, ceil(routing.backlog_days * pace))
        basis = f"{pace:.1f} completed a day"
    left = max(0, limit - load["backlog"])
    unsafe = max(left, _UNSAFE_PER_DAY - load["added_today"])
    return Room(left, unsafe, f"{load['backlog']} open of {limit}, {basis}")
