import json
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldgate.errors import UsageError
from goldgate.policy.trajectories import Trajectories
from goldgate.traces.calls import ToolCall, arguments
from goldgate.trajectories.matching import MODES, mismatch

PLAIN = Trajectories()
VERIFY = ToolCall("verify", {"order": "A"})
LOOKUP = ToolCall("lookup", {"order": "A"})
REFUND = ToolCall("refund", {"order": "A", "to": {"card": "1234"}})

paths = st.lists(
    st.builds(ToolCall, st.sampled_from("ab"), st.fixed_dictionaries({"x": st.integers(0, 1)})),
    max_size=4,
)
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def reason(calls, reference, mode="strict", **policy):
    found = mismatch(calls, reference, mode, Trajectories(**policy))
    return found and found.reason


@pytest.mark.parametrize("mode", MODES)
def test_a_wrong_argument_is_named_by_step_tool_and_field(mode):
    wrong = ToolCall("refund", {"order": "A", "to": {"card": "9999"}})
    found = mismatch([VERIFY, wrong], [VERIFY, REFUND], mode, PLAIN)
    assert (found.step, found.tool, found.field) == (2, "refund", "to.card")
    assert found.reason == "step 2: refund has the wrong to.card"


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([REFUND], "step 1: refund where the reference has verify"),
        ([VERIFY], "reference step 2: refund is missing"),
        ([VERIFY, REFUND, REFUND], "step 3: refund is not in the reference"),
        ([ToolCall("verify", {}), REFUND], "step 1: verify lacks order"),
        (
            [ToolCall("verify", {"order": "A", "force": None}), REFUND],
            "step 1: verify has force, which the reference lacks",
        ),
        (
            [ToolCall("verify", arguments('{"order": "A')), REFUND],
            "step 1: verify has arguments that are not a JSON object",
        ),
        (
            [VERIFY, ToolCall("refund", REFUND.args, is_parallel=True)],
            "step 2: refund did not wait for the result of the call before",
        ),
    ],
)
def test_strict_reasons(calls, expected):
    assert reason(calls, [VERIFY, REFUND]) == expected


@pytest.mark.parametrize("mode", MODES)
def test_order_matters_only_in_strict(mode):
    reference = [VERIFY, LOOKUP, REFUND]
    passing = [p for p in permutations(reference) if not reason(p, reference, mode)]
    assert len(passing) == (1 if mode == "strict" else 6)


def test_calls_that_the_reference_made_together_may_come_in_any_order():
    reference = [VERIFY, ToolCall("lookup", LOOKUP.args, is_parallel=True), REFUND]
    assert reason([LOOKUP, VERIFY, REFUND], reference) is None
    assert reason([LOOKUP, REFUND, VERIFY], reference)


def test_a_loose_reference_call_does_not_take_the_place_of_an_exact_one():
    calls = [VERIFY, ToolCall("verify", {"order": "B"})]
    for reference in permutations([ToolCall("verify", None), VERIFY]):
        assert reason(calls, reference, "unordered") is None


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"args": "ignore"}, None),
        ({"args": ["order"]}, None),
        ({"ignore_args": "to"}, None),
        ({"args": ["order", "to.card"]}, "step 1: refund has the wrong to.card"),
        (
            {"args": ["ordr"]},
            "step 1: refund has no ordr, nor has the reference: check the tool's `args`",
        ),
    ],
)
def test_argument_rules(rule, expected):
    call = ToolCall("refund", {"order": "A", "to": {"card": "9999"}})
    assert reason([call], [REFUND], tools={"refund": rule}) == expected


@pytest.mark.parametrize(("value", "is_equal"), [(1.0, True), (True, False), ("1", False)])
def test_values_are_compared_as_json(value, is_equal):
    assert (not reason([ToolCall("a", {"x": [value]})], [ToolCall("a", {"x": [1]})])) == is_equal


def test_successful_writes_leave_out_reads_and_failures_but_keep_step_numbers():
    policy = {"compare": "successful_writes", "tools": {"verify": {"effect": "read"}}}
    failed = ToolCall("refund", {}, outcome="error")
    assert reason([VERIFY, failed, REFUND], [REFUND], **policy) is None
    assert reason([VERIFY, failed, REFUND], [], **policy).startswith("step 3: refund")


def test_a_misspelt_mode_is_refused():
    with pytest.raises(UsageError, match="Did you mean 'superset'"):
        mismatch([], [], "supserset", PLAIN)


@seeded
@given(paths, paths)
def test_verdicts_equal_those_of_agentevals(calls, reference):
    oracle = pytest.importorskip("agentevals.trajectory.match")

    def messages(path):
        functions = [{"name": call.name, "arguments": json.dumps(call.args)} for call in path]
        return [{"role": "assistant", "tool_calls": [{"function": f}]} for f in functions]

    for mode in MODES:
        evaluator = oracle.create_trajectory_match_evaluator(trajectory_match_mode=mode)
        verdict = evaluator(outputs=messages(calls), reference_outputs=messages(reference))
        assert (reason(calls, reference, mode) is None) == verdict["score"]


@seeded
@given(paths, paths, st.sets(st.integers(0, 3)))
def test_superset_equals_a_search_over_every_assignment(calls, reference, loose):
    reference = [ToolCall(c.name, None) if at in loose else c for at, c in enumerate(reference)]
    is_possible = any(
        all(
            a.name == b.name and b.args in (None, a.args) for a, b in zip(p, reference, strict=True)
        )
        for p in permutations(calls, len(reference))
    )
    assert (reason(calls, reference, "superset") is None) == is_possible
