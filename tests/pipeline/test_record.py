"""Dagster's history says what each job really built and wrote, and a failure stops only its own."""

from collections import defaultdict

import dagster as dg
import pytest

from goldgate.automation import decisions
from goldgate.cli.running import run_job
from goldgate.definitions import build_definitions
from goldgate.errors import GoldgateError
from goldgate.graph import asset_key, steps
from goldgate.orchestration.instance import open_instance
from goldgate.policy import load_policy
from goldgate.sandbox import Reply
from goldgate.steps import BOOKKEEPING
from goldgate.tables.catalog import Check, catalog
from support.golden import approved, decide, writing_story


class History:
    """The events of the newest run or, with `limit=None`, of all."""

    def __init__(self, policy, limit=1):
        with open_instance(policy) as instance:
            self.runs = instance.get_runs(limit=limit)
            logs = (entry for run in self.runs for entry in instance.all_logs(run.run_id))
            events = [entry.dagster_event for entry in logs if entry.dagster_event]
        self.assets, self.checks = defaultdict(list), {}
        for event in events:
            data = event.event_specific_data
            if event.is_step_materialization or event.is_asset_observation:
                told = getattr(data, "materialization", None) or data.asset_observation
                metadata = {name: each.value for name, each in told.metadata.items()}
                self.assets[told.asset_key.path[-1]].append(metadata)
            elif event.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION:
                self.checks[data.asset_key.path[-1], data.check_name] = data.passed

    def writes(self):
        """Each step or command, with a lake table that it wrote."""
        return {
            (told.get("by", table), table)
            for table, events in self.assets.items()
            for told in events
            if told.keys() & {"rows_appended", "rows_erased"} and table not in BOOKKEEPING
        }


def declared_writes():
    return {(each.name, table) for each in steps().values() for table in (each.name, *each.writes)}


def on_disk(staged):
    """Every build, and every commit to the lake, by table."""
    lake = staged.project.lake.root
    builds = {(file.parent.name, file.name) for file in lake.glob("tables/*/*.parquet")}
    return builds | {(file.parts[-3], file.name) for file in lake.glob("*/_delta_log/*.json")}


def test_the_demos_writers_are_those_declared(demo):
    real = History(load_policy(demo.folder / "goldgate.yaml"), limit=None).writes()
    filled = {folder.name for folder in (demo.folder / "data" / "lake").glob("raw_*")}

    assert real <= declared_writes()
    assert {table for _, table in real} == filled - set(BOOKKEEPING)
    assert {table for each in steps().values() for table in each.writes} <= catalog().keys()


def test_a_job_reports_all_that_it_builds_and_writes_unasked(stage):
    story = writing_story()
    story.reviewed()
    disputed = story.reviewed(bob=0)
    staged = stage(story).ingest()
    decide(staged, disputed, "correctness", score=1)
    before = on_disk(staged)

    run_job(staged.project, decisions.JOB_NAME)

    history = History(staged.project.policy)
    assert history.assets.keys() - set(decisions.STEPS) == {t for t, _ in on_disk(staged) - before}
    assert history.assets["examples"][-1]["dagster/row_count"] == len(approved(staged)) == 2
    assert history.checks["review_states", "only_approved_runs_pass"]
    assert {("decisions", "raw_feedback"), ("golden_dataset", "raw_publications")} <= (
        history.writes()
    )
    assert history.writes() <= declared_writes()


@pytest.mark.slow
def test_commands_that_change_things_are_in_the_history(stage):
    story = writing_story()
    runs = [story.reviewed(metadata={"category": name}) for name in "abc"]
    staged = stage(story)
    staged.goldgate("run")

    for job, words in {
        "goldgate_rereview": ("rereview", "--where", "category=a"),
        "goldgate_forget": ("forget", runs[1]["id"]),
        "goldgate_judge_refresh": ("judge", "refresh"),
        "goldgate_audit": ("audit",),
    }.items():
        before = on_disk(staged)
        staged.goldgate(*words)
        history = History(staged.project.policy)
        assert (history.runs[0].job_name, history.runs[0].is_success) == (job, True)
        assert {table for table, _ in on_disk(staged) - before} <= history.assets.keys()
        assert "warehouse" in history.assets
        assert {each for each in history.writes() if each[0] in steps()} <= declared_writes()
    everything = History(staged.project.policy, limit=None).assets["examples"]
    assert {told["dagster/row_count"] for told in everything} == {3, 2, 1}


@pytest.mark.slow
def test_failed_writes_to_queues_do_not_stop_the_publication(stage):
    story = writing_story()
    story.policy["queues"][0]["route"] = ["error"]
    agreed, _ = story.reviewed(), story.reviewed(bob=0)
    story.run(age=0, status="ERROR", error="boom")
    staged, writes = stage(story).ingest(), {"queue_setup", "routing", "adjudication"}
    staged.sandbox.faults.add(Reply(403), on="(POST|PATCH) .*annotation-queues", times=None)
    selected = [*writes, "raw_queues", "calibration_sample", "examples", "golden_dataset"]

    with pytest.raises(GoldgateError, match="403"):
        run_job(staged.project, "goldgate_daily", only=selected)

    history = History(staged.project.policy)
    assert history.runs[0].is_failure
    assert not history.assets.keys() & writes
    assert list(approved(staged)) == [agreed["id"]]


def test_a_failed_publication_leaves_a_fresh_warehouse_and_report(stage):
    story = writing_story()
    story.reviewed()
    staged = stage(story)
    staged.sandbox.faults.add(Reply(403), on="POST .*/examples$", times=None)

    assert "Could not create examples" in staged.goldgate("run", exit_code=1).stderr

    history = History(staged.project.policy)
    assert history.runs[0].is_failure
    assert "golden_dataset" not in history.assets
    assert staged.warehouse("select count(*) from examples") == [(1,)]
    assert (staged.folder / "data" / "report.html").exists()


@pytest.mark.slow
@pytest.mark.parametrize("selected", [["examples", "golden_dataset"], ["golden_dataset"]])
def test_a_failed_check_is_reported_and_stops_the_write(stage, monkeypatch, selected):
    story = writing_story()
    story.reviewed()
    staged = stage(story).ingest()
    never = Check(about="No row exists.", failing="select source_run_id from this", advice="Wait.")
    monkeypatch.setitem(catalog()["examples"].checks, "is_empty", never)

    with pytest.raises(GoldgateError, match="failed its check is_empty"):
        run_job(staged.project, "goldgate_daily", only=selected)

    assert History(staged.project.policy).checks["examples", "is_empty"] is False
    assert approved(staged) == {}


def test_a_host_projects_asset_runs_after_the_table_that_it_needs(stage):
    project = stage(writing_story()).ingest().project
    defs = build_definitions(project.policy, project)

    @dg.asset(deps=[asset_key("rubric")])
    def dashboard():
        pass

    selection = [asset_key("rubric"), asset_key("runs"), dashboard.key]
    result = dg.materialize(
        [*defs.assets, dashboard], selection=selection, resources=defs.resources
    )

    assert {event.asset_key for event in result.get_asset_materialization_events()} >= {*selection}


def test_a_check_launched_alone_never_writes(stage):
    story = writing_story()
    story.reviewed()
    staged = stage(story).ingest()
    defs = build_definitions(staged.project.policy, staged.project)

    def launch(asset):
        checks = dg.AssetSelection.checks_for_assets(asset_key(asset))
        return dg.materialize(
            defs.assets, selection=checks, resources=defs.resources, raise_on_error=False
        )

    assert launch("review_states").get_asset_check_evaluations()[-1].passed
    assert not launch("golden_dataset").success
    assert approved(staged) == {}
