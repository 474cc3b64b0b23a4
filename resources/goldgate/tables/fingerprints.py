"""Names a table's content after everything that goes into it, and nothing else."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import duckdb

from goldgate.policy import Policy
from goldgate.redaction import Redactor
from goldgate.tables.catalog import catalog, needs_of
from goldgate.tables.code import digest_files, module_digest
from goldgate.tables.references import macros


class Fingerprints:
    def __init__(
        self, policy: Policy, redactor: Redactor, lake_version: Callable[[str], str]
    ) -> None:
        self._policy = policy
        self._redactor = redactor
        self._lake_version = lake_version
        self._values = policy.model_dump(mode="json")
        self._settings = cache(self._digest_settings)

    def content(self, name: str, but_for: str | None = None) -> str:
        """Changes whenever the table's rows may have."""
        behind = (each for each in lineage(name) if each != but_for)
        return digest([(self._rules(each), self._data(each)) for each in behind])

    def recipe(self, name: str) -> str:
        """While this stays the same, a row whose `reuse_by` is unchanged need not be computed.

        To a table that only SQL leads to, a setting is like new data, which `reuse_by` has to
        follow anyway. But an earlier `compute` can change a row and leave its hash as it was.
        """
        return digest(
            [
                self._rules(each) if catalog()[each].compute else _code(each)
                for each in lineage(name)
            ]
        )

    def _rules(self, name: str) -> tuple[object, ...]:
        today = datetime.now(UTC).date() if _uses_date(name) else None
        return _code(name), self._settings(name), today

    def _data(self, name: str) -> str | None:
        return self._lake_version(name) if catalog()[name].kind == "raw" else None

    def _digest_settings(self, name: str) -> str:
        table = catalog()[name]
        paths = sorted(needs_of(table).settings)
        return digest(
            [(path, _value_at(self._values, path)) for path in paths],
            "redaction" in paths and self._redactor.fingerprint,
            table.varies_with and resolve_name(table.varies_with)(self._policy),
        )


@cache
def lineage(name: str) -> tuple[str, ...]:
    """The table, and every table that it is made from, however indirectly."""
    inputs = needs_of(catalog()[name]).tables
    return tuple(sorted({name}.union(*map(lineage, inputs))))


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def _uses_date(name: str) -> bool:
    return needs_of(catalog()[name]).uses_date


@cache
def _code(name: str) -> str:
    table = catalog()[name]
    # The queries that Python makes are not known until it runs, so they may call any macro.
    called = macros() if table.compute else needs_of(table).macros
    return digest(
        _builder(),
        table.model_dump_json(exclude={"subject", "about", "metrics", "preview"}),
        [macros()[macro].definition for macro in sorted(called)],
        table.compute and module_digest(table.compute.partition(":")[0]),
    )


@cache
def _builder() -> str:
    return digest(duckdb.__version__, digest_files(sorted(Path(__file__).parent.glob("*.*"))))


def _value_at(values: Any, path: str) -> Any:
    """Where the path cannot be followed further, all that it has led to so far."""
    for step in path.split("."):
        if not isinstance(values, dict) or step not in values:
            break
        values = values[step]
    return values
