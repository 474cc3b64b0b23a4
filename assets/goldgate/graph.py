"""Every step and table, what each needs, and the one order in which they all run."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module

import dagster as dg

from goldgate.steps import BOOKKEEPING, Phase, Result, Run, Step
from goldgate.tables.catalog import catalog, inputs_of
from goldgate.tables.code import package_files

GATE = "examples"


def prefix_for(name: str | None) -> str:
    return f"goldgate_{name}" if name else "goldgate"


def asset_key(asset: str, /, *, name: str | None = None) -> dg.AssetKey:
    """Prefixed, as `runs` would clash with a host project's. `name` is `build_definitions`'s."""
    return dg.AssetKey([prefix_for(name), asset])


@cache
def steps() -> Mapping[str, Step]:
    return {each.name: each for each in _declared_steps()}


def _declared_steps() -> Iterator[Step]:
    for path in package_files("assets.py"):
        subject = path.parent.name
        for value in vars(import_module(f"goldgate.{subject}.assets")).values():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, Step):
                    yield replace(each, subject=subject)


def writers_of(table: str) -> list[Step]:
    return [each for each in steps().values() if table in (each.name, *each.writes)]


def is_built(name: str) -> bool:
    return name in catalog() and catalog()[name].kind in ("internal", "public")


def is_internal(name: str) -> bool:
    return name in catalog() and catalog()[name].kind == "internal"


@cache
def needs(name: str) -> frozenset[str]:
    """The steps, built tables and lake tables directly behind a step or a built table."""
    if is_built(name):
        return frozenset(_behind(inputs_of(catalog()[name])))
    after = set(steps()[name].after if name in steps() else ())
    return frozenset(after & steps().keys() | _behind(after - steps().keys())) - {name}


def _behind(tables: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for table in map(catalog().__getitem__, tables):
        if table.kind == "view":
            found |= _behind(inputs_of(table))
        elif table.name in steps() or not (table.kind == "raw" and table.loop):
            found.add(table.name)
        if table.kind == "raw" and table.name not in BOOKKEEPING:
            daily = (each for each in writers_of(table.name) if not each.on_demand)
            found.update(each.name for each in daily if each.phase == Phase.READ)
    return found


@cache
def ancestors(name: str) -> frozenset[str]:
    return needs(name).union(*map(ancestors, needs(name)))


def held_up_by(name: str, unfinished: Collection[str]) -> list[str]:
    """Those of the failed or skipped steps and tables that it cannot do without."""
    missing = _needs_through_internal(name).intersection(unfinished)
    return sorted(each for each in missing if not is_built(name) or _phase(each) != Phase.WRITE)


@cache
def _needs_through_internal(name: str) -> frozenset[str]:
    """An internal table is built only for its readers, so has no turn in which to be skipped."""
    internal = [each for each in needs(name) if is_internal(each)]
    behind = frozenset().union(*map(_needs_through_internal, internal))
    return needs(name) | {each for each in behind if _phase(each) != Phase.WRITE}


@cache
def order() -> tuple[str, ...]:
    """Every step and built table, by phase, with whatever each needs just before it."""
    placed: dict[str, None] = {}
    names = [*filter(is_built, catalog()), *steps()]

    def place(name: str) -> None:
        if name not in placed:
            for needed in sorted(needs(name).intersection(names), key=names.index):
                place(needed)
            placed[name] = None

    first = {name for name, each in steps().items() if each.goes_first}
    for name in sorted(names, key=lambda name: (_phase(name), name not in first)):
        place(name)
    return tuple(placed)


def _phase(name: str) -> Phase:
    return steps()[name].phase if name in steps() else Phase.DERIVE


def run_steps(run: Run, names: Collection[str]) -> dict[str, Result]:
    """Without Dagster, and up to the first failure. Tables are built as the steps ask for them."""
    return {
        name: steps()[name].perform(run) for name in order() if name in names and name in steps()
    }
