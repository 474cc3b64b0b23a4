"""The planted truths are in the records, measured here without the pipeline."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from statistics import mean, median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from goldgate.sandbox.demo import simulate

NOW = datetime(2027, 3, 10, 15, tzinfo=UTC)
TIMES = ("start_time", "end_time", "created_at", "added_at", "last_reviewed_time")


@pytest.fixture(scope="module")
def demo():
    return simulate(now=NOW)


def feedback(demo, key, source):
    rows = demo.scenario.feedback
    return [r for r in rows if r["key"] == key and r["feedback_source"]["type"] == source]


def test_it_is_small_enough_for_a_quick_demo(demo):
    roots = [run for run in demo.scenario.runs if run["is_root"]]
    queued = {item.get("run_id") or item["thread_id"] for item in demo.scenario.queue_items}
    assert 3700 < len(roots) < 4300
    assert 950 < len(queued) < 1250
    assert len(demo.scenario.feedback) <= 22_000
    repeats = len(roots) - len({run["inputs"]["question"] for run in roots})
    assert repeats == len(demo.truths.duplicate_inputs) < 40


def test_the_seed_decides_everything():
    first, again, other = (simulate(seed, NOW, days=10, scale=0.1) for seed in (1, 1, 2))
    assert first == again
    assert first.scenario != other.scenario


@pytest.mark.parametrize("weekday", range(7))
def test_a_later_hour_only_adds_to_the_day(weekday):
    day = NOW + timedelta(days=weekday)
    early, late = (simulate(now=day.replace(hour=h), days=14, scale=0.5).scenario for h in (6, 20))

    for earlier, later in ((early.runs, late.runs), (early.feedback, late.feedback)):
        by_id = {record["id"]: record for record in later}
        assert len(earlier) < len(later)
        assert [record for record in earlier if by_id.get(record["id"]) != record] == []


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(0, 7 * 24 * 60))
def test_nothing_is_in_the_future_and_every_case_is_decided(seed, minutes):
    now = NOW + timedelta(minutes=minutes)
    demo = simulate(seed, now, days=10, scale=0.2)
    rows = [row for rows in asdict(demo.scenario).values() for row in rows]
    assert max(row.get(name) or "" for row in rows for name in TIMES) <= now.isoformat()
    ids = [row["id"] for row in rows if "id" in row]
    assert len(ids) == len(set(ids))
    decided = {r["run_id"] for r in demo.scenario.feedback if r["key"].endswith(".final")}
    assert {c.run_id for c in demo.truths.cases.values() if c.state == "adjudicated"} <= decided


def test_the_policy_names_what_the_workspace_holds(demo):
    policy = YAML(typ="safe").load(demo.policy)
    assert policy["start_date"].isoformat() == min(r["start_time"] for r in demo.scenario.runs)[:10]
    assert {q["name"] for q in policy["queues"]} == {q["name"] for q in demo.scenario.queues}
    emails = {member["email"] for member in demo.scenario.members}
    assert set(policy["leads"]) < emails
    assert all(email.endswith("@example.com") for email in emails)


def test_one_reviewer_is_harsh(demo):
    email = {member["user_id"]: member["email"] for member in demo.scenario.members}
    scores, gaps = defaultdict(dict), defaultdict(list)
    for row in feedback(demo, "helpfulness", "app"):
        subject = row["run_id"] or row["feedback_thread_id"]
        scores[subject][email[row["feedback_source"]["user_id"]]] = row["score"]
    for panel in scores.values():
        for who, score in panel.items():
            fair = [s for peer, s in panel.items() if peer not in (who, demo.truths.harsh_reviewer)]
            if fair:
                gaps[who].append(score - mean(fair))
    harsh = gaps.pop(demo.truths.harsh_reviewer)
    assert len(harsh) > 100
    assert mean(harsh) == pytest.approx(-demo.truths.harshness, abs=0.1)
    assert max(abs(mean(gap)) for gap in gaps.values()) < 0.1


def test_the_judge_turns_lenient_within_one_version(demo):
    passed_wrong = defaultdict(list)
    for row in feedback(demo, "correctness", "auto_eval"):
        version = row["feedback_source"]["metadata"]["judge_version"]
        is_wrong = not demo.truths.is_correct[row["run_id"]]
        if version == demo.truths.drift_version and is_wrong and "extra" not in row:
            has_drifted = row["created_at"] >= demo.truths.drift_starts.isoformat()
            passed_wrong[has_drifted].append(row["score"])
    assert mean(passed_wrong[False]) < 0.2
    assert mean(passed_wrong[True]) > 0.85


def test_one_rule_floods_the_queue_and_leaves_a_backlog(demo):
    truths = demo.truths
    [rule] = [r for r in demo.scenario.rules if r["display_name"] == truths.flood_rule]
    queue = rule["add_to_annotation_queue_id"]
    items = [item for item in demo.scenario.queue_items if item["queue_id"] == queue]
    inflow = Counter(datetime.fromisoformat(item["added_at"]).date() for item in items)
    lately = {day: n for day, n in inflow.items() if day >= truths.drift_starts}
    usual = median(count for day, count in lately.items() if day.weekday() < 5)
    assert 3 <= inflow[truths.flood_day] / usual <= 6.5
    backlog = Counter(item["source_rule_id"] for item in items if item["status"] == "open")
    assert backlog[rule["id"]] > 2 * usual
    assert 3 <= len(truths.open_disputes) <= 30


def test_refunds_without_verification_are_the_listed_ones(demo):
    tools = defaultdict(list)
    for run in demo.scenario.runs:
        if not run["is_root"]:
            tools[run["trace_id"]].append(run["name"])
        for message in (run["outputs"] or {}).get("messages", []):
            tools[run["id"]] += [call["function"]["name"] for call in message.get("tool_calls", [])]
    unverified = {run_id for run_id, names in tools.items() if names == ["issue_refund"]}
    assert unverified == {*demo.truths.unsafe_refunds, *demo.truths.verified_in_earlier_turn}
    assert len(demo.truths.unsafe_refunds) > 10
    assert all(demo.truths.is_correct[run_id] for run_id in unverified)


def test_builtin_finals_have_an_authorless_feedback_row(demo):
    on_items = Counter(key for i in demo.scenario.queue_items for key in i.get("finals", ()))
    authorless = Counter(
        row["key"].removesuffix(".final")
        for row in demo.scenario.feedback
        if row["key"].endswith(".final") and "user_id" not in row["feedback_source"]
    )
    assert on_items == authorless
    assert on_items.total() > 10


def test_the_personal_data_is_in_the_trace(demo):
    run_id = demo.truths.cases["personal_data"].run_id
    trace = json.dumps([run for run in demo.scenario.runs if run["trace_id"] == run_id])
    assert [value in trace for value in demo.truths.personal_data[run_id]] == [True] * 5
