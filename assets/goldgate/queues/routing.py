"""Decides which recent runs go to which queue, within each queue's room."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Self, get_args

from goldgate.api.changes import Change
from goldgate.errors import UsageError, suggest
from goldgate.ingest.items import read_items
from goldgate.ingest.ledger import today
from goldgate.lake.loading import store
from goldgate.policy import Policy
from goldgate.policy.queues import Queue
from goldgate.policy.routing import Reason
from goldgate.project import Project
from goldgate.queues.budget import Budget, room_for
from goldgate.queues.capacity import Room
from goldgate.queues.enqueue import Entry, enqueue
from goldgate.queues.sampling import draw_sample
from goldgate.tables.session import Row

_QUERIES = Path(__file__).with_name("queries")
_UNSAFE: Reason = "unsafe_trajectory"


@dataclass(frozen=True)
class Request:
    """Someone has `hours` to spare now, whatever the queues' caps."""

    hours: float
    queue: Queue
    """Takes the flagged runs that no `route` does."""

    @classmethod
    def of(cls, policy: Policy, hours: float, name: str | None) -> Self:
        if not policy.langsmith:
            raise UsageError("Runs are queued in LangSmith, and the policy reads only files.")
        usual = {queue.name: queue for queue in policy.queues if queue.takes_flagged_runs}
        if not usual:
            raise UsageError("No queue can take flagged runs. Add one with role: triage.")
        if name is not None and name not in usual:
            raise UsageError(f"--queue: {name!r} is not a triage queue. {suggest(name, usual)}")
        return cls(hours, usual[name or next(iter(usual))])


@dataclass
class Batch:
    """What one queue gets now, out of all that its rules match."""

    queue: Queue
    room: Room
    entries: list[Entry] = field(default_factory=list)
    matches: Counter[str] = field(default_factory=Counter)
    drawn_days: list[Row] = field(default_factory=list)

    def change(self, days: int) -> Change:
        volumes = (f"{reason} {count / days:.1f}" for reason, count in self.matches.most_common())
        return Change(
            f"queue {self.queue.name}",
            "add" if self.entries else "hold",
            f"{len(self.entries)} of {self.matches.total()} runs",
            f"Unqueued matches a day: {', '.join(volumes)}. Room for {self.room.items}: "
            f"{self.room.basis}.",
            is_write=bool(self.entries),
        )


def first_day(policy: Policy) -> date:
    return max(policy.start_date, today() - timedelta(days=policy.routing.lookback_days))


def plan_routing(project: Project, request: Request | None = None) -> list[Batch]:
    """Reads only the lake, so it can try rules and queues that LangSmith has not seen."""
    planner = _Planner(project, request)
    sampled = list(planner.sampled())
    taken = [entry.run_id for batch in sampled for entry in batch.entries]
    return [*sampled, *planner.routed(taken), *planner.known_answers()]


def apply_routing(
    project: Project, request: Request | None = None, only: Callable[[Queue], bool] = lambda _: True
) -> dict[str, int]:
    """How many items each queue got."""
    added = {}
    with project.exclusive("queues_writes"):
        project.lake.refresh()
        for batch in (each for each in plan_routing(project, request) if only(each.queue)):
            # Probabilities first: if adding fails, the next run completes the same sample.
            store(project.tables, "raw_draws", batch.drawn_days)
            added[batch.queue.name] = len(enqueue(project, batch.queue.name, batch.entries))
            if added[batch.queue.name] and batch.queue.asks_second_opinions:
                read_items(project, timedelta(days=1))  # So that the gate holds them from now.
    return added


class _Planner:
    """Each batch spends from the budget, so the order of the calls is the order of priority."""

    def __init__(self, project: Project, request: Request | None) -> None:
        self._project, self._policy, self._request = project, project.policy, request
        self._budget = None
        if request:
            self._budget = Budget.of_hours(project, request.hours)
        elif (hours := self._policy.routing.weekly_hours) is not None:
            self._budget = Budget.weekly(project, hours)

    def sampled(self) -> Iterator[Batch]:
        for queue in self._policy.queues:
            if queue.sample_rate:
                room, since = self._room(queue), first_day(self._policy)
                drawn = draw_sample(self._project, queue.sample_rate, since, room.items)
                if self._budget:
                    self._budget.spend(queue, len(drawn.entries))
                matches = Counter(calibration_sample=drawn.n_candidates)
                yield Batch(queue, room, drawn.entries, matches, drawn.days)

    def routed(self, sampled_now: list[str]) -> list[Batch]:
        if not (routes := self._routes()):
            return []
        batches = {queue.name: Batch(queue, self._room(queue)) for queue, _ in routes}
        rules = {"name", "high_risk_only", "item_type"}
        candidates = self._project.tables.stream(
            _QUERIES / "route_candidates.sql",
            since=first_day(self._policy),
            sampled_now=sampled_now,
            queues=[queue.model_dump(include=rules) | {"route": route} for queue, route in routes],
        )
        for run in candidates:
            self._offer(batches[run.pop("queue")], Entry(**run))
        return list(batches.values())

    def known_answers(self) -> Iterator[Batch]:
        for queue in self._policy.queues:
            if "known_answer" in queue.route:
                batch, wanted = Batch(queue, self._room(queue)), self._policy.routing.known_answers
                query = _QUERIES / "known_answers.sql"
                for run in self._project.tables.rows(query, queue=queue.name, wanted=wanted):
                    self._offer(batch, Entry(**run))
                yield batch

    def _offer(self, batch: Batch, entry: Entry) -> None:
        reason = entry.reasons[0]
        batch.matches[reason] += 1
        room = batch.room.unsafe_items if reason == _UNSAFE else batch.room.items
        if len(batch.entries) < room and (not self._budget or self._budget.items(batch.queue)):
            batch.entries.append(entry)
            if self._budget:
                self._budget.spend(batch.queue, 1)

    def _room(self, queue: Queue) -> Room:
        if self._request and self._budget:
            return self._budget.room(queue)
        return room_for(self._project, queue, self._budget)

    def _routes(self) -> list[tuple[Queue, list[str]]]:
        """In order of precedence. Unsafe trajectories are routed even if no `route` lists them."""
        queues = self._policy.queues
        usual = [queue for queue in queues if queue.takes_flagged_runs]
        usual.sort(key=lambda queue: (-queue.reviewers, not queue.high_risk_only))
        is_listed = any(_UNSAFE in queue.route for queue in usual)
        unlisted = [_UNSAFE] if self._policy.trajectories.invariants and not is_listed else []
        routes: list[tuple[Queue, list[str]]] = [(q, [*q.route, *unlisted]) for q in usual]
        routes += [(q, ["spot_check", "second_opinion"]) for q in queues if q.asks_second_opinions]
        if self._request:
            routes.append((self._request.queue, list(get_args(Reason))))
        return [(queue, route) for queue, route in routes if route]
