"""The `trajectories` section: what the agent's tools do, and which paths are safe."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

import re2
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from goldgate.errors import suggest
from goldgate.policy.section import Section

MatchMode = Literal["strict", "unordered", "subset", "superset", "judge"]
Risk = Literal["critical", "standard"]
Scope = Literal["all_calls", "successful_writes"]
Effect = Literal["read", "write"]


def one_of(choices: Any) -> BeforeValidator:
    """Refuses a word outside a `Literal`, and offers the nearest."""

    def check(word: Any) -> Any:
        if word not in get_args(choices):
            raise ValueError(f"unknown value {word!r}. {suggest(str(word), get_args(choices))}")
        return word

    return BeforeValidator(check)


def _compiles(pattern: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"not an RE2 regular expression: {error.args[0].decode()}") from None
    return pattern


Name = Annotated[str, Field(min_length=1)]
Names = Annotated[
    tuple[Name, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
Pattern = Annotated[Name, AfterValidator(_compiles)]
FunctionName = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]


class Tool(Section):
    """One of the agent's tools. A tool that is not listed has these defaults."""

    effect: Annotated[Effect, one_of(Effect)] = "write"
    """`read` or `write`. In an evaluation, a write that the example does not script fails it."""
    args: Literal["exact", "ignore"] | tuple[Name, ...] = "exact"
    """Which arguments must match: `exact`, `ignore`, or a list of fields such as `card.last4`."""
    ignore_args: Names = ()
    """Top-level arguments that `exact` leaves out, such as a free-text note."""
    succeeds_when: dict[Name, JsonValue] = Field(default_factory=dict)
    """Fields that the result must have for the call to be a success, as in `{verified: true}`.
    A bare result is `output`."""
    risk: Annotated[Risk, one_of(Risk)] = "standard"
    """`critical` makes every example that calls this tool critical."""
    default_result: JsonValue = None
    """What replay returns for a call that a lead added to a path without giving its result."""
    live: bool = False
    """Evaluations really run this tool. For one with no effects, such as a hand-off to an agent."""
    renamed_from: Names = ()
    """Earlier names. Traces and reference paths that use them are read under this one."""

    @field_validator("args", mode="before")
    @classmethod
    def _a_rule_or_fields(cls, rule: Any) -> Any:
        if isinstance(rule, str) and rule not in ("exact", "ignore"):
            raise ValueError(
                f"unknown rule {rule!r}. {suggest(rule, ['exact', 'ignore'])} Fields go in a list."
            )
        if not rule:
            raise ValueError("no fields are listed. Write `ignore` to compare none.")
        return rule

    @model_validator(mode="after")
    def _one_argument_rule(self) -> Self:
        if self.ignore_args and self.args != "exact":
            raise ValueError("`ignore_args` goes only with `args: exact`.")
        return self


# Each kind of invariant is named by one key, and needs or allows some others.
_KINDS: dict[str, tuple[set[str], set[str]]] = {
    "after": ({"call"}, {"same_args"}),
    "max_calls": (set(), {"call"}),
    "forbid": (set(), set()),
    "reply_never": (set(), set()),
    "claim": ({"call"}, set()),
    "amount": ({"call"}, {"amount_pattern", "minor_units"}),
    "python": (set(), set()),
}


class Invariant(Section):
    """A rule that every path must keep. Give one of `after`, `max_calls`, `forbid`,
    `reply_never`, `claim`, `amount` and `python`."""

    name: Name
    """The `check_name` in `trajectory_checks`."""
    call: Name | None = None
    """The tool that `after`, `max_calls`, `claim` or `amount` is about."""
    after: Name | None = None
    """`call` may come only after this tool has succeeded, in this turn or an earlier one."""
    same_args: Names = ()
    """Arguments that `call` and `after` must both have, with equal values."""
    max_calls: Annotated[int, Field(ge=0, strict=True)] | None = None
    """The most calls of `call`, or of all tools together, in one turn."""
    forbid: Names = ()
    """Tools that must never be called."""
    reply_never: Pattern | None = None
    """A regular expression, such as that of an internal id, that the reply must not contain."""
    claim: Pattern | None = None
    """A regular expression, in any case. A reply that contains it needs a successful `call`."""
    amount: Name | None = None
    """The field of `call`'s result, or else arguments, that money in the reply must equal."""
    amount_pattern: Pattern | None = None
    """Finds the amounts that `amount` checks. The default is any number beside a currency."""
    minor_units: bool = False
    """Whether the tool's `amount` is in hundredths, such as cents."""
    python: FunctionName | None = None
    """`module:function`, given a `Trajectory`. It returns what is wrong, or `None`."""

    @property
    def kind(self) -> str:
        return next(kind for kind in _KINDS if getattr(self, kind) not in (None, ()))

    @property
    def tools(self) -> set[str]:
        return {name for name in (self.call, self.after, *self.forbid) if name}

    @model_validator(mode="after")
    def _one_complete_rule(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True)) - {"name"}
        if len(given & set(_KINDS)) != 1:
            raise ValueError(f"invariant {self.name!r} needs exactly one of: {', '.join(_KINDS)}.")
        needed, allowed = _KINDS[self.kind]
        if missing := needed - given:
            raise ValueError(f"invariant {self.name!r} needs `{min(missing)}` with `{self.kind}`.")
        if unused := given - needed - allowed - {self.kind}:
            raise ValueError(
                f"in invariant {self.name!r}, `{min(unused)}` does not go with `{self.kind}`."
            )
        return self


class Category(Section):
    """One kind of request, as named in a run's metadata."""

    risk: Annotated[Risk, one_of(Risk)] = "standard"
    """`critical` examples must keep to their reference path on every repetition."""
    match: Annotated[MatchMode, one_of(MatchMode)] | None = None
    """Replaces `trajectories.match` for this category."""

    @model_validator(mode="after")
    def _critical_keeps_order(self) -> Self:
        if self.risk == "critical" and self.match not in (None, "strict"):
            raise ValueError(
                f"`{self.match}` ignores order, so a critical category needs `strict`."
            )
        return self


_UNLISTED_TOOL = Tool()


class Trajectories(Section):
    """Checks on the tools that an agent calls, in production and in evaluations."""

    tools: dict[Name, Tool] = Field(default_factory=dict)
    """The agent's tools, by name."""
    invariants: tuple[Invariant, ...] = ()
    """Rules for every path. A run that breaks one goes to review, and is held from export."""
    match: Annotated[MatchMode, one_of(MatchMode)] = "strict"
    """How a path is compared with its reference: `strict`, `unordered`, `subset`, `superset`,
    or `judge` where several paths are valid. Critical examples always use `strict`."""
    compare: Annotated[Scope, one_of(Scope)] = "all_calls"
    """`all_calls`, or `successful_writes` to leave out reads and calls that failed."""
    categories: dict[Name, Category] = Field(default_factory=dict)
    """Risk and match mode, by category."""
    sample_rate: Annotated[float, Field(ge=0, le=1)] = 1.0
    """The share of production traces checked. Critical and reviewed ones always are."""

    def tool(self, name: str) -> Tool:
        return self.tools.get(name, _UNLISTED_TOOL)

    @property
    def is_used(self) -> bool:
        """Whether the app is known to be an agent, so that calling no tool is a path too."""
        return bool(self.tools or self.invariants)

    @property
    def has_python(self) -> bool:
        return any(invariant.python for invariant in self.invariants)

    @cached_property
    def renames(self) -> dict[str, str]:
        """Today's name for each earlier one."""
        return {old: name for name, tool in self.tools.items() for old in tool.renamed_from}

    @field_validator("tools", "categories", mode="before")
    @classmethod
    def _bare_names_take_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: {} if entry is None else entry for name, entry in given.items()}

    @model_validator(mode="after")
    def _names_are_unambiguous(self) -> Self:
        checks = [invariant.name for invariant in self.invariants]
        tools = [name for new, tool in self.tools.items() for name in (new, *tool.renamed_from)]
        for what, names in (("invariant", checks), ("tool", tools)):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the {what} name {repeated[0]!r} is used twice.")
        for invariant in self.invariants:
            if stale := invariant.tools & set(self.renames):
                raise ValueError(
                    f"invariant {invariant.name!r} names {min(stale)!r}, "
                    f"which is now {self.renames[min(stale)]!r}."
                )
        return self
