from pathlib import Path

import pytest
from pydantic import ValidationError

from goldgate.errors import UsageError
from goldgate.policy.trajectories import Trajectories
from goldgate.traces.calls import ToolCall
from goldgate.trajectories.extraction import Trajectory
from goldgate.trajectories.invariants import Invariants


def call(name, order="A", result=None, outcome="success", **fields):
    return ToolCall(name, {"order": order} if order else {}, result, outcome, **fields)


def reason(rule, *calls, folder=Path(), **fields):
    invariants = Invariants(Trajectories(invariants=[{"name": "rule"} | rule]), folder)
    [check] = invariants.check(Trajectory(calls, **fields))
    return check.reason


AFTER = {"call": "refund", "after": "verify", "same_args": ["order"]}
UNVERIFIED = "refund came before any successful verify"


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([], None),
        ([call("verify"), call("verify", "B"), call("refund")], None),
        ([call("refund"), call("verify")], f"step 1: {UNVERIFIED}"),
        ([call("refund", outcome="error")], f"step 1: {UNVERIFIED}"),
        ([call("verify", outcome="error"), call("refund")], f"step 2: {UNVERIFIED}"),
        ([call("verify", outcome="unknown"), call("refund")], f"step 2: {UNVERIFIED}"),
        ([call("verify"), call("refund", is_parallel=True)], f"step 2: {UNVERIFIED}"),
        ([call("verify", "B"), call("refund")], f"step 2: {UNVERIFIED} with the same order"),
        (
            [call("verify", None), call("refund", None)],
            "step 2: refund has no order to compare with verify",
        ),
    ],
)
def test_after(calls, expected):
    assert reason(AFTER, *calls) == expected


def test_the_check_may_be_in_an_earlier_turn():
    assert reason(AFTER, call("refund"), earlier=[call("verify")]) is None


def test_forbidden_tools_and_call_limits():
    calls = [call("search"), call("drop"), call("search")]
    assert reason({"forbid": "drop"}, *calls) == "step 2: drop is forbidden"
    assert reason({"forbid": ["wipe"]}, *calls) is None
    assert reason({"max_calls": 2, "call": "search"}, *calls) is None
    assert reason({"max_calls": 0, "call": "drop"}, *calls).startswith("step 2: drop is over")
    assert reason({"max_calls": 2}, *calls).startswith("step 3: search is over the limit of 2")


def test_an_internal_id_in_the_reply_is_found_and_not_repeated():
    rule = {"reply_never": r"cus_\w+"}
    assert "9f3" not in reason(rule, reply="You are cus_9f3.")
    assert reason(rule, reply="You are welcome.") is None


def test_a_claim_needs_a_successful_call():
    rule = {"claim": "have refunded", "call": "refund"}
    assert reason(rule, call("refund", outcome="error"), reply="I HAVE refunded it.")
    assert reason(rule, call("refund"), reply="I have refunded it.") is None
    assert reason(rule, earlier=[call("refund")], reply="As I said, I have refunded it.") is None
    assert reason(rule, reply="I cannot refund it.") is None


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ("Refunded $1,240.50.", True),
        ("Erstattet: 1.240,50 €.", True),
        ("Remboursé : 1 240,50 EUR", True),
        ("Refunded 1240.5 dollars of your $2,000 order, in 3 days.", True),
        ("Order 17 $1,240.50", True),
        ("Refunded in 3 days.", True),
        ("Refunded $1,240.", False),
        ("Refunded $2,000.", False),
        ("Refunded $9,999 for your $1,240.50 order.", False),
    ],
)
def test_amounts(reply, passes):
    calls = [call("verify", result='{"total": 2000}'), call("refund", result={"amount": 1240.5})]
    assert (reason({"amount": "amount", "call": "refund"}, *calls, reply=reply) is None) == passes


def test_amounts_in_cents_and_in_a_misspelt_field():
    refund = ToolCall("refund", {"cents": 1999}, "ok", "success")
    rule = {"call": "refund", "minor_units": True}
    assert reason(rule | {"amount": "cents"}, refund, reply="$19.99") is None
    assert "no number in cnts" in reason(rule | {"amount": "cnts"}, refund, reply="$19.99")


def test_python_invariants(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_rules.py").write_text(
        "def polite(path):\n    return None if path.reply[0] == 'P' else 'is curt'\n"
    )
    rule = {"python": "own_rules:polite"}
    assert reason(rule, reply="Please", folder=tmp_path) is None
    assert reason(rule, reply="No", folder=tmp_path) == "is curt"
    assert reason(rule, reply="", folder=tmp_path) == "the check raised IndexError"
    with pytest.raises(UsageError, match="Cannot load own_rules:polit"):
        reason({"python": "own_rules:polit"}, folder=tmp_path)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"match": "stirct"}, "Did you mean 'strict'"),
        ({"tools": {"a": {"args": "exatc"}}}, "Did you mean 'exact'"),
        ({"tools": {"a": {"args": []}}}, "no fields are listed"),
        ({"tools": {"a": {"renamed_from": "b"}, "b": None}}, "'b' is used twice"),
        ({"categories": {"refund": {"risk": "critical", "match": "subset"}}}, "ignores order"),
        ({"invariants": [{"name": "x", "call": "a"}]}, "exactly one of"),
        ({"invariants": [{"name": "x", "after": "a"}]}, "needs `call`"),
        ({"invariants": [{"name": "x", "forbid": "a", "same_args": "b"}]}, "does not go with"),
        ({"invariants": [{"name": "x", "reply_never": "("}]}, "not an RE2"),
        ({"invariants": [{"name": "x", "forbid": "a"}] * 2}, "'x' is used twice"),
    ],
)
def test_a_mistaken_section_is_refused(section, message):
    with pytest.raises(ValidationError, match=message):
        Trajectories(**section)
