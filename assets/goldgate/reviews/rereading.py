"""Brings chosen reviews up to date, without the daily job's sweep of whole days."""

from collections.abc import Collection
from datetime import timedelta
from pathlib import Path

from goldgate.ingest import feedback, finals, items, runs, workspace
from goldgate.ingest.ledger import last_read, reading
from goldgate.lake.loading import Counts
from goldgate.project import Project
from goldgate.reviews.lead_finals import remember_lead_finals

REREAD = ("raw_feedback", "raw_item_finals", "raw_lead_finals")
"""The lake tables that `reread_reviews` writes."""

READ_WITH_ITEMS = ("raw_members", "raw_queue_items", "raw_payloads", *runs.BESIDE_PAYLOADS)
"""Those that `read_decisions` writes besides."""

_QUERIES = Path(__file__).with_name("queries")


def reread_reviews(project: Project, run_ids: Collection[str]) -> Counts:
    """All that people have said about those runs, and who set their finals."""
    return _read_feedback(project, run_ids) + _attribute_finals(project)


def read_decisions(project: Project) -> Counts:
    """Every final, and the reviews of items that have changed since the last look."""
    looks = [last_read(project, source) for source in ("decisions", "open_work")]
    with reading(project, "decisions"):
        counts = workspace.read_members(project) + items.read_items(project, timedelta(0))
        counts += runs.read_review_payloads(project)
        changed = project.tables.value(
            "select list(distinct run_id) from review_items "
            "where len(completed_by) > 0 and coalesce(changed_at >= $since, true)",
            since=max(filter(None, looks), default=None),
        )
        counts += _read_feedback(project, changed or ()) + feedback.read_finals(project)
        return counts + _attribute_finals(project)


def read_all_reviews(project: Project) -> Counts:
    """Every item and review that LangSmith still has, however old."""
    counts = workspace.read_project(project) + workspace.read_members(project)
    counts += workspace.read_feedback_configs(project) + workspace.read_rules(project)
    counts += workspace.read_queues(project) + items.read_items(project, None)
    counts += runs.read_review_payloads(project)
    in_review = project.tables.value("select list(distinct run_id) from review_items")
    counts += _read_feedback(project, in_review or (), only_people=False)
    return counts + _attribute_finals(project)


def _read_feedback(project: Project, run_ids: Collection[str], only_people: bool = True) -> Counts:
    [subjects] = project.tables.rows(_QUERIES / "review_subjects.sql", run_ids=list(run_ids))
    return feedback.read_reviews(
        project, subjects["run_ids"] or [], subjects["thread_ids"] or [], only_people
    )


def _attribute_finals(project: Project) -> Counts:
    return finals.read_final_authors(project) + remember_lead_finals(project)
