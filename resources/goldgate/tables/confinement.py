"""Keeps a table's `compute` to what its header declares, so that its fingerprint misses nothing."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from goldgate.errors import GoldgateError
from goldgate.policy.section import Section
from goldgate.tables.catalog import Table, catalog, needs_of
from goldgate.tables.references import References


class UndeclaredError(GoldgateError):
    """A fault in a table's declaration."""


class DeclaredSettings:
    """Stands in for the policy, or for the section of it at `prefix`."""

    def __init__(self, table: Table, section: Section, prefix: str = "") -> None:
        self._table, self._section, self._prefix = table, section, prefix

    def __getattr__(self, name: str) -> Any:
        kind, path = type(self._section), self._prefix + name
        if name in self._section.__private_attributes__:
            return getattr(self._section, name)
        if name not in kind.model_fields:
            # A method or a property reads the settings through this stand-in too.
            member = getattr(kind, name)
            return (
                member.func(self) if isinstance(member, cached_property) else member.__get__(self)
            )
        value = getattr(self._section, name)
        if path not in self._table.settings and any(
            each.startswith(f"{path}.") for each in self._table.settings
        ):
            value = DeclaredSettings(self._table, value, f"{path}.")
        else:
            require_declared(self._table, References(settings={path}))
        setattr(self, name, value)  # Spares the next reading these checks.
        return value


def require_declared(table: Table, read: References) -> None:
    declared = needs_of(table)
    if tables := (read.tables & catalog().keys()) - declared.tables:
        raise UndeclaredError(f"{table.name} reads {sorted(tables)}. Add them to its `uses`.")
    if settings := [path for path in read.settings if not _is_within(path, declared.settings)]:
        raise UndeclaredError(f"{table.name} reads {sorted(settings)}. Add them to its `settings`.")
    if read.uses_date and not declared.uses_date:
        raise UndeclaredError(f"{table.name} reads the date. Select it in the table's own query.")


def _is_within(path: str, declared: Collection[str]) -> bool:
    return any(f"{path}.".startswith(f"{each}.") for each in declared)
