"""What someone who launches a job from the UI then finds there."""

from datetime import timedelta

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from goldgate.automation import audit, decisions, report
from goldgate.definitions import build_definitions
from goldgate.graph import asset_key
from goldgate.ingest.ledger import today
from goldgate.orchestration import ticks
from goldgate.orchestration.days import is_backfill, range_tags
from goldgate.orchestration.scope import Scope
from goldgate.policy import Policy
from support.golden import NAME, approved, decide, follow, open_runs, writing_story
from support.story import Story

TODAY = today().isoformat()


def launch(staged, job_name, *names, **options):
    definitions = build_definitions(staged.project.policy, staged.project)
    return definitions.resolve_job_def(job_name).execute_in_process(
        asset_selection=[*map(asset_key, names)] or None, raise_on_error=False, **options
    )


def materialized(result, name):
    events = (event.materialization for event in result.get_asset_materialization_events())
    return [each for each in events if each.asset_key == asset_key(name)]


def rows(event, name):
    return [record.data for record in event.metadata[name].records]


@pytest.mark.slow
def test_today_is_a_normal_run_and_a_backfill_says_what_it_skipped(stage):
    story = writing_story()
    disputed, _, _ = story.reviewed(bob=0), story.run(age=1), story.run(age=1)
    staged = stage(story).ingest()
    yesterday = (today() - timedelta(1)).isoformat()

    backfill = launch(staged, "goldgate_daily", "raw_runs", "adjudication", partition_key=yesterday)
    assert "backfill" in materialized(backfill, "adjudication")[0].metadata["skipped"].value
    assert open_runs(staged, "Leads") == []

    normal = launch(staged, "goldgate_daily", "raw_runs", "adjudication", partition_key=TODAY)
    assert open_runs(staged, "Leads") == [disputed["id"]]
    days = {each.partition: each.metadata for each in materialized(normal, "raw_runs")}
    assert days[yesterday] == {"dagster/partition_row_count": dg.MetadataValue.int(2)}
    assert days[TODAY] == {"dagster/partition_row_count": dg.MetadataValue.int(0)}


@pytest.mark.slow
def test_a_later_run_leaves_the_earlier_days_in_sync(stage):
    story = writing_story()
    story.reviewed(bob=0)
    staged, instance = stage(story).ingest(), dg.DagsterInstance.ephemeral()
    first, by_day = story.policy["start_date"], ("raw_runs", "raw_feedback")
    for day in (first, TODAY):
        names = "raw_projects", "raw_queue_items", *by_day, "adjudication"
        assert launch(
            staged, "goldgate_daily", *names, partition_key=day, instance=instance
        ).success

    graph = build_definitions(staged.project.policy).resolve_asset_graph()
    as_in_the_ui = CachingStaleStatusResolver(instance, graph, LoadingContextForTest(instance))
    assert {as_in_the_ui.get_status(asset_key(name), first) for name in by_day} == {
        StaleStatus.FRESH
    }


@pytest.mark.parametrize(("days_back", "expected"), [(0, False), (3, True)])
def test_the_runs_of_one_backfill_count_alike(days_back, expected):
    days = range_tags(today() - timedelta(days_back), today())
    with dg.DagsterInstance.ephemeral() as instance:
        runs = [
            instance.add_run(dg.DagsterRun("any", tags={"dagster/backfill": "abc", **tags}))
            for tags in (days, range_tags(today(), today()), {})
        ]
        assert [is_backfill(instance, run) for run in runs] == [expected] * 3


def test_a_publication_lists_its_changes_and_a_halted_one_is_not_green(stage):
    story = writing_story()
    runs = [story.reviewed() for _ in range(7)]
    staged = stage(story).ingest()
    steps = "decisions", "golden_dataset", "adjudication"

    [published] = materialized(launch(staged, decisions.JOB_NAME, *steps), "golden_dataset")
    assert {(row["change"], row["source_run_id"]) for row in rows(published, "change_list")} == {
        ("added", run["id"]) for run in runs
    }

    for run in runs[1:]:
        decide(staged, run, "exclude", score=1)
    halted = launch(staged, decisions.JOB_NAME, *steps)

    assert not halted.success
    assert not materialized(halted, "golden_dataset")
    assert materialized(halted, "adjudication")
    [seen] = (
        each for each in halted.asset_observations_for_node("goldgate__results") if each.description
    )
    assert "6 of 7 examples would be removed" in seen.description
    assert {row["source_run_id"] for row in rows(seen, "unmade_change_list")} == {
        run["id"] for run in runs[1:]
    }
    assert len(approved(staged)) == 7


@pytest.mark.slow
def test_the_audit_lists_every_finding_and_what_was_done(stage):
    story = writing_story()
    run = story.reviewed()
    staged = stage(story).ingest()
    follow(staged)
    client, (edited, _) = staged.project.api.client, approved(staged)[run["id"]]
    client.update_example(edited, outputs={"answer": "changed"})
    added = client.create_example({"question": "by hand"}, dataset_name=NAME)

    [event] = materialized(launch(staged, audit.JOB_NAME, "dataset_audit"), "dataset_audit")

    assert {(r["example_id"], r["found"], r["outcome"]) for r in rows(event, "finding_list")} == {
        (edited, "edited_by_hand", "restored"),
        (str(added.id), "added_by_hand", "moved to quarantine"),
    }


def test_the_report_follows_each_run_of_decisions_and_rests_in_between(monkeypatch):
    [sensor] = report.definitions(Scope(Policy.model_validate(Story().policy))).sensors
    instance = dg.DagsterInstance.ephemeral()

    def tick():
        context = dg.build_sensor_context(instance, resources={"goldgate": "unused"})
        result = sensor.evaluate_tick(context)
        return result.skip_message or result.run_requests[0].tags[ticks.WHY]

    def finish(run):
        instance.report_run_failed(run)  # What a failed run read counts as well.

    deciding = instance.add_run(dg.DagsterRun(decisions.JOB_NAME))
    assert tick().startswith("No final or review")
    finish(deciding)
    assert tick() == f"Run {deciding.run_id[:8]} read new decisions."

    writing = instance.add_run(dg.DagsterRun(report.JOB_NAME))
    finish(deciding := instance.add_run(dg.DagsterRun(decisions.JOB_NAME)))
    assert tick() == "The last run is still going."
    finish(writing)
    assert tick().startswith("New decisions follow in 1")
    monkeypatch.setattr(report, "_SECONDS_OF_REST", 0)
    assert tick() == f"Run {deciding.run_id[:8]} read new decisions."
