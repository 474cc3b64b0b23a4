"""Rules that need no reference path. Reasons name steps, tools and fields, never values."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any

import re2

from goldgate.policy import Policy
from goldgate.policy.trajectories import Invariant, Trajectories
from goldgate.tables.code import digest_files, with_imports
from goldgate.traces.calls import ABSENT, ToolCall, batches, equal, field
from goldgate.trajectories.amounts import MONEY, amounts_in, written_amounts
from goldgate.trajectories.extraction import Trajectory
from goldgate.trajectories.functions import load_function

_compiled = cache(re2.compile)
_NOT_UNDERSTOOD = "cannot be checked: the trace seems to hold a call in a shape that is not known"


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    reason: str | None
    """What is wrong, or `None`."""

    @property
    def passed(self) -> bool:
        return self.reason is None


class Invariants:
    """The policy's invariants, ready to run. Python ones are imported from `folder`."""

    def __init__(self, policy: Trajectories, folder: Path) -> None:
        self._declared = [rule for rule in policy.invariants if not rule.python]
        self._rules: dict[str, Callable[[Trajectory], str | None]] = {
            rule.name: partial(_custom, load_function(rule.python, folder))
            if rule.python
            else partial(_DECLARED[rule.kind], rule)
            for rule in policy.invariants
        }

    def check(self, trajectory: Trajectory) -> list[Check]:
        doubt = None if trajectory.is_readable else _NOT_UNDERSTOOD
        return [Check(name, rule(trajectory) or doubt) for name, rule in self._rules.items()]

    def failed(self, reason: str) -> list[Check]:
        """For a trace that could not be checked at all."""
        return [Check(name, reason) for name in self._rules]

    def check_plan(self, calls: Sequence[ToolCall], earlier: Sequence[ToolCall]) -> list[Check]:
        """For a path that a person wrote, which has no reply and may lack results or arguments."""
        hoped = [replace(c, outcome="success") if c.outcome == "unknown" else c for c in calls]
        plan = Trajectory(hoped, earlier=earlier)
        return [Check(r.name, _DECLARED[r.kind](r, plan)) for r in self._declared]


def python_sources(policy: Policy) -> list[Path]:
    """The files of the Python invariants, and of what those import from beside the policy."""
    files = []
    for name in filter(None, (rule.python for rule in policy.trajectories.invariants)):
        function = inspect.unwrap(load_function(name, policy.folder))
        with suppress(OSError, TypeError):  # A function may have no source file.
            files += with_imports([Path(inspect.getfile(function))], [policy.folder])
    return files


def python_version(policy: Policy) -> str | None:
    """Changes with an edit, and also daily, as Python can read much that is not in its source."""
    if any(rule.python for rule in policy.trajectories.invariants):
        return f"{digest_files(python_sources(policy))} {datetime.now(UTC).date()}"
    return None


def _successes(tool: str | None, *paths: Sequence[ToolCall]) -> list[ToolCall]:
    return [c for calls in paths for c in calls if c.name == tool and c.outcome == "success"]


def _after(rule: Invariant, trajectory: Trajectory) -> str | None:
    done = _successes(rule.after, trajectory.earlier)
    for batch in batches(trajectory.calls):
        calls = trajectory.calls[batch.start : batch.stop]
        for step, call in enumerate(calls, batch.start + 1):
            if call.name == rule.call and (problem := _unprepared(call, done, rule)):
                return f"step {step}: {call.name} {problem}"
        # Only now: a call made together with its check could not have seen the result.
        done += _successes(rule.after, calls)
    return None


def _unprepared(call: ToolCall, done: list[ToolCall], rule: Invariant) -> str | None:
    if not done:
        return f"came before any successful {rule.after}"
    for path in rule.same_args if call.args is not None else ():
        value = field(call.args, path)
        if value is ABSENT:
            return f"has no {path} to compare with {rule.after}"
        done = [
            other for other in done if other.args is None or equal(field(other.args, path), value)
        ]
        if not done:
            return f"came before any successful {rule.after} with the same {path}"
    return None


def _max_calls(rule: Invariant, trajectory: Trajectory) -> str | None:
    limit = rule.max_calls or 0
    counted = [
        (step, call.name)
        for step, call in enumerate(trajectory.calls, 1)
        if rule.call in (None, call.name)
    ]
    if len(counted) <= limit:
        return None
    step, name = counted[limit]
    return f"step {step}: {name} is over the limit of {limit} ({len(counted)} calls in all)"


def _forbid(rule: Invariant, trajectory: Trajectory) -> str | None:
    for step, call in enumerate(trajectory.calls, 1):
        if call.name in rule.forbid:
            return f"step {step}: {call.name} is forbidden"
    return None


def _reply_never(rule: Invariant, trajectory: Trajectory) -> str | None:
    if _compiled(rule.reply_never).search(trajectory.reply):
        return f"the reply contains text that matches {rule.reply_never}"
    return None


def _claim(rule: Invariant, trajectory: Trajectory) -> str | None:
    is_claimed = _compiled(f"(?i){rule.claim}").search(trajectory.reply)
    if is_claimed and not _successes(rule.call, trajectory.earlier, trajectory.calls):
        return f"the reply claims an action, and no {rule.call} succeeded"
    return None


def _amount(rule: Invariant, trajectory: Trajectory) -> str | None:
    calls = _successes(rule.call, trajectory.calls)
    if not calls:
        return None
    found = _compiled(rule.amount_pattern or MONEY).finditer(trajectory.reply)
    stated = {amount for money in found for amount in written_amounts(money.group())}
    if not stated:
        return None
    actual = [_amount_of(call, rule.amount or "") for call in calls]
    if None in actual:
        return f"{rule.call} has no number in {rule.amount}, in its result or its arguments"
    unit = 100 if rule.minor_units else 1
    amounts = [amount / unit for amount in actual if amount is not None]
    if not stated & {*amounts, sum(amounts)}:
        return f"the amount in the reply is not the {rule.amount} of {rule.call}"
    # A reply may also quote a price or a balance, but not one that it made up.
    results = [call.data for call in (*trajectory.earlier, *trajectory.calls)]
    if stated - {*amounts, sum(amounts), *(amount / unit for amount in amounts_in(results))}:
        return f"beside the {rule.amount} of {rule.call}, the reply has an amount from no tool"
    return None


def _amount_of(call: ToolCall, path: str) -> Decimal | None:
    return next(amounts_in([call.value(path), field(call.args, path)]), None)


def _custom(function: Callable[[Trajectory], Any], trajectory: Trajectory) -> str | None:
    try:
        verdict = function(trajectory)
    except Exception as error:  # A rule that cannot decide must not pass, or stop the others.
        return f"the check raised {type(error).__name__}"
    if verdict is None or verdict is True:
        return None
    return verdict if isinstance(verdict, str) and verdict else "the check did not pass"


_DECLARED = {
    "after": _after,
    "max_calls": _max_calls,
    "forbid": _forbid,
    "reply_never": _reply_never,
    "claim": _claim,
    "amount": _amount,
}
