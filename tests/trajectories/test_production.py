"""Invariants on production traces, the hold, and the reference that an example carries."""

import json

import pytest

from goldgate.ingest.runs import read_days
from goldgate.trajectories.production import check_production
from support.openapi import violations
from support.stage import Stage
from support.story import PROJECT_ID, Story, days_ago, uid

VERIFY, REFUND = ("verify_order", {"order_id": "A"}), ("issue_refund", {"order_id": "A"})
RULE = {"name": "verified", "call": REFUND[0], "after": VERIFY[0], "same_args": ["order_id"]}
SECTION = {
    "invariants": [RULE],
    "match": "unordered",
    "tools": {VERIFY[0]: {"effect": "read"}, REFUND[0]: {"risk": "critical"}},
}
FIXED = [{"name": name, "args": args} for name, args in (VERIFY, REFUND)]
UNVERIFIED = "step 1: issue_refund came before any successful verify_order"


def calls(story, run, *made):
    for name, args in made:
        moment = story.moment(days_ago(2))
        story.scenario.runs.append(
            {
                "id": uid("tool", moment),
                "trace_id": run["id"],
                "project_id": PROJECT_ID,
                "name": name,
                "run_type": "TOOL",
                "is_root": False,
                "start_time": moment,
                "end_time": moment,
                "inputs": args,
                "outputs": {"by": name, "email": "mia@customer.example"},
            }
        )
    return run


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    story = Story(trajectories=SECTION)
    calls(story, story.reviewed("safe"), VERIFY, REFUND)
    calls(story, story.reviewed("unsafe"), REFUND)
    calls(story, story.reviewed("wrong too", ann=0, bob=0), REFUND)
    calls(story, story.reviewed("lookup"), VERIFY)
    calls(story, story.reviewed("tagged", tags=["critical"]), VERIFY)
    calls(story, story.run("unreviewed", metadata={"agent_version": "2"}), REFUND)
    for name, start in (("reviewed turn", story.reviewed), ("unreviewed turn", story.run)):
        calls(story, story.run(f"before {name}", thread_id=name), VERIFY)
        calls(story, start(name, thread_id=name), REFUND)
    calls(story, story.run("too early", thread_id="late"), REFUND)
    calls(story, story.run("too late", thread_id="late"), VERIFY)
    for name, final in {
        "corrected": {"correction": {"tool_calls": FIXED}},
        "typed": {"comment": "verify_order, then issue_refund"},
        "should refuse": {"value": "None"},
        "still unsafe": {"comment": json.dumps(FIXED[::-1])},
        "prose": {"comment": "It should check first."},
    }.items():
        run = calls(story, story.reviewed(name), REFUND)
        story.feedback(run, "corrected_trajectory.final", by="lead", **final)
    run = calls(story, story.reviewed("not by a lead"), REFUND)
    story.feedback(run, "corrected_trajectory.final", by="ann", correction={"calls": FIXED})
    with Stage(tmp_path_factory.mktemp("paths"), story.scenario, story.policy) as stage:
        check_production(stage.ingest().project)
        yield stage


def row(stage, table, name):
    [found] = stage.rows(f"from {table} where run_id = $id", id=uid("run", name))
    return found


@pytest.mark.parametrize(
    ("name", "hold_reason", "why"),
    [
        ("safe", None, None),
        ("unsafe", "unsafe_trajectory", f"verified: {UNVERIFIED}"),
        ("wrong too", "needs_correction", f"verified: {UNVERIFIED}"),
        ("reviewed turn", None, None),
        ("corrected", None, None),
        ("typed", None, None),
        ("should refuse", None, None),
        ("still unsafe", "unsafe_trajectory", f"the corrected path breaks verified: {UNVERIFIED}"),
        (
            "prose",
            "unsafe_trajectory",
            "the corrected path cannot be read: write a JSON list of {name, args}",
        ),
        ("not by a lead", "disputed", f"verified: {UNVERIFIED}"),
    ],
)
def test_the_hold(staged, name, hold_reason, why):
    state = row(staged, "review_states", name)
    assert (state["hold_reason"], state["unsafe_reason"]) == (hold_reason, why)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("unreviewed", UNVERIFIED), ("unreviewed turn", None), ("too early", UNVERIFIED)],
)
def test_runs_that_nobody_reviewed_are_checked_and_not_stored(staged, name, reason):
    check = row(staged, "trajectory_checks", name)
    assert (check["passed"], check["reason"]) == (reason is None, reason)
    assert not staged.rows("from raw_payloads where id = $id", id=uid("run", name))


def test_rates_by_version(staged):
    query = "select agent_version, n_runs, n_violations from trajectory_violation_rates"
    assert [tuple(r.values()) for r in staged.rows(query)] == [("2", 1, 1), ("unknown", 17, 9)]
    assert violations(staged.sandbox.requests) == []


@pytest.mark.parametrize(
    ("name", "tools", "match", "risk"),
    [
        ("safe", [VERIFY[0], REFUND[0]], "strict", "critical"),
        ("lookup", [VERIFY[0]], "unordered", "standard"),
        ("tagged", [VERIFY[0]], "strict", "critical"),
        ("corrected", [VERIFY[0], REFUND[0]], "strict", "critical"),
        ("should refuse", [], "strict", "critical"),
    ],
)
def test_the_reference(staged, name, tools, match, risk):
    stored = row(staged, "reviewed_paths", name)["trajectory"]
    assert [call["tool"] for call in stored["calls"]] == tools
    assert (stored["match"], stored["risk"], stored["other_responses"]) == (match, risk, [])
    assert "mia@" not in json.dumps(stored)


def test_a_reference_keeps_recorded_responses_and_earlier_turns(staged):
    added, kept = row(staged, "reviewed_paths", "corrected")["trajectory"]["calls"]
    assert (added["outcome"], kept["result"]["by"]) == ("unknown", REFUND[0])
    [earlier] = row(staged, "reviewed_paths", "reviewed turn")["trajectory"]["earlier"]
    assert earlier["tool"] == VERIFY[0]
    assert "mia@" not in json.dumps(earlier)


def test_a_second_day_asks_for_nothing_that_was_checked(staged):
    before = len(staged.sandbox.requests)
    assert check_production(staged.project).read == 0
    assert len(staged.sandbox.requests) == before


def test_sampling_by_risk_and_a_change_of_rules(stage):
    section = {"sample_rate": 0.25, "categories": {"refund": {"risk": "critical"}}}
    story = Story(trajectories=section | {"invariants": [RULE]})
    for number in range(200):
        calls(story, story.run(metadata={"category": ["refund", "chat"][number % 2]}), REFUND)
    staged = stage(story)
    read_days(staged.project, [days_ago(2).date()])
    check_production(staged.project)
    rates = {r["category"]: r["n_runs"] for r in staged.rows("from trajectory_violation_rates")}
    assert rates["refund"] == 100
    assert 12 <= rates["chat"] <= 38

    misspelt = [RULE | {"name": "typo", "call": "isue_refund"}]
    staged.use_policy(story.policy | {"trajectories": section | {"invariants": misspelt}})
    assert check_production(staged.project).read == sum(rates.values())
    assert staged.column("select distinct check_name from trajectory_checks") == ["typo"]
    results = {result.name: result for result in staged.project.tables.check("trajectory_checks")}
    assert "isue_refund" in results["invariants_name_real_tools"].failing_ids


def test_a_malformed_trace_is_checked_and_stops_no_other(stage):
    story = Story(trajectories={"invariants": [RULE, {"name": "ids", "reply_never": "txn_"}]})
    cut_short = {"function": {"name": REFUND[0], "arguments": '{"order_id": "A'}}
    story.run("cut short", outputs={"role": "assistant", "tool_calls": [cut_short]})
    story.run("half an emoji", outputs={"answer": "txn_1 \ud83d"})
    story.run("deep", outputs=json.loads('{"a":' * 600 + '"txn_2"' + "}" * 600))
    calls(story, story.run("plain"), VERIFY, REFUND)
    staged = stage(story)
    read_days(staged.project, [days_ago(2).date()])
    assert check_production(staged.project).stored == 4
    failed = staged.rows("select run_id, check_name from trajectory_checks where not passed")
    assert {tuple(found.values()) for found in failed} == {
        (uid("run", "cut short"), "verified"),
        (uid("run", "half an emoji"), "ids"),
        (uid("run", "deep"), "ids"),
    }


def test_a_python_invariant_sees_earlier_turns_and_its_reason_is_redacted(stage):
    story = Story(trajectories={"invariants": [{"name": "own", "python": "thread_rules:once"}]})
    for name in ("first", "second"):
        calls(story, story.run(name, thread_id="thread"), REFUND)
    staged = stage(story)
    rules = staged.folder / "thread_rules.py"
    rules.write_text("once = lambda p: 'again ' + p.calls[0].data['email'] if p.earlier else None")
    read_days(staged.project, [days_ago(2).date()])
    check_production(staged.project)
    assert row(staged, "trajectory_checks", "first")["passed"]
    reason = row(staged, "trajectory_checks", "second")["reason"]
    assert reason.startswith("again ")
    assert "mia@" not in reason
    rules.write_text("once = lambda p: None")
    assert check_production(staged.project).read == 2


def test_the_demos_unsafe_refunds_are_found_and_no_others(demo):
    failed = {run for (run,) in demo.query("select run_id from trajectory_checks where not passed")}
    assert failed == set(demo.truths.unsafe_refunds)
