"""The arithmetic of staffing: from runs a day to people, and what each lever would save."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

DAYS_PER_WEEK = 7


def minutes_per_run(reviewers: int, review_minutes: float, dispute_minutes: float) -> float:
    """A lone reviewer has nobody to dispute with."""
    return reviewers * review_minutes + (reviewers > 1) * dispute_minutes


@dataclass(frozen=True)
class Stream:
    """Runs that reach a queue one way: through one filter, or by the random sample."""

    queue: str
    source: str
    share: float
    reviewers: int


@dataclass(frozen=True)
class Workload:
    runs_per_day: float
    streams: tuple[Stream, ...]
    review_minutes: float
    dispute_rate: float
    adjudication_minutes: float
    productive_hours: float
    workdays_per_week: float
    headroom: float
    correction_rate: float = 0
    """The share of reviewed runs that nobody disputes, and that a lead must still correct."""

    @property
    def queued_per_day(self) -> float:
        return self.runs_per_day * sum(stream.share for stream in self.streams)

    @property
    def hours_per_day(self) -> float:
        """The work that arrives in a calendar day."""
        disputes = self.dispute_rate * self.adjudication_minutes
        minutes = sum(
            stream.share * minutes_per_run(stream.reviewers, self.review_minutes, disputes)
            for stream in self.streams
        )
        corrections = self.queued_per_day * self.correction_rate * self.adjudication_minutes
        return (self.runs_per_day * minutes + corrections) / 60

    @property
    def hours_per_person_day(self) -> float:
        """What one person gives in a calendar day, days off included."""
        return self.productive_hours * self.workdays_per_week / DAYS_PER_WEEK

    @property
    def people_needed(self) -> float:
        return self.hours_per_day * (1 + self.headroom) / self.hours_per_person_day

    def hours_for(self, reviews: int, disputes: int) -> float:
        """A correction takes a lead as long as a dispute."""
        return (reviews * self.review_minutes + disputes * self.adjudication_minutes) / 60

    def days_to_clear(self, reviews: int, disputes: int, people: float) -> float | None:
        """Calendar days to work off a backlog while new runs keep coming. None means never."""
        hours = self.hours_for(reviews, disputes)
        spare = people * self.hours_per_person_day - self.hours_per_day
        if hours == 0:
            return 0
        return hours / spare if spare > 0 else None

    def levers(self) -> Iterator[tuple[str, "Workload"]]:
        """Each single change that would lighten the work, with the workload after it."""
        for stream in self.streams:
            halved = replace(stream, share=stream.share / 2)
            streams = tuple(halved if each is stream else each for each in self.streams)
            yield f"{stream.queue}: halve {stream.source}", replace(self, streams=streams)
        for queue, count in {s.queue: s.reviewers for s in self.streams if s.reviewers > 1}.items():
            streams = tuple(
                replace(each, reviewers=count - 1) if each.queue == queue else each
                for each in self.streams
            )
            yield (
                f"{queue}: go from {count} reviewers to {count - 1}",
                replace(self, streams=streams),
            )
