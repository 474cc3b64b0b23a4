"""Queue health, floods and staffing, from LangSmith's records."""

from datetime import timedelta

import pytest

from goldgate.queues.adjudication import send_to_leads
from goldgate.queues.capacity import room_in
from goldgate.queues.routing import apply_routing
from support.story import Story, days_ago, uid


def at(age, minutes=0):
    return (days_ago(age) + timedelta(minutes=minutes)).isoformat()


@pytest.mark.slow
def test_a_day_by_day_account(stage):
    story = Story()
    story.scenario.rules.append({"id": uid("rule"), "display_name": "Errors"})
    story.item(story.run(age=4), source_rule_id=uid("rule"))
    noise = story.item(story.run(age=4), source_type="UI")
    wanted = story.item(story.run(age=1), reserved_by=[story.person("ann")["ls_user_id"]])
    for bob in (1, 0):
        run = story.run(age=3)
        story.feedback(run, "correctness", 1, by="ann", age=2)
        story.feedback(run, "correctness", bob, by="bob", age=2)
        story.item(run, ["ann", "bob"], last_reviewed_time=at(2))
    story.feedback(run, "correctness.final", 1, by="lead", age=1)
    staged = stage(story).ingest()
    staged.workspace.remove_item(noise["id"])
    staged.workspace.update_item(wanted["id"], reserved_by=[story.person("bob")["ls_user_id"]])
    staged.ingest()

    days = staged.rows("from queue_health order by day")
    column = lambda name: [day[name] for day in days]  # noqa: E731
    assert column("inflow") == [0, 2, 2, 0, 1, 0]
    assert column("completed") == [0, 0, 0, 2, 0, 0]
    assert column("removed") == [0, 0, 0, 0, 0, 1]
    assert column("backlog") == [0, 2, 4, 2, 3, 2]
    assert column("oldest_age_days") == [None, 0, 1, 2, 3, 4]
    assert days[3]["median_hours_to_complete"] == pytest.approx(24, abs=0.01)
    assert days[3]["dispute_rate"] == 0.5
    assert days[4]["median_hours_to_adjudicate"] == pytest.approx(24, abs=0.01)
    sources = staged.column("select source from queue_inflow where day = $d", d=days[1]["day"])
    assert sources == ["by hand", "rule Errors"]
    assert staged.column("select lapsed_reservations from queue_backlog") == [0, 1]


@pytest.mark.slow
def test_what_goldgate_queues_counts_at_once_and_is_no_flood(stage):
    story = Story(days=20, write=True)
    story.queue("Leads", role="adjudication")
    for age in range(1, 20):
        story.item(story.run(age=age), ["lead"], "Leads")
    for _ in range(15):
        story.reviewed(bob=0)
        story.reviewed(ann=0, bob=0)
    staged = stage(story).ingest()
    assert staged.column("select distinct status from lead_backlog") == ["unqueued"]
    send_to_leads(staged.project)

    def account():
        [row] = staged.rows("from queue_status where queue = 'Leads'")
        return [row[name] for name in ("open_before", "added", "completed", "removed", "open")]

    for _ in ("before the queue is read again", "and after"):
        assert account() == [0, 43, 13, 0, 30]
        assert staged.column("select distinct status from lead_backlog") == ["queued"]
        assert not staged.rows("from queue_health where is_flood and queue = 'Leads'")
        staged.ingest()
    figures = {row["figure"]: row["value"] for row in staged.rows("from staffing")}
    assert (figures["open disputes"], figures["open corrections"]) == (15, 15)
    assert figures["work in the backlog"] == 30 * 10 / 60
    # Thirty are open, and the leads completed 13 in 14 days.
    assert figures["time to clear the backlog"] == pytest.approx(30 * 14 / 13)
    assert staged.column("select max(days_to_clear) from queue_status") == [30 * 14 / 13]


@pytest.mark.slow
def test_each_queue_is_told_whether_it_keeps_up(stage):
    story = Story(days=30)
    ages = {  # Of the items that are open, and of those that were completed two days ago.
        "keeping_up": ([1], [3] * 5),
        "catching_up": ([20] * 4, [20] * 3),
        "falling_behind": ([3] * 9, [20]),
        "stalled": ([9], []),
        "not_started": ([1], []),
    }
    for name, (waiting, done) in ages.items():
        story.queue(name)
        for age in waiting:
            story.item(story.run(age=age), queue=name)
        for age in done:
            story.item(story.run(age=age), ["ann"], name, last_reviewed_time=at(2))
    queues = stage(story).ingest().rows("from queue_status")
    assert {q["queue"]: q["verdict"] for q in queues} == {"Review": "keeping_up"} | {
        name: name for name in ages
    }
    assert all(q["open_before"] + q["added"] - q["completed"] == q["open"] for q in queues)


def test_a_flood_is_given_its_likely_cause(stage):
    story = Story(days=30)
    story.scenario.rules += [{"id": uid(n), "display_name": n} for n in ("Low", "All")]

    def add(age, count, rule="Low", scores=None, **fields):
        for n in range(count):
            run = story.run(age=age, **fields)
            story.feedback(run, "helpfulness", scores or (5, 5, 2)[n % 3], source="model")
            story.item(run, source_rule_id=uid(rule))

    for age in range(30):
        add(age, 3)
    add(9, 30, scores=1)
    add(6, 30, status="ERROR", scores=1)
    add(3, 30, rule="All", scores=5)
    floods = stage(story).ingest().rows("from queue_health where is_flood order by day")
    assert [(flood["flood_cause"], flood["flood_source"]) for flood in floods] == [
        ("judge_outage", "rule Low"),
        ("error_spike", "rule Low"),
        ("one_rule", "rule All"),
    ]


def test_staffing_is_measured_and_a_rushing_reviewer_adds_no_capacity(stage):
    story = Story(days=2)
    story.queue("Sample", role="calibration", reviewers=3, sample_rate=0.1)
    for n in range(60):
        run = story.run(age=1 + n % 2)
        if n < 40:
            panel = {"ann": 4, "bob": 4, "cy": 4} if n < 20 else {"ann": 4, "zip": 0.2}
            for who, minutes in panel.items():
                score = int(who != "bob" or n >= 8)
                story.feedback(run, "correctness", score, by=who).update(
                    dict.fromkeys(("created_at", "modified_at"), at(1, 1 + n * minutes))
                )
            story.item(run, panel)
    staged = stage(story).ingest()
    rows = staged.rows("from staffing")
    found = {row["figure"]: (pytest.approx(row["value"]), row["basis"]) for row in rows}
    assert found["runs"] == (30, "measured")
    assert found["Review: rule"] == (2 / 3, "measured")
    assert found["Sample: goldgate calibration_sample"] == (0.1, "assumed")
    assert found["time for a review"] == (4, "measured")
    assert found["time for a dispute"] == (10, "assumed")
    assert found["dispute rate"] == (0.2, "measured")
    assert found["zip@example.com is too fast to count on"] == (0.2, "measured")
    assert found["reviewers available"] == (3, "measured")
    hours = (20 * (2 * 4 + 2) + 3 * (3 * 4 + 2)) / 60
    assert found["people needed"] == (hours * 1.25 / (5 * 5 / 7), "computed")
    assert found["each 1% of runs judged"] == (9 * 0.0065, "computed")
    # Forty items in two days, less the half of twenty that was rushed.
    assert "15.0 completed a day" in room_in(staged.project, staged.project.policy.queues[0]).basis


@pytest.mark.slow
def test_catching_up_on_a_week_of_runs_does_not_inflate_the_share_routed(stage):
    story = Story(write=True)
    story.queue("Errors", route=["error"])
    for age in range(1, 6):
        for status in ("ERROR", "SUCCESS", "SUCCESS", "SUCCESS"):
            story.run(age=age, status=status)
    staged = stage(story).ingest()
    apply_routing(staged.project)
    for item in list(staged.workspace.items.rows.values()):
        staged.workspace.update_item(item["id"], added_at=at(1))
    share = "select value from staffing where figure = 'Errors: goldgate error'"
    assert staged.ingest().column(share) == [0.25]


def test_the_demos_flood_and_pace_are_found(demo):
    truths = demo.truths
    floods = demo.query(
        "select queue, day, flood_cause, flood_source from queue_health where is_flood"
    )
    assert (
        truths.flood_queue,
        truths.flood_day,
        "judge_outage",
        f"rule {truths.flood_rule}",
    ) in floods
    # The bad release really does fill the queues.
    assert len([day for _, day, *_ in floods if day < truths.bad_version_ships]) <= 1
    [(minutes,)] = demo.query("select value from staffing where figure = 'time for a review'")
    assert minutes == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize("queues", [[], [{"name": "Review", "route": ["error"]}]])
def test_a_project_without_reviews_has_nothing_to_report(stage, queues):
    story = Story(write=True)
    story.policy["queues"] = queues
    if not queues:
        story.run()
    staged = stage(story).ingest()
    assert not any(staged.column("select inflow + backlog from queue_health"))
    assert not any(staged.column("select value from staffing where section = 'result'"))
    assert not any(apply_routing(staged.project).values())
