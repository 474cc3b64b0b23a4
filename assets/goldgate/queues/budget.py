"""People's time, shared out among the queues."""

from dataclasses import dataclass
from math import floor
from typing import Self

from goldgate.policy.queues import Queue
from goldgate.project import Project
from goldgate.queues.capacity import Room, capped_room, load_of, room_in
from goldgate.queues.staffing import minutes_per_item
from goldgate.queues.workload import DAYS_PER_WEEK

_DAYS_SINCE_ROUTING = """
select current_date - max(observed_at)::date from raw_queueings
where status = 'added' and observed_at < current_date
"""


@dataclass
class Budget:
    minutes: float
    sample_minutes: float
    """What the random sample may take. Other queues' backlogs do not count against it."""
    costs: dict[str, float]
    """The minutes that an item takes, by queue."""
    basis: str

    @classmethod
    def of_hours(cls, project: Project, hours: float) -> Self:
        return cls(60 * hours, 60 * hours, minutes_per_item(project.tables), f"{hours:g} hours")

    @classmethod
    def weekly(cls, project: Project, hours: float) -> Self:
        """A seventh for each day since runs were last routed, while open work is under a week's."""
        costs, week = minutes_per_item(project.tables), 60 * hours
        days = min(project.tables.value(_DAYS_SINCE_ROUTING) or 1, DAYS_PER_WEEK)
        loads = {queue.name: load_of(project, queue) for queue in project.policy.queues}

        def left(queues: list[Queue]) -> float:
            spent, still_open = (
                sum(costs[queue.name] * loads[queue.name][count] for queue in queues)
                for count in ("added_today", "backlog")
            )
            return min(week * days / DAYS_PER_WEEK - spent, week - still_open)

        sampled = [queue for queue in project.policy.queues if queue.sample_rate]
        everything = list(project.policy.queues)
        return cls(left(everything), left(sampled), costs, f"weekly_hours {hours:g}")

    def items(self, queue: Queue) -> int:
        """How many more of that queue's would fit."""
        minutes = self.sample_minutes if queue.sample_rate else self.minutes
        return max(floor(minutes / self.costs[queue.name] + 1e-9), 0)

    def room(self, queue: Queue) -> Room:
        return Room(self.items(queue), self.items(queue), self.basis)

    def spend(self, queue: Queue, n_items: int) -> None:
        self.minutes -= n_items * self.costs[queue.name]


def room_for(project: Project, queue: Queue, budget: Budget | None = None) -> Room:
    """Under the policy's caps. Pass the weekly `budget` if some of it is spoken for."""
    if (hours := project.policy.routing.weekly_hours) is None:
        return room_in(project, queue)
    room, capped = (
        (budget or Budget.weekly(project, hours)).room(queue),
        capped_room(project, queue),
    )
    return capped if capped and capped.items < room.items else room
