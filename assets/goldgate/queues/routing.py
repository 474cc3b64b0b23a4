"""Decides which recent runs go to which queue, within each queue's room."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import get_args

from goldgate.api.changes import Change
from goldgate.ingest.ledger import today
from goldgate.lake.loading import store
from goldgate.policy import Policy
from goldgate.policy.queues import Queue
from goldgate.policy.routing import Reason
from goldgate.project import Project
from goldgate.queues.capacity import Room, room_in
from goldgate.queues.enqueue import Entry, enqueue
from goldgate.queues.sampling import draw_sample
from goldgate.tables.session import Row

_CANDIDATES = Path(__file__).with_name("queries") / "route_candidates.sql"
_UNSAFE: Reason = "unsafe_trajectory"


@dataclass
class Batch:
    """What one queue gets now, out of all that its rules match."""

    queue: str
    room: Room
    entries: list[Entry] = field(default_factory=list)
    matches: Counter[str] = field(default_factory=Counter)
    drawn_days: list[Row] = field(default_factory=list)

    def change(self, days: int) -> Change:
        volumes = (f"{reason} {count / days:.1f}" for reason, count in self.matches.most_common())
        return Change(
            f"queue {self.queue}",
            "add" if self.entries else "hold",
            f"{len(self.entries)} of {self.matches.total()} runs",
            f"Unqueued matches a day: {', '.join(volumes)}. Room for {self.room.items}: "
            f"{self.room.basis}.",
            is_write=bool(self.entries),
        )


def first_day(policy: Policy) -> date:
    return max(policy.start_date, today() - timedelta(days=policy.routing.lookback_days))


def plan_routing(project: Project) -> list[Batch]:
    """Reads only the lake, so it can try rules and queues that LangSmith has not seen."""
    since = first_day(project.policy)
    sampled = list(_sampled(project, since))
    taken = [entry.run_id for batch in sampled for entry in batch.entries]
    return [*sampled, *_routed(project, since, taken)]


def apply_routing(project: Project) -> dict[str, int]:
    """How many items each queue got."""
    added = {}
    with project.exclusive("queues_writes"):
        project.lake.refresh()
        for batch in plan_routing(project):
            # Probabilities first: if adding fails, the next run completes the same sample.
            store(project.tables, "raw_draws", batch.drawn_days)
            added[batch.queue] = len(enqueue(project, batch.queue, batch.entries))
    return added


def _sampled(project: Project, since: date) -> Iterator[Batch]:
    for queue in project.policy.queues:
        if queue.sample_rate:
            room = room_in(project, queue)
            drawn = draw_sample(project, queue, queue.sample_rate, since, room.items)
            matches = Counter(calibration_sample=drawn.n_candidates)
            yield Batch(queue.name, room, drawn.entries, matches, drawn.days)


def _routed(project: Project, since: date, sampled_now: list[str]) -> list[Batch]:
    if not (queues := _routed_queues(project.policy)):
        return []
    batches = {queue.name: Batch(queue.name, room_in(project, queue)) for queue in queues}
    rules = {"name", "route", "high_risk_only", "item_type"}
    candidates = project.tables.stream(
        _CANDIDATES,
        since=since,
        sampled_now=sampled_now,
        queues=[queue.model_dump(mode="json", include=rules) for queue in queues],
        urgency=list(get_args(Reason)),
        sample_rate=max(queue.sample_rate or 0.0 for queue in project.policy.queues),
    )
    for run in candidates:
        batch, reason = batches[run.pop("queue")], run["reasons"][0]
        batch.matches[reason] += 1
        if len(batch.entries) < (
            batch.room.unsafe_items if reason == _UNSAFE else batch.room.items
        ):
            batch.entries.append(Entry(**run))
    return list(batches.values())


def _routed_queues(policy: Policy) -> list[Queue]:
    """In order of precedence. Unsafe trajectories are routed even if no `route` lists them."""
    triage = [queue for queue in policy.queues if queue.role == "triage"]
    triage.sort(key=lambda queue: (-queue.reviewers, not queue.high_risk_only))
    if policy.trajectories.invariants and not any(_UNSAFE in queue.route for queue in triage):
        triage = [q.model_copy(update={"route": (*q.route, _UNSAFE)}) for q in triage]
    return [queue for queue in triage if queue.route]
