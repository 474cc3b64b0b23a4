"""Writes policy.md and tables.md in docs/reference. With --check, only compares."""

import ast
import inspect
import json
import sys
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from goldgate.policy import Policy
from goldgate.tables.warehouse import public_tables

DOCS = Path(__file__).parent.parent / "docs" / "reference"
GENERATED = "<!-- Written by `make docs`. Edit the declarations, not this page. -->"
TYPE_NAMES = {"str": "text", "int": "whole number", "float": "number", "bool": "true or false"}

POLICY_OPENING = """\
# Policy reference

One policy is one LangSmith tracing project. Commands read `goldgate.yaml` in the current folder,
or the file that `GOLDGATE_POLICY` names; `goldgate init` writes one. It is YAML 1.2, in UTF-8 or
UTF-16. An unknown or repeated key is refused, and a key left blank takes its default.

The connection is not in the file:

| Variable | Meaning |
|---|---|
| `LANGSMITH_ENDPOINT` | The API's address. No default, lest a key go to the wrong region |
| `LANGSMITH_API_KEY` | The key |
| `LANGSMITH_WORKSPACE_ID` | The workspace, for an organisation-wide key |
| `GOLDGATE_PSEUDONYM_KEY` | The secret behind pseudonyms. Default: a random one, in the lake |
"""

TABLES_OPENING = """\
# Table reference

Every table in `warehouse.duckdb`. The same descriptions are DuckDB comments, in `duckdb_tables()`
and `duckdb_columns()`. Times are `timestamptz`, days are UTC days, and trace text is redacted.
"""


def policy_page() -> Iterator[str]:
    yield POLICY_OPENING
    yield from section("", Policy, {})


def section(path: str, model: type[BaseModel], seen: dict[type, str]) -> Iterator[str]:
    yield f"## `{path}`\n" if path else "## Top level\n"
    if model in seen:
        yield f"As `{seen[model]}`.\n"
        return
    seen[model] = path
    yield f"{one_line(model.__doc__)}\n"
    yield "| Key | Takes | Default | Meaning |\n|---|---|---|---|"
    meanings = dict(field_docstrings(model))
    for name, field in model.model_fields.items():
        meaning = one_line(meanings.get(name)) or "See below."
        yield f"| `{name}` | {takes(field.annotation)} | {default(field)} | {meaning} |"
    yield ""
    for name, field in model.model_fields.items():
        for suffix, nested in sections_in(field.annotation):
            yield from section(f"{path}.{name}{suffix}".lstrip("."), nested, seen)


def field_docstrings(model: type[BaseModel]) -> Iterator[tuple[str, str]]:
    """Pydantic can collect these, but would parse the source at the start of every command."""
    for each in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        [declaration] = ast.parse(inspect.getsource(each)).body
        for pair in pairwise(ast.iter_child_nodes(declaration)):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    yield name, text


def sections_in(annotation: Any) -> Iterator[tuple[str, type[BaseModel]]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield "", annotation
    step = {tuple: "[]", list: "[]", dict: ".<name>"}.get(get_origin(annotation), "")
    for argument in get_args(annotation):
        yield from ((step + suffix, model) for suffix, model in sections_in(argument))


def takes(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return ", ".join(f"`{choice}`" for choice in arguments)
    if origin is Annotated:
        return takes(arguments[0])
    if origin in (Union, UnionType):
        return " or ".join(takes(option) for option in arguments if option is not NoneType)
    if origin in (tuple, list, frozenset):
        return f"list of {takes(arguments[0])}"
    if origin is None and not isinstance(annotation, type):
        return "anything"
    if origin is not None or issubclass(annotation, BaseModel):
        return "mapping"
    return TYPE_NAMES.get(annotation.__name__, annotation.__name__.lower())


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value is None or any(sections_in(field.annotation)) or value in ((), {}):
        return ""
    plain = to_jsonable_python(value)
    return one_line(f"`{plain if isinstance(plain, str) else json.dumps(plain)}`")


def tables_page() -> Iterator[str]:
    yield TABLES_OPENING
    tables = sorted(public_tables(), key=lambda table: (table.subject, table.name))
    yield "| Subject | Tables |\n|---|---|"
    for subject, group in groupby(tables, lambda table: table.subject):
        yield f"| {subject} | {', '.join(f'[{t.name}](#{t.name})' for t in group)} |"
    for table in tables:
        yield f"\n## {table.name}\n\n{one_line(table.about)} Key: `{'`, `'.join(table.key)}`.\n"
        yield "| Column | Type | Meaning |\n|---|---|---|"
        for name, column in table.columns.items():
            yield f"| `{name}` | {column.type} | {one_line(column.about)} |"


def one_line(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", r"\|")


if __name__ == "__main__":
    for name, lines in {"policy.md": policy_page(), "tables.md": tables_page()}.items():
        page = "\n".join([GENERATED, *lines]).rstrip() + "\n"
        if "--check" not in sys.argv:
            (DOCS / name).write_text(page, "utf-8")
        elif (DOCS / name).read_text("utf-8") != page:
            sys.exit(f"docs/reference/{name} is out of date. Run `make docs`.")
