"""The path that an example expects, and the tool responses that let it be run again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from goldgate.policy.trajectories import Category, MatchMode, Risk, Trajectories
from goldgate.traces.calls import ToolCall, equal
from goldgate.trajectories.extraction import Trajectory, under_policy

METADATA_KEY = "trajectory"


@dataclass(frozen=True)
class Reference:
    """An example keeps this in its metadata, so that its outputs stay the plain reference."""

    calls: Sequence[ToolCall]
    other_responses: Sequence[ToolCall] = ()
    """Recorded calls outside the path that changed nothing, and so may be answered."""
    earlier: Sequence[ToolCall] = ()
    match: MatchMode = "strict"
    risk: Risk = "standard"

    @classmethod
    def of(
        cls,
        recorded: Trajectory,
        policy: Trajectories,
        *,
        corrected: Sequence[ToolCall] | None = None,
        category: str | None = None,
        is_critical: bool = False,
    ) -> Self:
        # No candidate should have to repeat arguments that were cut short, and none can repeat
        # what a replayed tool did inside.
        unused = [
            call
            for call in recorded.calls
            if isinstance(call.args, dict) and all(policy.tool(name).live for name in call.inside)
        ]
        if corrected is None:
            calls, unused = unused, []
        else:
            calls = [_with_response(call, unused) for call in corrected]
        kind = policy.categories.get(category or "") or Category()
        # A critical call that a lead struck out makes the example as critical as one left in.
        risks = {kind.risk, *(policy.tool(call.name).risk for call in (*calls, *recorded.calls))}
        is_critical = is_critical or "critical" in risks
        return cls(
            calls=calls,
            other_responses=[
                call
                for call in unused
                if call.outcome == "error" or policy.tool(call.name).effect == "read"
            ],
            earlier=recorded.earlier,
            match="strict" if is_critical else kind.match or policy.match,
            risk="critical" if is_critical else "standard",
        )

    def to_json(self) -> dict[str, Any]:
        paths = {
            name: [replace(call, inside=()).to_json() for call in getattr(self, name)]
            for name in _PATHS
        }
        return {"match": self.match, "risk": self.risk} | paths

    @classmethod
    def from_json(cls, stored: dict[str, Any], policy: Trajectories) -> Self:
        """Under today's tool names, so that an older dataset version can still be run."""
        paths = {
            name: under_policy(list(map(ToolCall.from_json, stored.get(name, ()))), policy)
            for name in _PATHS
        }
        return cls(match=stored["match"], risk=stored["risk"], **paths)


_PATHS = ("calls", "other_responses", "earlier")


def _with_response(call: ToolCall, unused: list[ToolCall]) -> ToolCall:
    """Takes the recorded response to a corrected call out of `unused`, if there is one."""
    for at, recorded in enumerate(unused):
        if recorded.name == call.name and (call.args is None or equal(recorded.args, call.args)):
            del unused[at]
            if call.outcome == "unknown":
                return replace(recorded, args=call.args, is_parallel=call.is_parallel)
            break
    return call
