"""What wakes the sensor, and what a quiet tick costs."""

import time
from types import SimpleNamespace

import dagster as dg
import pytest

from goldgate.automation import decisions
from goldgate.errors import GoldgateError
from goldgate.ingest import workspace
from goldgate.orchestration import ticks
from goldgate.orchestration.scope import Scope
from goldgate.sandbox import Reply, Stall
from support.golden import decide, writing_story
from support.openapi import violations


class Ticker:
    """Each tick starts afresh from the cursor, as after a restart."""

    def __init__(self, staged):
        self.staged, self.cursor = staged, None
        self.instance = dg.DagsterInstance.ephemeral()
        [self.sensor] = decisions.definitions(Scope(staged.project.policy)).sensors
        workspace.read_project(staged.project)
        workspace.read_queues(staged.project)

    def launches(self):
        self.staged.sandbox.requests.clear()
        resources = {"goldgate": dg.ResourceDefinition.hardcoded_resource(self.staged.project)}
        with dg.build_sensor_context(self.instance, self.cursor, resources=resources) as context:
            result = self.sensor.evaluate_tick(context)
        self.cursor = result.cursor or self.cursor
        self.said = result.skip_message or result.run_requests[0].tags[ticks.WHY]
        return bool(result.run_requests)


@pytest.mark.parametrize(("finals", "has_time_bounds"), [(3, True), (450, True), (150, False)])
def test_each_change_launches_once(stage, finals, has_time_bounds):
    story = writing_story()
    run = story.run()
    item = story.item(run)
    rows = [story.feedback(run, "correctness.final", 1, by="lead") for _ in range(finals)]
    story.person("ann"), story.person("bob")
    staged = stage(story, feedback_time_bounds=has_time_bounds)
    ticker, live = Ticker(staged), staged.workspace
    assert ticker.launches()
    assert not ticker.launches()
    assert len(staged.sandbox.requests) <= (5 if has_time_bounds else 8)
    assert violations(staged.sandbox.requests) == []

    live.add_feedback({"run_id": run["id"], "key": "correctness", "score": 1})
    assert not ticker.launches()
    reasons = []
    for change in (
        lambda: live.delete_feedback(rows[1]["id"]),
        lambda: live.edit_feedback(rows[0]["id"], score=0),
        lambda: decide(staged, run, "exclude", score=1),
        lambda: [live.complete_item(item["id"], f"{name}@example.com") for name in ("ann", "bob")],
    ):
        change()
        assert ticker.launches()
        reasons.append(ticker.said.split(" was ")[0])
        assert not ticker.launches()
    assert reasons == ["A final", "A final", "A final", "A review"]
    assert ticker.said == "No new final or review."


def test_nothing_is_missed_through_an_outage_or_a_failed_run(stage, monkeypatch):
    story = writing_story()
    run = story.run()
    staged = stage(story)
    ticker = Ticker(staged)
    ticker.launches()
    decide(staged, run, "correctness", score=1)

    staged.sandbox.faults.add(Reply(503))
    with pytest.raises(GoldgateError, match="503"):
        ticker.launches()
    going = ticker.instance.add_run(dg.DagsterRun(decisions.JOB_NAME))
    assert not ticker.launches()
    ticker.instance.report_run_failed(going)
    assert ticker.launches()
    assert not ticker.launches()
    monkeypatch.setattr(ticks, "_SECONDS_BEFORE_RETRY", 0)
    assert ticker.launches()


def test_the_wait_doubles_with_each_failure_and_a_cancelled_run_stays_so(stage, monkeypatch):
    ticker = Ticker(stage(writing_story()))
    ticker.launches()

    def ends(status):
        ticker.instance.add_run(dg.DagsterRun(decisions.JOB_NAME, status=status))

    def launches_after(seconds):
        monkeypatch.setattr(ticks, "time", SimpleNamespace(time=lambda: time.time() + seconds))
        return ticker.launches()

    for wait in (60, 120, 240, 480, 960, 1920, 3840, 3840):
        ends(dg.DagsterRunStatus.FAILURE)
        assert [launches_after(wait - 20), launches_after(wait + 1)] == [False, True]
    ends(dg.DagsterRunStatus.CANCELED)
    assert not launches_after(86_400)
    ends(dg.DagsterRunStatus.FAILURE)
    assert launches_after(61)


def test_a_tick_ends_while_langsmith_stalls(stage, monkeypatch):
    staged = stage(writing_story())
    ticker = Ticker(staged)
    monkeypatch.setitem(decisions._IMPATIENT, "timeout_seconds", 0.2)
    staged.sandbox.faults.add(Stall(90))
    with pytest.raises(GoldgateError):
        ticker.launches()
    assert ticker.launches()
