"""The ranking of what to review, the budget of hours, second opinions and known answers."""

import shutil
from collections import Counter

import pytest
from pydantic import ValidationError

from goldgate.automation import decisions
from goldgate.cli.running import run_job
from goldgate.policy import Policy
from goldgate.queues.routing import apply_routing, plan_routing
from support.story import Story, days_ago, uid

RUBRIC = {"correctness": {"scale": "binary"}}


def items_in(staged, queue):
    items = staged.workspace.items.rows.values()
    return [item for item in items if item["queue_id"] == uid("queue", queue)]


@pytest.mark.slow
def test_a_weekly_budget_feeds_the_sample_first_and_stops_at_a_backlog(stage):
    assumed = {"review_minutes": 6, "dispute_rate": 0}
    story = Story(RUBRIC, write=True, routing={"weekly_hours": 21}, staffing=assumed)
    story.queue("Flagged", route=["error"])
    story.queue("Sample", role="calibration", sample_rate=0.1)
    for _ in range(100):
        story.run(status="ERROR")
    for _ in range(110):  # 22 hours of work for two reviewers, left open by a rule.
        story.item(story.run(age=20))
    staged = stage(story).ingest()

    def planned(hours):
        staged.use_policy(story.policy | {"routing": {"weekly_hours": hours}})
        return {batch.queue.name: len(batch.entries) for batch in plan_routing(staged.project)}

    drawn = planned(700)["Sample"]
    assert 4 < drawn < 20
    assert planned(35) == {"Sample": drawn, "Flagged": 50 - drawn}
    assert planned(21) == {"Sample": drawn, "Flagged": 0}
    assert planned(2.8) == {"Sample": 4, "Flagged": 0}
    assert apply_routing(staged.project)["Sample"] == 4
    assert apply_routing(staged.project)["Sample"] == 0
    chances = staged.ingest().column("select inclusion_probability from calibration_sample")
    assert len(chances) == 4
    assert min(chances) == max(chances) < 0.1


@pytest.mark.slow
def test_work_that_a_rule_added_comes_out_of_the_budget_even_once_it_is_done(stage):
    assumed = {"review_minutes": 6, "dispute_rate": 0}
    story = Story(RUBRIC, write=True, routing={"weekly_hours": 7}, staffing=assumed)
    story.queue("Flagged", route=["error"])
    for _ in range(12):
        story.run(status="ERROR")
    for age in (1, 1, 1, 2):  # Yesterday's three took 36 of the day's 60 minutes.
        story.reviewed(age=age)

    [batch] = plan_routing(stage(story).ingest().project)
    assert len(batch.entries) == 4


@pytest.mark.slow
def test_the_next_hours_are_shown_and_queued_only_on_request(stage):
    story = Story(RUBRIC, write=True, staffing={"review_minutes": 10, "dispute_rate": 0})
    crashes = [story.run(status="ERROR")["id"] for _ in range(2)]
    for _ in range(5):
        story.feedback(story.run(), "correctness", 0, source="model")
    story.feedback(story.run(), "correctness", 1, source="model")
    staged = stage(story).ingest()

    ranked = staged.column("select reason from review_candidates order by position")
    shown = staged.goldgate("queue", "next", "--hours", "1").output

    assert ranked == ["error"] * 2 + ["low_judge_score"] * 5
    assert all(run_id in shown for run_id in crashes)
    assert (shown.count("low_judge_score"), items_in(staged, "Review")) == (1, [])
    assert "about 1.0 hours. Runs that are left waiting: 4." in shown
    assert "takes about 20 minutes" in staged.goldgate("queue", "next", "--hours", ".1").output
    assert "not a number" in staged.goldgate("queue", "next", "--hours", "nan", exit_code=2).output
    staged.goldgate("queue", "next", "--hours", "1", "--yes")
    assert len(items_in(staged, "Review")) == 3
    assert staged.column("select count(*) from review_candidates") == [4]


def answer(story, run, score, by, queue):
    story.feedback(run, "correctness", score, by=by)
    story.item(run, [by], queue)


def lone_passes(**policy):
    """The judge is right on the sample, and fails four of the 40 runs that Ann passed alone."""
    story = Story(RUBRIC, write=True, **policy)
    story.queue("Sample", role="calibration")
    story.queue("Alone")
    story.queue("Second", route=["second_opinion"])
    judged = {}
    for number in range(80):
        run, is_sampled = story.run(), number < 40
        judged[run["id"]] = verdict = int(number % (3 if is_sampled else 10) > 0)
        story.feedback(run, "correctness", verdict, source="model")
        answer(story, run, verdict if is_sampled else 1, "ann", "Sample" if is_sampled else "Alone")
    return story, judged


@pytest.mark.slow
def test_a_doubted_lone_pass_waits_for_a_second_person_even_under_the_sensor(stage):
    story, judged = lone_passes(routing={"spot_check_share": 0.2})
    staged = stage(story).ingest()
    run_job(staged.project, decisions.JOB_NAME)

    asked = {row["run_id"]: row["reasons"] for row in staged.rows("from queued_runs")}
    doubted = [run for run, reasons in asked.items() if "second_opinion" in reasons]
    assert [judged[run] for run in doubted] == [0] * 4
    assert 2 < Counter(reasons[0] for reasons in asked.values())["spot_check"] < 16
    assert set(staged.column("select run_id from review_states where state = 'pending'")) == set(
        asked
    )
    published = set(staged.column("select source_run_id from raw_publications"))
    assert published
    assert published.isdisjoint(asked)
    assert apply_routing(staged.project) == {"Second": 0}


@pytest.mark.slow
def test_flagged_runs_leave_room_for_checks_and_pay_for_them_the_next_day(stage):
    assumed = {"review_minutes": 6, "dispute_rate": 0}
    story, _ = lone_passes(routing={"weekly_hours": 7, "spot_check_share": 0}, staffing=assumed)
    story.queue("Flagged", route=["error"])
    for _ in range(30):
        story.run(status="ERROR")
    staged = stage(story).ingest()

    assert apply_routing(staged.project) == {"Flagged": 10, "Second": 4}
    assert apply_routing(staged.project) == {"Flagged": 0, "Second": 0}

    aged = "select * replace (observed_at - interval 1 day as observed_at) from raw_queueings"
    yesterday = staged.project.tables.arrow(aged)
    shutil.rmtree(staged.project.lake.root / "raw_queueings")
    staged.reopen()
    staged.project.lake.append("raw_queueings", yesterday)
    for item in items_in(staged, "Second"):
        staged.workspace.update_item(item["id"], added_at=story.moment(days_ago(1)))
    staged.ingest()
    assert apply_routing(staged.project) == {"Flagged": 10 - 4, "Second": 0}


@pytest.mark.slow
def test_only_another_person_gives_a_second_opinion(stage):
    story = Story(RUBRIC, write=True)
    story.queue("Alone")
    story.queue("Second", route=["second_opinion"])
    for name, by, score in [("upheld", "bob", 1), ("contested", "bob", 0), ("again", "ann", 1)]:
        run = story.run(name)
        answer(story, run, 1, "ann", "Alone")
        answer(story, run, score, by, "Second")
    staged = stage(story).ingest()

    assert dict(map(dict.values, staged.rows("select run_id, state from review_states"))) == {
        uid("run", "upheld"): "agreed",
        uid("run", "contested"): "disputed",
        uid("run", "again"): "pending",
    }
    assert apply_routing(staged.project) == {"Second": 1}


@pytest.mark.slow
def test_known_answers_score_each_person_and_touch_nothing_else(stage):
    story = Story(RUBRIC, write=True, routing={"known_answers": 2})
    story.queue("Onboarding", route=["known_answer"])
    story.queue("Round", route=["known_answer"])
    runs = [story.reviewed(ann=1, bob=0, age=4) for _ in range(6)]
    for run, final in zip(runs, [0, 0, 1, 1, 1, 1], strict=True):
        story.feedback(run, "correctness.final", final, by="lead")
    for run, score in zip(runs[1:4], [1, 1, 0], strict=True):
        story.item(
            run, ["new", "ann"], "Round", added_at=runs[0]["start_time"].replace("T12", "T20")
        )
        story.feedback(run, "correctness", score, by="new", age=1, comment="I would say otherwise")
        story.feedback(run, "correctness", 0, by="ann", age=1)
    staged = stage(story).ingest()

    [scored] = staged.rows("from reviewer_checks")
    assert (scored["reviewer"], scored["n_runs"], scored["n_right"]) == ("new@example.com", 3, 1)
    assert set(scored["wrong_run_ids"]) == {runs[1]["id"], runs[3]["id"]}
    staged.steps("warehouse")
    assert "1 of 3" in staged.goldgate("queue", "checks").output
    answers = staged.rows("select reviewer, sum(score) as total from answers group by all")
    assert dict(map(dict.values, answers)) == {"ann@example.com": 6, "bob@example.com": 0}
    assert staged.column("select distinct state from review_states") == ["adjudicated"]
    assert staged.column("select count(*) from feedback where role = 'reviewer'") == [12]
    accounted = staged.column("select sum(n_rows) from feedback_usage")
    assert accounted == [len(staged.workspace.feedback.rows)]

    assert apply_routing(staged.project)["Onboarding"] == 2
    assert {item["run_id"] for item in items_in(staged, "Onboarding")} == {
        runs[0]["id"],
        runs[5]["id"],
    }
    assert apply_routing(staged.project)["Onboarding"] == 0


@pytest.mark.slow
def test_a_run_can_be_a_check_again_after_it_was_sent_back(stage):
    story = Story(RUBRIC)
    story.queue("First", route=["known_answer"])
    story.queue("Next", route=["known_answer"])
    run = story.reviewed(ann=1, bob=0, age=5)
    story.feedback(run, "correctness.final", 1, by="lead")
    for queue, age, by in [("First", 4, "cat"), ("Review", 3, "dan"), ("Next", 2, "eve")]:
        story.item(run, [by], queue, added_at=story.moment(days_ago(age)))
        story.feedback(run, "correctness", 1, by=by, age=age)

    scored = stage(story).ingest().column("select reviewer from reviewer_checks order by 1")
    assert scored == ["cat@example.com", "eve@example.com"]


@pytest.mark.slow
def test_an_item_of_a_file_is_never_looked_for_in_langsmith(stage):
    files, dataset = [{"path": "labels.csv"}], {"review_after_days": 1}
    story = Story(RUBRIC, write=True, files=files, dataset=dataset)
    story.queue("Onboarding", route=["known_answer"])
    staged = stage(story)
    (staged.folder / "labels.csv").write_text(
        "id,output,key,rater,score,date\n"
        f"ticket-7,It ships today,correctness,ann,0,{days_ago(3):%F}\n"
        f"ticket-7,It ships today,correctness.final,lead@example.com,1,{days_ago(3):%F}\n"
    )
    staged.ingest().steps("routing", "reviews_by_age")
    said = staged.goldgate("rereview", "--where", "run_id=ticket-7", "--dry-run").output

    assert "as LangSmith has no trace of them" in said
    assert not [each for each in staged.sandbox.requests if "ticket-7" in str(each.body)]


def test_a_check_has_a_queue_of_its_own():
    story = Story()
    story.queue("Mixed", route=["error", "known_answer"])
    with pytest.raises(ValidationError, match="a queue of its own"):
        Policy.model_validate(story.policy)
