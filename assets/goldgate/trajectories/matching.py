"""Compares a path with its reference. Reasons name steps, tools and fields, never values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from goldgate.errors import UsageError, suggest
from goldgate.policy.trajectories import Tool, Trajectories
from goldgate.traces.calls import ABSENT, ToolCall, batches, differences, equal, field

MODES = ("strict", "unordered", "subset", "superset")


class Mismatch(NamedTuple):
    step: int | None
    """Counted from 1 over all the calls of the path. `None` for a call that was never made."""
    tool: str
    field: str | None
    reason: str


_Step = tuple[int, ToolCall]
"""A call, and its number in its path."""


def mismatch(
    calls: Sequence[ToolCall], reference: Sequence[ToolCall], mode: str, policy: Trajectories
) -> Mismatch | None:
    """The first way in which the calls depart from the reference, or `None` if they match.

    `strict`: the same calls in the same order, which is free among calls that the reference
    made together. `unordered`: the same calls. `subset`: no call beyond the reference's.
    `superset`: at least the reference's calls.
    """
    if mode not in MODES:
        raise UsageError(f"Unknown match mode {mode!r}. {suggest(mode, MODES)}")
    made, expected = _compared(calls, policy), _compared(reference, policy)
    if mode != "strict":
        return _unordered_mismatch(made, expected, mode, policy)
    for batch in batches([call for _, call in expected]):
        part = slice(batch.start, batch.stop)
        if found := _unordered_mismatch(made[part], expected[part], mode, policy):
            return found
        number, first = made[batch.start]
        if first.is_parallel:
            reason = f"step {number}: {first.name} did not wait for the result of the call before"
            return Mismatch(number, first.name, None, reason)
    return _unordered_mismatch(made[len(expected) :], [], mode, policy)


def _compared(calls: Sequence[ToolCall], policy: Trajectories) -> list[_Step]:
    if policy.compare == "all_calls":
        return list(enumerate(calls, 1))
    steps = []
    for batch in batches(calls):
        # A write with no recorded result may have happened.
        writes = [
            at
            for at in batch
            if calls[at].outcome != "error" and policy.tool(calls[at].name).effect == "write"
        ]
        steps += [(at + 1, replace(calls[at], is_parallel=at != writes[0])) for at in writes]
    return steps


def _unordered_mismatch(
    made: list[_Step], expected: list[_Step], mode: str, policy: Trajectories
) -> Mismatch | None:
    extra, missing = _unpaired(made, expected, policy)
    if mode == "superset":  # Other calls are allowed, and only help to explain a missing one.
        missing = missing[:1]
        extra = [step for step in extra if missing and step[1].name == missing[0][1].name]
    else:
        extra = extra[:1]
    near = [
        (differing_fields(call, reference, policy.tool(call.name)), number, call, reference)
        for number, call in extra
        for _, reference in missing
        if reference.name == call.name
    ]
    if near:
        fields, number, call, reference = min(near, key=lambda pair: len(pair[0]))
        return _argument_mismatch(number, call, reference, fields[0])
    if extra:
        [(number, call)] = extra
        problem = "is not in the reference"
        if mode == "strict" and missing:
            problem = f"where the reference has {missing[0][1].name}"
        return Mismatch(number, call.name, None, f"step {number}: {call.name} {problem}")
    if missing and mode != "subset":
        number, call = missing[0]
        return Mismatch(None, call.name, None, f"reference step {number}: {call.name} is missing")
    return None


def _unpaired(
    made: list[_Step], expected: list[_Step], policy: Trajectories
) -> tuple[list[_Step], list[_Step]]:
    """What is left of each side by the largest matching. A first fit would depend on order."""
    named: dict[str, list[tuple[int, ToolCall]]] = {}
    for column, (_, reference) in enumerate(expected):
        named.setdefault(reference.name, []).append((column, reference))
    fits = [
        (row, column)
        for row, (_, call) in enumerate(made)
        if call.name in named
        for column, reference in named[call.name]
        if is_same_call(call, reference, policy)
    ]
    if not fits:
        return made, expected
    pairs = dict(fits)
    if len(set(pairs.values())) < len(fits):  # Some call has a choice of partners.
        grid = np.zeros((len(made), len(expected)), bool)
        grid[tuple(zip(*fits, strict=True))] = True
        rows, columns = linear_sum_assignment(grid, maximize=True)
        pairs = {a: b for a, b in zip(rows.tolist(), columns.tolist(), strict=True) if grid[a, b]}
    taken = set(pairs.values())
    return (
        [step for at, step in enumerate(made) if at not in pairs],
        [step for at, step in enumerate(expected) if at not in taken],
    )


def is_same_call(call: ToolCall, reference: ToolCall, policy: Trajectories) -> bool:
    """Whether two calls of one tool have the same arguments, under that tool's rule."""
    rule = policy.tool(call.name)
    if rule.args == "exact" and not rule.ignore_args and isinstance(reference.args, dict):
        return equal(call.args, reference.args)
    return not differing_fields(call, reference, rule)


def differing_fields(call: ToolCall, reference: ToolCall, rule: Tool) -> list[str]:
    """The arguments that differ under the tool's rule. An empty name means all of them."""
    ours, theirs = call.args, reference.args
    if rule.args == "ignore" or theirs is None:
        return []
    if not isinstance(ours, dict) or not isinstance(theirs, dict):
        return [""]
    if rule.args == "exact":
        ignored = dict.fromkeys(rule.ignore_args)
        return list(differences(ours | ignored, theirs | ignored))
    found: list[str] = []
    for path in rule.args:
        wanted = field(theirs, path)
        # A field that neither side has is likely misspelt, and must not pass unseen.
        found += [path] if wanted is ABSENT else differences(field(ours, path), wanted, path)
    return found


def _argument_mismatch(number: int, call: ToolCall, reference: ToolCall, path: str) -> Mismatch:
    if not isinstance(call.args, dict):
        problem = "has arguments that are not a JSON object"
    elif not isinstance(reference.args, dict):
        problem = "has a reference whose arguments are not a JSON object"
    else:
        problem = {
            (False, False): f"has the wrong {path}",
            (True, False): f"lacks {path}",
            (False, True): f"has {path}, which the reference lacks",
            (True, True): f"has no {path}, nor has the reference: check the tool's `args`",
        }[field(call.args, path) is ABSENT, field(reference.args, path) is ABSENT]
    return Mismatch(number, call.name, path or None, f"step {number}: {call.name} {problem}")
