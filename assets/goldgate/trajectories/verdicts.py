"""What is kept of checking a turn: each invariant's reason, and the tools that were called."""

from dataclasses import asdict
from typing import Any

from goldgate.redaction import Author, Part, Redactor
from goldgate.reviews.content import redact_turn
from goldgate.traces.faults import Unreadable
from goldgate.traces.turn import Turn
from goldgate.trajectories.extraction import Trajectory
from goldgate.trajectories.invariants import Check, Invariants


def verdict(
    turn: Turn, path: Trajectory, checks: list[Check], redactor: Redactor
) -> dict[str, Any]:
    if any(check.reason for check in checks):
        # A Python invariant may quote the trace, and only the trace can tell what is personal.
        written = Part("reasons", [check.reason for check in checks], Author.APP)
        [reasons] = redact_turn(turn, redactor, [written]).beside
        checks = [
            Check(check.name, reason and reason.encode(errors="replace").decode())
            for check, reason in zip(checks, reasons, strict=True)
        ]
    tools = {call.name.encode(errors="replace").decode() for call in path.calls}
    return {
        "checks": list(map(asdict, checks)),
        "tools": sorted(tools),
        "n_calls": len(path.calls),
        "n_raised": sum(call.has_raised for call in path.calls),
    }


def no_verdict(invariants: Invariants, fault: Unreadable) -> dict[str, Any]:
    """A trace that cannot be checked passes nothing."""
    return {
        "checks": list(map(asdict, invariants.failed(f"cannot be checked. {fault}"))),
        "tools": [],
    }
