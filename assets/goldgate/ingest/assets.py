"""The steps that fill the lake."""

from datetime import date, timedelta

from goldgate.ingest import feedback, finals, items, prompts, runs, workspace
from goldgate.ingest.files.loading import BESIDE_RATINGS, read_files
from goldgate.ingest.ledger import DailySource, due_days
from goldgate.lake.loading import Counts
from goldgate.mirror.custody import require_custody
from goldgate.project import Project
from goldgate.steps import Phase, Result, Run, reader, step


@step(Phase.READ, after=["raw_projects"], writes=["raw_tool_runs"], by_day=True)
def raw_runs(run: Run) -> Result:
    days = _days_to_read(run, "runs")
    counts = runs.read_days(run.project, days) + runs.read_unfinished(run.project)
    rows = _rows_by_day(run.project, run.days | days, "raw_runs", "start_time")
    return Result(counts.metadata(), rows_by_day=rows)


# Items come first, so that every completion we know of has its answers in the lake.
@step(Phase.READ, after=["raw_queue_items"], by_day=True)
def raw_feedback(run: Run) -> Result:
    whole, human = _days_to_read(run, "feedback"), _days_to_read(run, "human_feedback")
    counts = feedback.read_days(run.project, whole)
    counts += feedback.read_days(run.project, human - whole, only_human=True)
    rows = _rows_by_day(run.project, run.days | whole, "raw_feedback", "created_at")
    return Result(counts.metadata(), rows_by_day=rows)


def _days_to_read(run: Run, source: DailySource) -> frozenset[date]:
    return run.days if run.is_backfill else frozenset(due_days(run.project, source))


def _rows_by_day(project: Project, days: frozenset[date], table: str, time: str) -> dict[date, int]:
    per_day = project.tables.query(
        f"select {time}::date as day, count(distinct id) from {table} "
        f"where {time} >= $first and {time} < $last + 1 group by day",
        first=min(days),
        last=max(days),
    )
    found = dict(per_day.fetchall())
    return {day: found.get(day, 0) for day in days}


def _project(project: Project) -> Counts:
    """Every other step needs this one, so a lake that may not write is stopped here."""
    require_custody(project)
    return workspace.read_project(project)


def _queues(project: Project) -> Counts:
    return workspace.read_queues(project, is_setup_to_come=project.policy.write)


def _recent_items(project: Project) -> Counts:
    return items.read_items(project, timedelta(days=project.policy.ingest.human_lookback_days))


def _finals_and_open_work(project: Project) -> Counts:
    return feedback.read_finals(project) + feedback.read_open_work(project)


snapshots = [
    reader("raw_projects", _project),
    reader("raw_members", workspace.read_members, "raw_projects"),
    reader("raw_rules", workspace.read_rules, "raw_projects"),
    reader("raw_feedback_configs", workspace.read_feedback_configs, "raw_projects"),
    reader("raw_queues", _queues, "raw_projects"),
    reader("raw_queue_items", _recent_items, "raw_queues"),
    reader(
        "raw_payloads",
        runs.read_review_payloads,
        *("assignments", "raw_runs"),
        writes=runs.BESIDE_PAYLOADS,
    ),
    reader(
        "raw_review_feedback",
        _finals_and_open_work,
        *("stg_assignments", "raw_feedback", "raw_runs"),
        writes=["raw_feedback"],
        about="Reads again every final, and the feedback on open work, however old.",
    ),
    reader("raw_score_corrections", feedback.pick_out_corrections, "raw_review_feedback"),
    reader("raw_ratings", read_files, writes=BESIDE_RATINGS, is_local=True),
    reader("raw_item_finals", finals.read_final_authors, "stg_answers", "stg_assignments"),
    reader("raw_judge_versions", prompts.read_versions, "raw_projects"),
]
