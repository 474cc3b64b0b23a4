import csv
from collections import defaultdict

import pytest

from goldgate.experiments.results import pass_hat
from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor
from goldgate.trajectories.matching import MODES, mismatch
from support import tau_airline
from support.paths import extract

pytestmark = tau_airline.needs_tau_airline


def verdicts(runs, view, args):
    scope = "successful_writes" if view == "successful_write_calls" else "all_calls"
    policy = tau_airline.policy(args, scope)
    found = {}
    for run in runs:
        sides = [
            extract({"outputs": {"messages": run[side]}}, policy).calls
            for side in ("messages", "reference_messages")
        ]
        if view == "write_calls":
            sides = [[c for c in side if policy.tool(c.name).effect == "write"] for side in sides]
        for mode in MODES:
            found[run["item_id"], mode] = mismatch(*sides, mode, policy) is None
    return found


def agentevals_verdicts(view, args):
    with (tau_airline.FOLDER / "verdicts.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if (row["view"], row["args"]) == (view, args)]
    return {(row["item_id"], mode): row[mode] == "1" for row in rows for mode in MODES}


@pytest.mark.parametrize("args", ["exact", "ignore"])
@pytest.mark.parametrize("view", ["all_calls", "write_calls", "successful_write_calls"])
def test_verdicts_equal_those_of_agentevals(view, args):
    assert verdicts(tau_airline.runs(), view, args) == agentevals_verdicts(view, args)


@pytest.mark.parametrize(("args", "passes"), [("exact", 12), ("ignore", 14)])
def test_on_raw_messages_only_strict_differs_because_agentevals_counts_the_chat(args, passes):
    ours = verdicts(tau_airline.runs(), "raw_messages", args)
    theirs = agentevals_verdicts("raw_messages", args)
    differing = [key for key in ours if ours[key] != theirs[key]]
    assert [mode for _, mode in differing] == ["strict"] * passes
    calls_only = agentevals_verdicts("all_calls", args)
    assert all(ours[key] and calls_only[key] for key in differing)


def test_successful_writes_agree_with_the_benchmarks_reward():
    found = verdicts(tau_airline.runs(), "successful_write_calls", "exact")
    agreeing = [found[run["item_id"], "strict"] == run["reward"] for run in tau_airline.runs()]
    assert (sum(agreeing), len(agreeing)) == (195, 200)


def test_pass_hat_k_equals_the_published_figures():
    by_task = defaultdict(list)
    for run in tau_airline.runs():
        by_task[run["task_id"]].append(run["reward"] == 1)
    figures = [round(pass_hat(by_task.values(), k), 3) for k in (1, 2, 3, 4)]
    assert figures == [figure["published"] for figure in tau_airline.expected()["published"]]


def test_redaction_changes_no_verdict():
    redactor = Redactor(Redaction(), b"key")
    sides = ("item_id", "messages", "reference_messages")
    redacted = [redactor.redact({side: run[side] for side in sides}) for run in tau_airline.runs()]
    assert (
        sum(
            a["messages"] != b["messages"]
            for a, b in zip(redacted, tau_airline.runs(), strict=True)
        )
        > 100
    )
    for view in ("all_calls", "successful_write_calls"):
        assert verdicts(redacted, view, "exact") == agentevals_verdicts(view, "exact")
