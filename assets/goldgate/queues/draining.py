"""Thins out unreviewed noise in a queue, and keeps a representative sample of it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from goldgate.api import workspace
from goldgate.api.client import Record
from goldgate.api.feedback import FeedbackScope, read_feedback
from goldgate.api.items import open_items
from goldgate.api.times import parse_time
from goldgate.errors import UsageError, suggest
from goldgate.ingest.workspace import followed_queues
from goldgate.project import Project
from goldgate.queues.enqueue import remove_items
from goldgate.tables.session import Row

_SELECTION = Path(__file__).with_name("queries") / "drain_selection.sql"
_CHOSEN_BY_A_PERSON = ("UI", "BULK_ADD", "FLAG_ISSUE")
_SIGNS_OF_WORK = ("completed_by", "reserved_by", "last_reviewed_time")
_NOT_NOISE = {
    "calibration": "holds the random sample, which draining would bias. Lower its rate instead",
    "adjudication": "holds disputes, which only a lead can settle",
}


@dataclass(frozen=True)
class Drain:
    """`items` has each unreviewed item's id, source, category and is_kept."""

    queue_id: str
    items: list[Row]

    @property
    def doomed(self) -> set[str]:
        return {item["id"] for item in self.items if not item["is_kept"]}


def find_rule(project: Project, name_or_id: str) -> Record:
    rules = workspace.rules(project.api, project.id)
    found = [rule for rule in rules if name_or_id in (rule["id"], rule["display_name"])]
    if not found:
        names = (rule["display_name"] for rule in rules)
        raise UsageError(f"The project has no rule {name_or_id!r}. {suggest(name_or_id, names)}")
    if len(found) > 1:
        ids = ", ".join(rule["id"] for rule in found)
        raise UsageError(f"Several rules are named {name_or_id!r}. Give one of their ids: {ids}.")
    return found[0]


def plan_drain(
    project: Project, queue: str, keep: float, rule: str | None = None, day: date | None = None
) -> Drain:
    queue_id = _triage_queue_id(project, queue)
    rule_id = find_rule(project, rule)["id"] if rule else None
    names = {each["id"]: each["display_name"] for each in workspace.rules(project.api, project.id)}
    items = [
        {
            "id": item["id"],
            "run_id": item.get("run_id") or "",
            "source": names.get(item.get("source_rule_id"), item.get("source_type") or "unknown"),
        }
        for item in _untouched_items(project, queue_id)
        if item.get("source_type") not in _CHOSEN_BY_A_PERSON
        and rule_id in (None, item.get("source_rule_id"))
        and day in (None, _day_added(item))
    ]
    return Drain(queue_id, project.tables.rows(_SELECTION, items=items, keep=keep) if items else [])


def apply_drain(project: Project, drain: Drain) -> int:
    """Looks again first, as a reviewer may have begun an item since the plan was shown."""
    with project.exclusive("queues_writes"):
        still_untouched = {item["id"] for item in _untouched_items(project, drain.queue_id)}
        ids = sorted(drain.doomed & still_untouched)
        remove_items(project, drain.queue_id, ids)
    return len(ids)


def _triage_queue_id(project: Project, name: str) -> str:
    roles = {queue.name: queue.role for queue in project.policy.queues}
    listed = workspace.queue_ids(project.api, followed_queues(project))
    ids = {queue: listed[queue] for queue in roles.keys() & listed.keys()}
    if name not in ids:
        raise UsageError(f"The policy and LangSmith share no queue {name!r}. {suggest(name, ids)}")
    if roles[name] in _NOT_NOISE:
        raise UsageError(f"{name!r} {_NOT_NOISE[roles[name]]}.")
    return str(ids[name])


def _untouched_items(project: Project, queue_id: str) -> list[Record]:
    """This project's open items that nobody has opened, or answered without finishing."""
    items = [
        item
        for item in open_items(project.api, queue_id)
        if item.get("project_id") in (None, project.id) and not any(map(item.get, _SIGNS_OF_WORK))
    ]
    answered = _answered(project, items)
    return [item for item in items if not answered & {item.get("run_id"), item.get("thread_id")}]


def _answered(project: Project, items: Collection[Record]) -> set[str]:
    runs = [item["run_id"] for item in items if item.get("run_id")]
    threads = [item["thread_id"] for item in items if item.get("item_type") == "THREAD"]
    scopes = {
        "run_id": FeedbackScope(sources=["app"], run_ids=runs),
        "feedback_thread_id": FeedbackScope(sources=["app"], thread_ids=threads),
    }
    return {
        row[field]
        for field, scope in scopes.items()
        for page in read_feedback(project.api, project.id, scope)
        for row in page
    }


def _day_added(item: Record) -> date | None:
    added = parse_time(item.get("added_at"))
    return added.date() if added else None
