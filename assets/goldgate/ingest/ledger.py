"""Keeps account of finished reads, and so knows which days are still due.

A tombstone withdraws a read, which is how a migration has it done again.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby
from typing import Literal

from goldgate.lake.loading import store
from goldgate.project import Project

DailySource = Literal["runs", "feedback", "human_feedback"]

ONE_DAY = timedelta(days=1)
_MOST_DAYS_PER_READ = 30  # Bounds the work that a failure loses.


@dataclass(frozen=True)
class Span:
    """Consecutive days."""

    days: tuple[date, ...]

    @property
    def start(self) -> datetime:
        return midnight(self.days[0])

    @property
    def end(self) -> datetime:
        return midnight(self.days[-1] + ONE_DAY)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def today() -> date:
    return datetime.now(UTC).date()


def days_between(first: date, last: date) -> list[date]:
    return [first + ONE_DAY * offset for offset in range((last - first).days + 1)]


def spans(days: Iterable[date]) -> Iterator[Span]:
    """Newest first, as the latest days matter most if the read is cut short."""
    newest_first = enumerate(sorted(days, reverse=True))
    for _, run in groupby(newest_first, lambda entry: entry[1] + ONE_DAY * entry[0]):
        consecutive = [day for _, day in run]
        for at in range(0, len(consecutive), _MOST_DAYS_PER_READ):
            yield Span(tuple(sorted(consecutive[at : at + _MOST_DAYS_PER_READ])))


@contextmanager
def reading(
    project: Project, *sources: str, days: Iterable[date | None] = (None,)
) -> Iterator[None]:
    """Records the read only if the block succeeds: a failed pull never passes for an empty day."""
    started_at = datetime.now(UTC)
    yield
    entries = (
        {"id": f"{source}/{day}", "source": source, "day": day, "started_at": started_at}
        for day in days
        for source in sources
    )
    store(project.tables, "raw_reads", entries)


def last_read(project: Project, source: str) -> datetime | None:
    started_at: datetime | None = project.tables.value(
        "select max(started_at) from live(raw_reads) where source = $source", source=source
    )
    return started_at


def due_days(project: Project, source: DailySource) -> set[date]:
    """Days that have not been read since their look-back ended."""
    ingest = project.policy.ingest
    is_human = source == "human_feedback"
    settled = project.tables.rows(
        "select distinct day from live(raw_reads) where source = $source "
        "and started_at >= day + to_days($lookback + 1)",
        source=source,
        lookback=ingest.human_lookback_days if is_human else ingest.machine_lookback_days,
    )
    return set(days_between(project.policy.start_date, today())) - {row["day"] for row in settled}


def first_due_day(project: Project) -> date:
    """The first to be read in full. People's feedback is looked at again for longer."""
    sources: tuple[DailySource, ...] = ("runs", "feedback")
    return min(min(due_days(project, source)) for source in sources)
