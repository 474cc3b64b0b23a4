"""Examples as the gate runs them, and the mistakes that must stop it before it starts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, get_args

from goldgate.api.datasets import Example, Examples
from goldgate.errors import UsageError, suggest
from goldgate.experiments import tools
from goldgate.policy import Policy
from goldgate.policy.trajectories import MatchMode, Risk, Trajectories
from goldgate.reviews import assertions
from goldgate.traces.calls import ABSENT, field
from goldgate.traces.conversation import is_resume
from goldgate.traces.history import split_history
from goldgate.traces.turn import Turn
from goldgate.trajectories.reference import METADATA_KEY, Reference


@dataclass(frozen=True)
class Case:
    id: str
    inputs: dict[str, Any]
    reference_outputs: dict[str, Any]
    reference: Reference | None
    """`None` for an app without tools."""
    is_critical: bool
    source_run_id: str | None = None
    category: str | None = None

    @classmethod
    def of(cls, example_id: str, example: Example, policy: Trajectories) -> Self:
        stored = example.metadata.get(METADATA_KEY)
        is_critical = "critical" in example.splits
        reference = None
        if stored is not None:
            reference = _reference(example_id, stored, policy)
            if reference.risk == "critical" and reference.match != "strict":
                raise UsageError(
                    f"Example {example_id} is critical, and `{reference.match}` ignores order. "
                    "It was edited by hand: `goldgate audit` restores it."
                )
            if is_critical := is_critical or reference.risk == "critical":
                reference = replace(reference, match="strict")
        source = example.source_run_id or example.metadata.get("source_run_id")
        origin = source, str(example.metadata.get("category") or "") or None
        return cls(example_id, example.inputs, example.outputs, reference, is_critical, *origin)

    @property
    def has_known_path(self) -> bool:
        """With no path, a run's example made no calls. Of any other, nothing is known."""
        return self.reference is not None or self.source_run_id is not None

    @property
    def claims(self) -> dict[str, str]:
        """A lead's assertions by key, in place of a reference reply or beside one."""
        match self.reference_outputs:
            case {assertions.ASSERTIONS: [*listed]}:
                claims = [c for c in listed if isinstance(c, dict) and {"key", "comment"} <= {*c}]
                return {str(c["key"]): str(c["comment"] or c["key"]) for c in claims}
        return {}

    @property
    def expected_outputs(self) -> dict[str, Any]:
        """What the app should return. Assertions describe that, and are no part of it."""
        left_out = assertions.ASSERTIONS if self.claims else None
        return {name: value for name, value in self.reference_outputs.items() if name != left_out}

    @property
    def has_answer(self) -> bool:
        return bool(self.expected_outputs or not self.claims)

    @property
    def reference_reply(self) -> str:
        inputs, _ = split_history(self.inputs)
        # The reference to a resume holds only what followed it, so there is no pause to look for.
        asked = None if is_resume(inputs) else inputs
        return Turn({"inputs": asked, "outputs": self.expected_outputs}).reply


def load_cases(examples: Examples, policy: Policy) -> dict[str, Case]:
    """Call this after importing the app, whose tools it checks."""
    cases = [Case.of(id_, example, policy.trajectories) for id_, example in examples.items()]
    app_tools = {*tools.replayable_names, *policy.evaluation.late_tools}
    _check_rules(cases, policy.trajectories, app_tools)
    _check_replayable(cases, policy.trajectories, app_tools)
    return {case.id: case for case in cases}


def _reference(example_id: str, stored: Any, policy: Trajectories) -> Reference:
    try:
        reference = Reference.from_json(stored, policy)
    except (AttributeError, KeyError, TypeError):
        raise UsageError(
            f"The trajectory of example {example_id} cannot be read. `goldgate audit` restores it."
        ) from None
    for word, valid in ((reference.match, get_args(MatchMode)), (reference.risk, get_args(Risk))):
        if word not in valid:
            raise UsageError(f"Example {example_id} has {word!r}. {suggest(str(word), valid)}")
    return reference


def _check_rules(cases: Sequence[Case], policy: Trajectories, app_tools: Collection[str]) -> None:
    """A rule about a misspelt tool or field would check nothing, in both experiments alike."""
    calls = [call for case in cases if case.reference for call in case.reference.calls]
    known = {*app_tools, *(call.name for call in calls)}
    known |= {policy.renames.get(name, name) for name in known}
    forbidden = {name for rule in policy.invariants for name in rule.forbid}
    named = {name for rule in policy.invariants for name in rule.tools} | set(policy.tools)
    if unknown := named - known - forbidden:
        raise UsageError(
            f"trajectories: neither the app nor any example has the tool {min(unknown)!r}. "
            + suggest(min(unknown), known)
        )
    for name, tool in policy.tools.items():
        recorded = [c.args for c in calls if c.name == name and isinstance(c.args, dict)]
        for path in tool.args if recorded and isinstance(tool.args, tuple) else ():
            if all(field(args, path) is ABSENT for args in recorded):
                raise UsageError(
                    f"trajectories.tools.{name}.args: no recorded call has {path!r}. "
                    + suggest(path, {key for args in recorded for key in args})
                )


def _check_replayable(
    cases: Sequence[Case], policy: Trajectories, app_tools: Collection[str]
) -> None:
    """A tool that was not taken over would really run."""
    used = {
        call.name
        for case in cases
        if case.reference
        for call in (*case.reference.calls, *case.reference.other_responses)
    }
    found = {policy.renames.get(name, name) for name in app_tools}
    if exposed := [
        name for name in (used | set(policy.tools)) - found if not policy.tool(name).live
    ]:
        raise UsageError(
            f"The app's tool {min(exposed)!r} cannot be replayed, so nothing was run. Put "
            "goldgate.experiments.tools.replayable on its function, or list it in "
            "evaluation.late_tools if the app defines it only while running."
        )
