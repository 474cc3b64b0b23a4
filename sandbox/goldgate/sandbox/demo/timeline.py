"""When things happen. Planted events are dated back from now, so they are always recent."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property

DAY = timedelta(days=1)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def is_weekend(day: date) -> bool:
    return day.weekday() >= 5


def next_workday(day: date) -> date:
    day += DAY
    while is_weekend(day):
        day += DAY
    return day


@dataclass(frozen=True)
class Timeline:
    now: datetime
    days: int

    def days_ago(self, days: int) -> datetime:
        return midnight(self.now.date()) - days * DAY

    def each_day(self) -> Iterator[date]:
        return (self.days_ago(back).date() for back in range(self.days, -1, -1))

    @cached_property
    def start(self) -> datetime:
        return self.days_ago(self.days)

    @cached_property
    def second_judge_ships(self) -> datetime:
        """Early enough to leave that version four steady weeks before it drifts."""
        return self.days_ago(46)

    @cached_property
    def careless_agent_ships(self) -> datetime:
        return self.days_ago(20)

    @cached_property
    def drift_starts(self) -> datetime:
        return self.days_ago(14)

    @cached_property
    def pilot(self) -> tuple[datetime, datetime]:
        """The weeks in which reviewers tried a question that nobody had defined."""
        return self.days_ago(52), self.days_ago(31)

    @cached_property
    def outage_day(self) -> date:
        recent = (self.days_ago(back).date() for back in (2, 3, 4))
        return next(day for day in recent if not is_weekend(day))
