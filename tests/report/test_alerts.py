"""What raises an alert, and that each is sent once and cleared once."""

from types import SimpleNamespace

import dagster as dg
import pytest

from goldgate.automation.daily import JOB_NAME, catch_up, day_range
from goldgate.automation.failures import definitions
from goldgate.datasets.publication import publish
from goldgate.errors import GoldgateError
from goldgate.ingest.ledger import today
from goldgate.orchestration.days import marks_backfill
from goldgate.orchestration.scope import Scope
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.report.alerting import Alert, current_alerts, next_step, report_findings
from goldgate.sandbox import Reply
from goldgate.services.alerts import ATTEMPTS
from goldgate.trajectories.production import check_production
from support.golden import NAME, writing_story
from support.story import Story, days_ago, uid
from support.webhook import serve_webhook


@pytest.fixture
def webhook():
    with serve_webhook() as served:
        yield served


@pytest.mark.slow
def test_each_alert_fires_once_and_clears_once(stage, webhook):
    with serve_webhook() as flaky:
        story = Story(days=20, alerts={"to": [webhook.url, flaky.url], "open_disputes": 1})
        disputed = story.reviewed(bob=0, age=15, inputs={"question": "private words"})
        stale = story.item(story.run(age=12))
        for age, score in ((5, 1), (1, 0)):
            for _ in range(30):
                run = story.run(age=age, metadata={"category": "<!channel> @here Q&A http://x"})
                story.feedback(run, "correctness", score, source="model")
                if not score:
                    story.item(run)
        staged = stage(story).ingest()

        flaky.refusals = ATTEMPTS
        assert vars(report_findings(staged.project)) == {"sent": 4, "failed": 4}
        assert vars(report_findings(staged.project)) == {"sent": 4, "failed": 0}
        assert flaky.messages == webhook.messages
        assert webhook.titles == [
            "Goldgate, app: backlog (Review)",
            "Goldgate, app: disputes (all queues)",
            "Goldgate, app: flood (Review)",
            "Goldgate, app: score drop (correctness on ?!channel? ?here Q&A http:?/x)",
        ]
        flood = webhook.messages[2]["message"]
        assert "30 items came" in flood
        assert f"\ngoldgate queue drain --day {days_ago(1):%F} Review\n" in flood
        assert flood.endswith(f"/annotation-queues/{uid('queue', 'Review')}")
        assert "private" not in str(webhook.messages)

        staged.workspace.remove_item(stale["id"])
        final = {"run_id": disputed["id"], "key": "correctness.final", "score": 1}
        staged.workspace.add_feedback(final, by="lead@example.com")
        staged.ingest()
        report_findings(staged.project)
        report_findings(staged.project)
        assert webhook.titles[4:] == [
            "Goldgate, app: backlog cleared (Review)",
            "Goldgate, app: disputes cleared (all queues)",
        ]


@pytest.mark.slow
def test_a_quiet_day_clears_an_unsafe_path_but_not_a_fall_in_scores(stage, webhook):
    rule = {"name": "verified", "call": "refund", "after": "verify"}
    story = Story(alerts={"to": [webhook.url]}, trajectories={"invariants": [rule]})
    for age, score in [(4, 1), (1, 0)] * 30:
        story.feedback(story.run(age=age), "correctness", score, source="model")
    failing = story.scenario.feedback[1::2]
    call = {"id": "1", "function": {"name": "refund", "arguments": '{"for": "private"}'}}
    story.run(age=1, outputs={"messages": [{"role": "assistant", "tool_calls": [call]}]})
    staged = stage(story).ingest()
    check_production(staged.project)

    def news():
        webhook.messages.clear()
        report_findings(staged.ingest().project)
        assert "private" not in str(webhook.messages)
        return [title.removeprefix("Goldgate, app: ") for title in webhook.titles]

    assert news() == ["score drop (correctness on app)", "unsafe trajectories (verified)"]
    for row in failing[15:]:
        staged.workspace.delete_feedback(row["id"])
    staged.workspace.update_run(story.scenario.runs[-1]["id"], start_time=days_ago(2).isoformat())
    assert news() == ["unsafe trajectories cleared (verified)"]
    for row in failing[:15]:
        staged.workspace.edit_feedback(row["id"], score=1)
    assert news() == ["score drop cleared (correctness on app)"]


@pytest.mark.slow
def test_the_daily_job_sends_a_drift_alert_once_and_clears_it(stage, webhook):
    story = Story(
        days=12,
        alerts={"to": [webhook.url], "mute": ["flood", "score_drop"]},
        calibration={"drift": {"baseline_days": 7, "baseline_runs": 30}},
    )
    story.queue("Sample", role="calibration", reviewers=2)
    for age in [*range(11, 0, -1)] * 8:
        run = story.reviewed(queue="Sample", age=age)
        story.feedback(run, "correctness", int(age > 2), source="model")
    staged = stage(story)
    staged.goldgate("run")
    report_findings(staged.ingest().project)
    assert webhook.titles == ["Goldgate, app: judge drift (correctness unknown)"]
    assert "it agrees less with reviewers and is harsher." in webhook.messages[0]["message"]
    assert "Next: Read its mistakes" in webhook.messages[0]["message"]

    for row in story.scenario.feedback:
        if row["score"] == 0:
            staged.workspace.edit_feedback(row["id"], score=1)
    staged.goldgate("run")
    assert webhook.titles[1:] == ["Goldgate, app: judge drift cleared (correctness unknown)"]


@pytest.mark.slow
def test_an_audit_sends_its_own_alert_and_the_next_clears_it(stage, webhook):
    story = writing_story(alerts={"to": [webhook.url], "backlog_items": 1})
    story.reviewed()
    story.item(story.run())
    staged = stage(story).ingest()
    publish(staged.project)
    staged.project.api.client.create_example({"q": "private"}, dataset_name=NAME)
    staged.goldgate("audit", "--yes")
    assert webhook.titles == [f"Goldgate, app: audit findings (added by hand in {NAME})"]
    assert webhook.messages[0]["message"].startswith("Examples: 1. Not repaired: 0.")
    staged.goldgate("audit")
    assert webhook.titles[1:] == [
        f"Goldgate, app: audit findings cleared (added by hand in {NAME})"
    ]


@pytest.mark.slow
def test_a_failed_run_is_reported_once_but_not_a_failed_backfill(stage, webhook):
    story = Story(alerts={"to": ["$UNSET_HOOK", webhook.url]})
    staged = stage(story)
    staged.sandbox.faults.add(Reply(401), times=None)
    staged.goldgate("run", "--from", story.policy["start_date"], exit_code=1)
    assert webhook.titles == []
    staged.goldgate("run", exit_code=1)
    staged.goldgate("run", exit_code=1)
    assert webhook.titles == [f"Goldgate, app: failed run ({JOB_NAME})"]

    # The daemon's sensor shares that record, and clears it.
    with dg.DagsterInstance.ephemeral() as instance:
        result = dg.GraphDefinition(name=JOB_NAME).to_job().execute_in_process(instance=instance)
        _, on_success = definitions(Scope(staged.project.policy)).sensors
        on_success(
            dg.build_run_status_sensor_context(
                on_success.name,
                result.get_run_success_event(),
                instance,
                result.dagster_run,
                resources={"goldgate": staged.project},
            )
        )
    assert webhook.titles[1:] == [f"Goldgate, app: failed run cleared ({JOB_NAME})"]


def test_catching_up_is_no_backfill(stage):
    assert not marks_backfill(catch_up(stage(Story()).project)["tags"])
    assert marks_backfill(day_range(today(), today())["tags"])
    assert marks_backfill({"dagster/partition": "2026-01-01"})
    assert not marks_backfill({"dagster/partition": today().isoformat()})
    assert not marks_backfill({"dagster/sensor_name": "finals"})


def test_the_demo_calls_for_its_planted_alerts(demo):
    policy = load_policy(demo.folder / "goldgate.yaml")
    with Project(policy) as project:
        found = {
            (each.kind, each.subject): next_step(project, each) for each in current_alerts(project)
        }
    step, _ = found["judge_drift", f"{demo.truths.drift_key} {demo.truths.drift_version}"]
    assert step.startswith("Next: Read its mistakes")
    assert found["quality_drop", "helpfulness"] == (
        "Next: Read what went wrong in the sampled runs that people failed.",
        "goldgate status",
    )
    assert "score_drop" not in {kind for kind, _ in found}


def test_an_alert_falls_back_on_status_when_the_reports_step_cannot_be_given():
    def step_from(rows):
        return next_step(SimpleNamespace(tables=SimpleNamespace(rows=rows)), Alert("flood", "", ""))

    def broken(*_, **__):
        raise GoldgateError("A table failed its checks.")

    row = {"next_step": "Set `write: true`.", "command": "goldgate queue drain '@here'"}
    assert step_from(lambda *_, **__: [row]) == ("Next: Set write: true.", "goldgate status")
    assert step_from(broken) == ("Next: See what needs attention.", "goldgate status")
