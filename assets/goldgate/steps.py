"""A step is the plain function behind one asset. Each subject lists its own in `assets.py`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from inspect import getdoc
from typing import Any

from goldgate.lake.loading import Counts
from goldgate.project import Project

BOOKKEEPING = ("raw_reads", "raw_rejections")
"""Lake tables that any step may write without saying so."""


class Phase(IntEnum):
    """The order of steps that do not need each other."""

    SETUP = 0
    """Makes what other writes need in LangSmith. They are tried even if it fails."""
    READ = 1
    """Fills the lake. The tables over what it writes wait for it."""
    WRITE = 2
    """Writes to LangSmith. Tables are built after it, whether it succeeds or not."""
    DERIVE = 3
    TIDY = 4


@dataclass(frozen=True)
class Run:
    """What a step is given."""

    project: Project
    say: Callable[[str], object] = print
    """Tells whoever started the job how it is going. Never give it trace content."""
    days: frozenset[date] = frozenset()
    """For a step that is `by_day`."""
    is_backfill: bool = False
    """Earlier days were chosen by hand. They are read in full, and nobody gets work or alerts."""
    options: Collection[str] = ()
    """Those that are switched on."""


@dataclass(frozen=True)
class Checked:
    passed: bool
    is_error: bool = True
    """Otherwise failing it only warns."""
    description: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    metadata: Mapping[str, Any] = field(default_factory=dict)
    """Counts, names, ids and lists of rows. Dagster keeps them, so never trace content."""
    checks: Mapping[str, Checked] = field(default_factory=dict)
    halt: str | None = None
    """Why it would not write. That fails the run in Dagster, and holds up no other step."""
    rows_by_day: Mapping[date, int] = field(default_factory=dict)
    """For each of the run's days, and any other that was read in full."""
    value: Any = None
    """For the command that started the job. Dagster never sees it."""


def listing(name: str, rows: Sequence[Mapping[str, Any]], most: int, table: str) -> dict[str, Any]:
    """Metadata that shows the first rows. If there are more, it says so and names a table."""
    rest = f'After {most:,} rows. For more: goldgate sql "from {table}"'
    return {name: list(rows[:most])} | ({f"{name}_is_cut": rest} if len(rows) > most else {})


Body = Callable[[Run], Result]
Excuse = Callable[[Run], str | None]
"""Gives the reason for skipping a step, if it applies. It must hold for the whole run."""


def read_only(run: Run) -> str | None:
    return None if run.project.policy.write else "The policy has `write: false`."


def backfill(run: Run) -> str | None:
    return "A backfill sends nobody work or alerts." if run.is_backfill else None


def skipped(why: str) -> Result:
    return Result({"skipped": why})


@dataclass(frozen=True)
class Step:
    name: str
    body: Body
    about: str | None = None
    """Default: that of the lake table with its name."""
    phase: Phase = Phase.DERIVE
    after: Collection[str] = ()
    """The steps and tables that it needs. It is skipped if one of them fails."""
    writes: Collection[str] = ()
    """Lake tables, besides the one with its name."""
    checks: Mapping[str, str] = field(default_factory=dict)
    """What each says."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Switches in the run's configuration, and what each does."""
    skip_if: Collection[Excuse] = ()
    by_day: bool = False
    goes_first: bool = False
    """Among the steps of its phase. Unlike one in their `after`, it stops none if it fails."""
    on_demand: bool = False
    """The daily job leaves it out."""
    is_local: bool = False
    """It fills the lake without LangSmith."""
    subject: str = ""
    """Filled in from the folder that it is found in."""

    def excuse(self, run: Run) -> str | None:
        if self.phase <= Phase.WRITE and not (self.is_local or run.project.policy.langsmith):
            return "The policy reads only files."
        return next(filter(None, (excuse(run) for excuse in self.skip_if)), None)

    def perform(self, run: Run) -> Result:
        return skipped(why) if (why := self.excuse(run)) else self.body(run)


def step(phase: Phase = Phase.DERIVE, **fields: Any) -> Callable[[Body], Step]:
    """Makes a step of a function, with that function's name and docstring."""
    return lambda body: Step(body.__name__, body, getdoc(body), phase, **fields)


def reader(name: str, read: Callable[[Project], Counts], *after: str, **fields: Any) -> Step:
    """A step that only calls `read`."""
    return Step(
        name,
        lambda run: Result(read(run.project).metadata()),
        phase=Phase.READ,
        after=after,
        **fields,
    )
