"""Sends examples back to the reviewers, after which only their new reviews count."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from goldgate.api.runs import readable
from goldgate.datasets.keeping import from_file, keep
from goldgate.errors import UsageError, suggest
from goldgate.ingest.items import read_items
from goldgate.lake.loading import store
from goldgate.mirror.custody import require_custody
from goldgate.policy import Policy
from goldgate.policy.dataset import is_any_of
from goldgate.project import Project
from goldgate.queues.enqueue import Entry, enqueue, live_queue_id, not_yet_queued, remove_items
from goldgate.reviews.rereading import reread_reviews
from goldgate.tables.session import Row

_QUERIES = Path(__file__).with_name("queries")
_FROM_FILES = """
select list(distinct run_id) from runs where source = 'file' and run_id in (select unnest($ids))
"""
_SINGULARS = {"split": "splits", "reviewer": "reviewers", "tag": "tags", "run_id": "source_run_id"}


def review_queue(policy: Policy, name: str | None) -> str:
    """The named queue, or else the first triage queue."""
    roles = {
        queue.name: queue.role
        for queue in policy.queues
        if queue.takes_flagged_runs or queue.role == "calibration"
    }
    chosen = name or min(roles, key=lambda each: roles[each] != "triage", default="")
    if chosen not in roles:
        raise UsageError(f"The policy has no review queue {chosen!r}. {suggest(chosen, roles)}")
    return chosen


def select_examples(project: Project, conditions: Mapping[str, Sequence[str]]) -> list[Row]:
    """Those that have, under each key, one of its values. The run's own metadata counts too."""
    rows = project.tables.rows(
        _QUERIES / "rereview_candidates.sql", policy_hash=project.policy.digest
    )
    examples = [_fields(row) for row in rows]
    known = {key for example in examples for key in example}
    for key in conditions:
        if examples and key not in known:
            raise UsageError(f"No example has the metadata key {key!r}. {suggest(key, known)}")
    return [
        example
        for example in examples
        if all(is_any_of(values, example.get(key)) for key, values in conditions.items())
    ]


def _fields(row: Row) -> dict[str, Any]:
    of_run = row.pop("run_metadata")
    aliases = {singular: row[name] for singular, name in _SINGULARS.items()}
    return (of_run if isinstance(of_run, dict) else {}) | row | aliases


def reviewable(project: Project, examples: Sequence[Row]) -> list[str]:
    """The runs that LangSmith still has. Nobody could review the others again."""
    starts = {example["source_run_id"]: example["start_time"] for example in examples}
    for run_id in project.tables.value(_FROM_FILES, ids=list(starts)) or ():
        del starts[run_id]
    return sorted(readable(project.api, project.id, starts))


def request_rereview(
    project: Project, run_ids: Sequence[str], queue: str, *, keeps_examples: bool = False
) -> None:
    """From now on the gate holds those runs as pending."""
    require_custody(project)
    read_items(project, timedelta(0))
    reread_reviews(project, run_ids)
    query = _QUERIES / "rereview_requests.sql"
    requests = project.tables.rows(query, queue=queue, run_ids=list(run_ids))
    if keeps_examples:
        [build] = project.tables.files("examples")
        latest = max((row["requested_at"] for row in requests), default=datetime.now(UTC))
        keep(project, from_file(build, run_ids), as_of=latest)
    store(
        project.tables,
        "raw_rereviews",
        (row | {"keeps_example": keeps_examples} for row in requests),
    )


def waiting_for_rereview(project: Project, attempt: str = "") -> dict[str, list[Entry]]:
    """By queue."""
    by_queue: dict[str, list[Entry]] = {}
    for row in project.tables.rows(_QUERIES / "for_rereview.sql"):
        occasion = row["occasion"] + attempt
        entry = Entry(row["run_id"], row["start_time"], ["rereview"], row["thread_id"], occasion)
        by_queue.setdefault(row["queue"], []).append(entry)
    named = {queue.name for queue in project.policy.queues}
    waiting = {q: not_yet_queued(project, q, by_queue[q]) for q in by_queue.keys() & named}
    return {queue: entries for queue, entries in waiting.items() if entries}


def send_back(project: Project) -> None:
    """A server may ignore a run that its queue already holds. Only then is the old item removed."""
    for attempt in ("", "/cleared"):
        if not (waiting := waiting_for_rereview(project, attempt)):
            continue
        for queue, entries in waiting.items():
            if attempt:
                _remove_old_items(project, queue, {entry.run_id for entry in entries})
            enqueue(project, queue, entries)
        read_items(project, timedelta(0))


def _remove_old_items(project: Project, queue: str, run_ids: set[str]) -> None:
    rows = project.tables.rows(_QUERIES / "for_rereview.sql")
    old = (row["old_items"] or () for row in rows if row["run_id"] in run_ids)
    remove_items(project, live_queue_id(project, queue), [item for items in old for item in items])
