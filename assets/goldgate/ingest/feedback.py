"""Reads feedback. LangSmith keeps no record of edits or deletions, so we read again and compare."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path

from goldgate.api.feedback import FeedbackScope, feedback_by_id, read_feedback
from goldgate.api.runs import readable
from goldgate.ingest.ledger import last_read, reading, spans
from goldgate.ingest.runs import start_times
from goldgate.lake.loading import Counts, Load, store, store_snapshot, tombstone
from goldgate.policy.rubric import final_keys
from goldgate.project import Project

_QUERIES = Path(__file__).with_name("queries")


def read_days(project: Project, days: Iterable[date], *, only_human: bool = False) -> Counts:
    covered = ("human_feedback",) if only_human else ("human_feedback", "feedback")
    counts = Counts()
    for span in spans(days):
        with reading(project, *covered, days=span.days):
            sources = ["app"] if only_human else None
            counts += reread(project, FeedbackScope(span.start, span.end, sources), only_human)
    return counts


def read_finals(project: Project) -> Counts:
    """All of them, however old: a changed or cleared final must reach the dataset."""
    return reread(project, FeedbackScope(keys=final_keys(project.policy.rubric)), only_people=True)


def pick_out_corrections(project: Project) -> Counts:
    """Keeps the few judge's rows that a person corrected where the review rules can read them."""
    corrected = project.tables.rows(_QUERIES / "score_corrections.sql")
    return store_snapshot(project.tables, "raw_score_corrections", corrected)


def read_open_work(project: Project) -> Counts:
    """Feedback on work in progress that the days just read do not cover."""
    tables = project.tables
    states = tables.last_built("review_states")
    unsettled = tables.value(
        f"select list(run_id) from {states} "
        "where hold_reason in ('pending', 'disputed', 'needs_correction')"
    )
    since = last_read(project, "open_work")
    with reading(project, "open_work"):
        [work] = tables.rows(_QUERIES / "open_work.sql", since=since, unsettled=unsettled or [])
        return read_reviews(project, work["run_ids"] or [], work["thread_ids"] or [])


def read_reviews(
    project: Project, run_ids: Sequence[str], thread_ids: Sequence[str], only_people: bool = False
) -> Counts:
    """All feedback on those runs and threads."""
    scopes = [FeedbackScope(run_ids=run_ids)] if run_ids else []
    scopes += [FeedbackScope(thread_ids=thread_ids)] if thread_ids else []
    return sum((reread(project, scope, only_people) for scope in scopes), Counts())


def reread(project: Project, scope: FeedbackScope, only_people: bool) -> Counts:
    """Brings the lake up to date with everything in scope, deletions included.

    With `only_people`, just their rows are checked for deletion, which spares a search of all rows.
    """
    tables, api = project.tables, project.api
    with Load(tables, "raw_feedback") as loading:
        loading.add_pages(read_feedback(api, project.id, scope))
        loading.flush()
        absent = tables.rows(
            _QUERIES / "absent_feedback.sql",
            seen=loading.seen,
            only_people=only_people,
            **asdict(scope),
        )

    # A missing row may not be deleted: the trace may have expired, or the row slipped between
    # pages.
    alive = readable(api, project.id, start_times(row for row in absent if row["run_id"]))
    suspects = {row["id"] for row in absent if row["run_id"] in alive or row["is_about_project"]}
    found = feedback_by_id(api, suspects)
    deleted = sorted(suspects - {row["id"] for row in found})
    tombstone(tables, "raw_feedback", deleted)
    return loading.counts + store(tables, "raw_feedback", found) + Counts(deleted=len(deleted))
