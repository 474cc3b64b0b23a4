"""The assets that fill the lake."""

import warnings
from datetime import date, timedelta

import dagster as dg

from goldgate.graph import ProjectResource, asset_options, explaining, lake_asset
from goldgate.ingest import feedback, finals, items, runs, workspace
from goldgate.ingest.ledger import due_days
from goldgate.lake.loading import Counts
from goldgate.policy import Policy
from goldgate.project import Project

GROUP = "ingest"

warnings.filterwarnings("ignore", ".*`backfill_policy`", dg.BetaWarning)


class DaysConfig(dg.Config):
    only_due: bool = False
    """Skip days that have been read since their look-back ended. Backfills read every day."""


def daily_partitions(policy: Policy) -> dg.DailyPartitionsDefinition:
    return dg.DailyPartitionsDefinition(start_date=policy.start_date.isoformat(), end_offset=1)


def daily_assets(policy: Policy) -> list[dg.AssetsDefinition]:
    by_day, monthly = daily_partitions(policy), dg.BackfillPolicy.multi_run(30)

    @dg.asset(
        **asset_options("raw_runs", GROUP, ["raw_projects"]),
        partitions_def=by_day,
        backfill_policy=monthly,
    )
    @explaining
    def raw_runs(
        context: dg.AssetExecutionContext, goldgate: ProjectResource, config: DaysConfig
    ) -> None:
        days = _days(context)
        counts = runs.read_days(
            goldgate, days & due_days(goldgate, "runs") if config.only_due else days
        )
        _report_days(
            context, goldgate, "raw_runs", "start_time", counts + runs.read_unfinished(goldgate)
        )

    # Items come first, so that every completion we know of has its answers in the lake.
    @dg.asset(
        **asset_options("raw_feedback", GROUP, ["raw_queue_items"]),
        partitions_def=by_day,
        backfill_policy=monthly,
    )
    @explaining
    def raw_feedback(
        context: dg.AssetExecutionContext, goldgate: ProjectResource, config: DaysConfig
    ) -> None:
        days = _days(context)
        whole = days & due_days(goldgate, "feedback") if config.only_due else days
        human = days & due_days(goldgate, "human_feedback") - whole
        counts = feedback.read_days(goldgate, whole)
        counts += feedback.read_days(goldgate, human, only_human=True)
        _report_days(context, goldgate, "raw_feedback", "created_at", counts)

    return [raw_runs, raw_feedback]


def _days(context: dg.AssetExecutionContext) -> set[date]:
    return set(map(date.fromisoformat, context.partition_keys))


def _report_days(
    context: dg.AssetExecutionContext, project: Project, table: str, time: str, counts: Counts
) -> None:
    window = context.partition_time_window
    per_day = project.tables.query(
        f"select {time}::date::text as day, count(distinct id) from {table} "
        f"where {time} >= $start and {time} < $end group by day",
        start=window.start,
        end=window.end,
    )
    rows = dict(per_day.fetchall())
    context.add_asset_metadata(counts.metadata())
    for day in context.partition_keys:
        context.add_asset_metadata(
            {"dagster/partition_row_count": rows.get(day, 0)}, partition_key=day
        )


def _recent_items(project: Project) -> Counts:
    return items.read_items(project, timedelta(days=project.policy.ingest.human_lookback_days))


def _finals_and_open_work(project: Project) -> Counts:
    return feedback.read_finals(project) + feedback.read_open_work(project)


snapshots = [
    lake_asset("raw_projects", GROUP, workspace.read_project),
    lake_asset("raw_members", GROUP, workspace.read_members, "raw_projects"),
    lake_asset("raw_rules", GROUP, workspace.read_rules, "raw_projects"),
    lake_asset("raw_feedback_configs", GROUP, workspace.read_feedback_configs, "queue_setup"),
    lake_asset("raw_queues", GROUP, workspace.read_queues, "queue_setup"),
    lake_asset("raw_queue_items", GROUP, _recent_items, "raw_queues"),
    lake_asset("raw_payloads", GROUP, runs.read_review_payloads, "stg_assignments", "raw_runs"),
    lake_asset(
        "raw_review_feedback",
        GROUP,
        _finals_and_open_work,
        *("stg_assignments", "rubric", "raw_feedback", "raw_runs"),
        table="raw_feedback",
        description="Reads again every final, and the feedback on open work, however old.",
    ),
    lake_asset(
        "raw_item_finals", GROUP, finals.read_final_authors, "review_feedback", "stg_assignments"
    ),
    lake_asset("raw_lead_finals", GROUP, finals.remember_lead_finals, "raw_item_finals"),
]
