"""Every table's declaration, read from the files beside the code that it belongs to.

A lake table is a `raw_*.toml` file. A derived table is a `.sql` file that opens with the same
TOML in a comment. DuckDB comments, Dagster metadata, checks and docs all come from there.
"""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

import goldgate
from goldgate.tables.code import package_files
from goldgate.tables.references import References, references

KEY_CHECK = "key_is_unique"


class Column(NamedTuple):
    type: str
    about: str
    path: str | None = None
    """Where a lake column is in the API's record, dotted. Default: under its own name."""


class Check(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    about: str
    """The rule that should hold. Dagster shows it whether or not it does."""
    failing: str
    """A query over `this` whose first column names what is at fault, and holds no trace content."""
    advice: str
    """What to do when it fails. In a command, `{culprit}` stands for the first at fault."""
    blocking: bool = True


class Partition(NamedTuple):
    column: str
    """One of the table's columns. A query that filters on it opens only the files that match."""
    sql: str
    """Works it out from the others. It never changes for an id."""


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    subject: str
    """The package that declares it."""
    kind: Literal["raw", "view", "internal", "public"]
    """Views are inlined where used. Only public tables reach the warehouse."""
    about: str
    key: tuple[str, ...] = ()
    columns: dict[str, Column] = {}
    sql: str = ""
    checks: dict[str, Check] = {}
    metrics: str | None = None
    """A query over `this` that gives (name, number) rows for Dagster to plot."""
    preview: str | None = None
    """A query over `this`, most telling rows first. Dagster keeps it, so no trace content."""
    compute: str | None = None
    """`module:function`, which turns the query's rows into the table's."""
    uses: tuple[str, ...] = ()
    """Tables that `compute` reads for itself."""
    settings: tuple[str, ...] = ()
    """The dotted paths in the policy that `compute` reads. `redaction` gives it the redactor."""
    varies_with: str | None = None
    """`module:function`, which tells from the policy what else the rows depend on."""
    reuse_by: str | None = None
    """A column of both query and table. `compute` sees only values that the last build lacks."""
    loop: str | None = None
    """Why data comes round again through it, which lets earlier subjects read it."""
    outlives: tuple[str, ...] | None = None
    """Lake columns that go, with `id`, to the journal in LangSmith. They must hold no content."""
    required: tuple[str, ...] = ()
    """Lake columns, besides `id`, without which a record is set aside."""
    time: str | None = None
    """A required lake column that never changes for an id, to narrow the search for versions."""
    partition: Partition | None = None
    """Keeps a lake table's few, often read rows in files apart from its many others."""

    @property
    def key_sql(self) -> tuple[str, str]:
        """Its columns, and the condition that one of them is null."""
        names = [f'"{name}"' for name in self.key]
        return ", ".join(names), " or ".join(f"{name} is null" for name in names)

    @property
    def all_checks(self) -> dict[str, Check]:
        key, has_null = self.key_sql
        unique = Check(
            about=f"Each row has its own ({', '.join(self.key)}), and none is null.",
            failing=f"select concat_ws(' ', {key}) from this group by {key} "
            f"having count(*) > 1 or {has_null}",
            advice="This is a fault in Goldgate. Please report it.",
        )
        return {KEY_CHECK: unique, **self.checks}

    @property
    def empty_sql(self) -> str:
        nulls = (f'null::{column.type} as "{name}"' for name, column in self.columns.items())
        return f"select {', '.join(nulls)} where false"


LAKE_COLUMNS = {
    "observed_at": Column("timestamptz", "When Goldgate read this version."),
    "is_deleted": Column("boolean", "A tombstone: the record was deleted in LangSmith."),
}


@cache
def catalog() -> Mapping[str, Table]:
    tables = [_declared(path, path.read_text("utf-8")) for path in package_files("raw_*.toml")]
    for path in package_files("*.sql"):
        if header := re.match(r"/\*(.*?)\n\*/(.*)", path.read_text("utf-8"), re.DOTALL):
            tables.append(_declared(path, header[1], sql=header[2].strip()))
    by_name = {table.name: table for table in tables}
    assert len(by_name) == len(tables), "two files declare one table"
    return by_name


def tables_named_in(*queries: str) -> tuple[str, ...]:
    """The declared tables that they read, directly or through a table macro such as `live()`."""
    return tuple(sorted(references(*queries).tables & catalog().keys()))


def needs_of(table: Table) -> References:
    """All that decides a build's rows, and whether they are accepted."""
    blocking = (check.failing for check in table.checks.values() if check.blocking)
    needs = references(table.sql, *blocking)
    needs.tables = (needs.tables & catalog().keys()) | set(table.uses)
    needs.settings |= set(table.settings)
    return needs


def inputs_of(table: Table) -> tuple[str, ...]:
    """The tables that it needs, and those that only its metrics and warnings read."""
    queries = table.metrics or "", *(check.failing for check in table.checks.values())
    return tuple(sorted({*needs_of(table).tables, *tables_named_in(*queries)}))


def _declared(path: Path, toml: str, sql: str = "") -> Table:
    root = next(folder for folder in goldgate.__path__ if path.is_relative_to(folder))
    try:
        fields = tomllib.loads(toml)
        if not sql:
            fields |= {"kind": "raw", "columns": fields["columns"] | LAKE_COLUMNS}
        if shared := fields.pop("shares", None):
            own = fields["columns"]
            common = tomllib.loads(path.with_name(shared).read_text("utf-8"))
            fields["columns"] = {name: own[name] for name in fields["key"]} | common | own
        return Table(name=path.stem, subject=path.relative_to(root).parts[0], sql=sql, **fields)
    except ValueError as error:
        error.add_note(f"in the declaration of {path.name}")
        raise
