"""Which runs Goldgate queues, how many, and that it queues each once."""

from collections import Counter
from datetime import date, timedelta
from random import Random

import pytest

from goldgate.errors import GoldgateError
from goldgate.queues.enqueue import Entry, enqueue
from goldgate.queues.plan import pending
from goldgate.queues.routing import apply_routing
from goldgate.queues.sampling import fit_under_cap
from goldgate.sandbox import LostReply, Reply
from goldgate.trajectories.production import check_production
from support.openapi import violations
from support.story import Story, uid
from support.webhook import serve_webhook

ADD = r"POST .*/items$"
REASONS = ["error", "judge_user_disagreement", "negative_user_feedback", "low_judge_score"]


def scored(story, name=None, judge=None, user=None, **fields):
    run = story.run(name, **fields)
    if judge is not None:
        story.feedback(run, "correctness", judge, source="model")
    if user is not None:
        story.feedback(run, "thumbs", user, source="api")
    return run


def added(staged, queue):
    items = staged.workspace.items.rows.values()
    ours = (i for i in items if i["queue_id"] == uid("queue", queue) and i["source_type"] == "API")
    return sorted(item.get("run_id") or item["thread_id"] for item in ours)


def ids(*names):
    return sorted(uid("run", name) for name in names)


@pytest.mark.slow
def test_each_run_goes_once_to_the_right_queue_with_its_reasons(stage):
    story = Story(days=20, write=True, routing={"high_risk_categories": ["refund"]})
    story.policy["rubric"] = story.policy["rubric"] | {
        "toxic": {"scale": "binary", "lower_is_better": True, "required": False}
    }
    story.queue("General", route=REASONS, item_type="thread")
    story.queue("Risky", route=REASONS, reviewers=3, high_risk_only=True)
    scored(story, "fine", judge=1, user=1)
    scored(story, "low", judge=0)
    scored(story, "both", judge=0, user=0)
    scored(story, "split", judge=1, user=0)
    scored(story, "crash", status="ERROR")
    scored(story, "risky", judge=0, metadata={"category": "refund"})
    scored(story, "old", judge=0, age=15)
    story.item(scored(story, "already", judge=0))
    story.feedback(story.run("toxic"), "toxic", 1, source="model")
    story.feedback(story.run("clean"), "toxic", 0, source="model")
    story.feedback(story.run("outage"), "correctness", 0, source="model", extra={"error": True})
    for turn in ("turn 1", "turn 2"):
        scored(story, turn, judge=0, thread_id="ann@example.com/7")
    staged = stage(story).ingest()

    preview = {c.subject: c.target for c in pending(staged.project) if c.action == "add"}
    assert preview == {"queue Risky": "1 of 1 runs", "queue General": "6 of 6 runs"}
    assert apply_routing(staged.project) == {"Risky": 1, "General": 6}
    assert added(staged, "Risky") == ids("risky")
    general = [*ids("low", "both", "split", "crash", "toxic"), "ann@example.com/7"]
    assert added(staged, "General") == sorted(general)
    reasons = {row["run_id"]: row["reasons"] for row in staged.rows("from queued_runs")}
    assert reasons[uid("run", "both")] == ["negative_user_feedback", "low_judge_score"]
    assert reasons[uid("run", "split")] == ["judge_user_disagreement", "negative_user_feedback"]

    assert apply_routing(staged.project) == {"Risky": 0, "General": 0}
    posts = [r for r in staged.sandbox.requests if str(r).endswith("/items") and r.body]
    assert [post.query for post in posts] == [{"extend_trace_retention": ["false"]}] * 2
    assert violations(staged.sandbox.requests) == []


def test_every_user_key_and_a_judge_of_threads_can_route_a_run(stage):
    story = Story(write=True, calibration={"user_pass_at": {"stars": 4}})
    story.queue("General", route=["negative_user_feedback", "low_judge_score"])
    for stars in (3, 4):
        story.feedback(story.run(f"{stars} stars"), "stars", stars, source="api")
    story.feedback(scored(story, "one of two", user=0), "stars", 5, source="api")
    story.feedback(scored(story, "changed mind", user=0), "thumbs", 1, source="api")
    story.run("first turn", thread_id="t")
    last = story.run("last turn", thread_id="t")
    story.feedback(last, "correctness", 0, source="model", run_id=None, feedback_thread_id="t")
    staged = stage(story).ingest()
    apply_routing(staged.project)
    assert added(staged, "General") == ids("3 stars", "one of two", "last turn")


@pytest.mark.slow
def test_a_full_sample_shows_in_the_plan_and_holds_back_no_unsafe_run(stage):
    rule = {"name": "verified", "call": "refund", "after": "verify"}
    story = Story(write=True, trajectories={"invariants": [rule]})
    story.queue("Sample", role="calibration", sample_rate=1, daily_cap=0)
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    story.run(outputs={"messages": [{"role": "assistant", "tool_calls": [call]}]})
    staged = stage(story).ingest()
    check_production(staged.project)

    def planned():
        rows = (c for c in pending(staged.project) if c.subject.startswith("queue "))
        return [(c.subject, c.action, c.target, c.is_write) for c in rows]

    assert planned() == [
        ("queue Sample", "hold", "0 of 1 runs", False),
        ("queue Review", "add", "1 of 1 runs", True),
    ]
    story.policy["queues"][1]["daily_cap"] = 1
    staged.use_policy(story.policy)
    assert planned() == [("queue Sample", "add", "1 of 1 runs", True)]


@pytest.mark.slow
def test_caps_follow_throughput_and_let_urgent_runs_go_first(stage):
    rule = {"name": "verified", "call": "refund", "after": "verify"}
    story = Story(
        write=True,
        routing={"high_risk_categories": ["refund"]},
        trajectories={"invariants": [rule]},
    )
    story.queue("Capped", route=["error"], daily_cap=2)
    story.queue("Measured", route=["low_judge_score"])
    for _ in range(20):  # Ten a day for two days, which makes room for thirty.
        story.item(story.run(), ["ann"], queue="Measured")
    for _ in range(25):
        story.item(story.run(), queue="Measured")
        story.item(story.run())
        scored(story, judge=0)
        scored(story, status="ERROR")
    story.item(story.run(), ["ann", "bob"])
    for name in ("first", "second"):
        scored(story, name, status="ERROR", metadata={"category": "refund"})
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    story.run("unsafe", outputs={"messages": [{"role": "assistant", "tool_calls": [call]}]})
    staged = stage(story).ingest()
    check_production(staged.project)

    assert apply_routing(staged.project) == {"Review": 1, "Capped": 2, "Measured": 5}
    assert added(staged, "Capped") == ids("first", "second")
    assert added(staged, "Review") == ids("unsafe")
    assert not any(apply_routing(staged.project).values())


@pytest.mark.slow
def test_a_capped_sample_ignores_scores_and_records_its_probability(stage):
    story = Story(write=True)
    story.queue("Sample", role="calibration", sample_rate=0.5, daily_cap=30)
    story.queue("General", route=["low_judge_score"])
    for n in range(300):
        scored(story, judge=n % 2, age=n % 3)
    staged = stage(story).ingest()
    apply_routing(staged.project)
    staged.ingest()

    sample = staged.rows("from calibration_sample")
    [probability] = {row["inclusion_probability"] for row in sample}
    assert probability == pytest.approx(30 / 200, abs=0.06)
    below = (
        "select run_id from runs where start_time < today() and draw('calibration', run_id) < $p"
    )
    expected = sorted(staged.column(below, p=probability))
    assert added(staged, "Sample") == sorted(row["run_id"] for row in sample) == expected
    assert len(expected) == 30
    assert not set(expected) & set(added(staged, "General"))

    staged.use_policy(story.policy | {"queues": [story.policy["queues"][1] | {"daily_cap": 500}]})
    apply_routing(staged.project)
    by_day = staged.column(
        "select probability from live(raw_draws) where day >= current_date - 2 order by day"
    )
    assert by_day == [probability, probability, 0.5], "a day that is over keeps its probability"


def test_weights_of_a_capped_draw_are_unbiased_for_quiet_and_busy_days():
    rng, today = Random(1), date(2027, 1, 8)
    volumes = {today - timedelta(days=2): 40, today - timedelta(days=1): 200}
    estimated = Counter()
    for _ in range(1500):
        runs = [{"day": day, "draw": rng.random()} for day, n in volumes.items() for _ in range(n)]
        candidates = [run for run in runs if run["draw"] < 0.5]
        chances = fit_under_cap(candidates, dict.fromkeys(volumes, 0.5), 20, today)
        drawn = [run["day"] for run in candidates if run["draw"] < chances[run["day"]]]
        assert len(drawn) == 20
        for day in drawn:
            estimated[day] += 1 / chances[day] / 1500
    assert estimated == pytest.approx(volumes, rel=0.04)


@pytest.mark.slow
def test_failures_neither_double_an_item_nor_lose_its_reasons(stage):
    story = Story(write=True)
    entries = [Entry(story.run()["id"], None, ["error"]) for _ in range(120)]
    staged = stage(story).ingest()
    faults, project = staged.sandbox.faults, staged.project

    faults.add(LostReply(), ADD)
    faults.add(Reply(400), ADD, after=1)
    with pytest.raises(GoldgateError):
        enqueue(project, "Review", [*entries, Entry(uid("expired"), None, ["error"])])
    assert staged.ingest().column("select reasons from queued_runs") == [["error"]] * 100

    enqueue(project, "Review", entries)
    assert added(staged, "Review") == sorted(entry.run_id for entry in entries)
    assert enqueue(project, "Review", entries) == []


@pytest.mark.slow
def test_a_backfill_troubles_nobody_and_a_second_run_writes_nothing(stage):
    with serve_webhook() as webhook:
        story = Story(write=True, alerts={"to": [webhook.url], "backlog_items": 1})
        story.policy["queues"].append({"name": "Errors", "route": ["error"]})
        story.item(story.run())
        crashed = story.run(status="ERROR")
        staged = stage(story)
        items = staged.workspace.items.rows

        staged.goldgate("run", "--from", story.policy["start_date"])
        assert (len(items), webhook.titles) == (1, [])
        assert "1 of 1 runs" in staged.goldgate("plan").output

        staged.goldgate("run")
        assert list(items.values())[-1]["run_id"] == crashed["id"]
        assert webhook.titles == [f"Goldgate, app: backlog ({q})" for q in ("Errors", "Review")]

        seen = len(staged.sandbox.requests)
        staged.goldgate("run")
        again = list(staged.sandbox.requests)[seen:]
        assert [str(r) for r in again if r.method != "GET" and "query" not in r.path] == []
