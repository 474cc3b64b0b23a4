"""People's time, shared out among the queues."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor
from pathlib import Path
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
_UNPAID = Path(__file__).with_name("queries") / "unpaid_items.sql"


@dataclass
class Budget:
    minutes: float
    sample_minutes: float
    """What the random sample may take. Other queues' backlogs do not count against it."""
    check_minutes: float | None
    """What checks of reviewers may take on credit. With None, they share `minutes`."""
    costs: dict[str, float]
    """The minutes that an item takes, by queue."""
    basis: str

    @classmethod
    def of_hours(cls, project: Project, hours: float) -> Self:
        costs = minutes_per_item(project.tables)
        return cls(60 * hours, 60 * hours, None, costs, f"{hours:g} hours")

    @classmethod
    def weekly(cls, project: Project, hours: float) -> Self:
        """A seventh for each day since runs were last routed, while open work is under a week's.

        Flagged runs can use up any budget, and a second opinion cannot wait, as its run is about
        to be published. So checks are queued as they arise, and paid for on the next day. So is
        the work that no budget can limit: the leads', and what rules and people add.
        """
        tables, queues = project.tables, project.policy.queues
        costs, week = minutes_per_item(tables), 60 * hours
        days = min(tables.value(_DAYS_SINCE_ROUTING) or 1, DAYS_PER_WEEK)
        loads = {queue.name: load_of(project, queue) for queue in queues}

        def left(spenders: Sequence[Queue], holders: Sequence[Queue], owed: float = 0) -> float:
            spent = sum(costs[each.name] * loads[each.name]["added_today"] for each in spenders)
            still_open = sum(costs[each.name] * loads[each.name]["backlog"] for each in holders)
            return float(min(week * days / DAYS_PER_WEEK - owed - spent, week - still_open))

        sampled = [queue for queue in queues if queue.sample_rate]
        checks = [queue for queue in queues if queue.checks_reviewers]
        on_credit = [each.name for each in queues if each in checks or each.role == "adjudication"]
        unpaid = tables.rows(_UNPAID, on_credit=on_credit, days=days)
        owed = sum(costs[row["queue"]] * row["n_items"] for row in unpaid)
        minutes = left([queue for queue in queues if queue.name not in on_credit], queues, owed)
        basis = f"weekly_hours {hours:g}"
        return cls(minutes, left(sampled, sampled), left(checks, queues), costs, basis)

    def items(self, queue: Queue) -> int:
        """How many more of that queue's would fit."""
        minutes = self.sample_minutes if queue.sample_rate else self.minutes
        if queue.checks_reviewers and self.check_minutes is not None:
            minutes = self.check_minutes
        return max(floor(minutes / self.costs[queue.name] + 1e-9), 0)

    def room(self, queue: Queue) -> Room:
        return Room(self.items(queue), self.items(queue), self.basis)

    def spend(self, queue: Queue, n_items: int) -> None:
        if queue.checks_reviewers and self.check_minutes is not None:
            self.check_minutes -= n_items * self.costs[queue.name]
        else:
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
