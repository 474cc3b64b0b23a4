"""What a piece of SQL reads, according to DuckDB's own parser."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

import duckdb
import orjson

from goldgate.tables.code import package_files
from goldgate.tables.sql import OFFLINE

WHOLE_POLICY = ""
"""The path of a setting whose name is worked out while the query runs."""

_SETTING_READERS = {"setting", "setting_list"}
_REDACTORS = {"redact_labels", "names_nobody", "keyed_hash"}
_CLOCKS = {
    *("now", "today", "age", "ago", "current_date", "current_time", "current_timestamp"),
    *("localtime", "localtimestamp", "current_localtime", "current_localtimestamp"),
    *("get_current_time", "get_current_timestamp", "transaction_timestamp"),
}
_MACRO = re.compile(r"^create\s+macro\s+(\w+)\((.*?)\)\s+as\s+(table\b)?(.*)", re.I | re.M | re.S)

Node = dict[str, Any]


@dataclass
class References:
    """Of the SQL and of the macros that it calls. Tables and macros are in lower case."""

    tables: set[str] = field(default_factory=set)
    settings: set[str] = field(default_factory=set)
    """Dotted paths in the policy. Redacting counts as reading `redaction`."""
    macros: set[str] = field(default_factory=set)
    uses_date: bool = False

    def add(self, other: "References") -> None:
        self.tables |= other.tables
        self.settings |= other.settings
        self.macros |= other.macros
        self.uses_date |= other.uses_date


class Macro(NamedTuple):
    parameters: frozenset[str]
    is_table: bool
    body: str
    definition: str


def references(*queries: str) -> References:
    found = References()
    for sql in queries:
        found.add(_references(sql, frozenset()))
    return found


@cache
def macros() -> Mapping[str, Macro]:
    found = {}
    for path in package_files("macros.sql"):
        with _parser().cursor() as parser:
            statements = parser.extract_statements(path.read_text("utf-8"))
        for statement in statements:
            parts = _MACRO.search(statement.query)
            assert parts, f"{path} may hold only `create macro name(...) as ...`"
            name, parameters, table, body = parts.groups()
            names = frozenset(re.findall(r"(?:^|,)\s*(\w+)", parameters.lower()))
            found[name.lower()] = Macro(names, bool(table), body, parts[0])
    return found


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=OFFLINE | {"threads": 1})


@lru_cache(maxsize=1024)
def _references(sql: str, shadowed: frozenset[str]) -> References:
    with _parser().cursor() as parser:
        [(text,)] = parser.execute(
            "select json_serialize_sql(?, skip_null := true, skip_empty := true)", [sql]
        ).fetchall()
    tree, found = orjson.loads(text), References()
    if tree["error"]:
        # DuckDB has a tree only for `select`. In any other statement, such as `copy`, every word
        # is taken for whatever it could name, which at worst builds a table too many.
        for word in set(_words(sql)):
            found.tables.add(word)
            _note_call(word, [], found)
    else:
        _visit(tree["statements"], shadowed, found)
    return found


def _words(sql: str) -> Iterator[str]:
    text = sql.encode()  # The tokens' places are counted in bytes.
    word = re.compile(rb"""['"]?(\w+)""")
    return (m[1].decode().lower() for at, _ in duckdb.tokenize(sql) if (m := word.match(text, at)))


def _visit(nodes: Iterable[Any], shadowed: frozenset[str], found: References) -> None:
    """`shadowed` holds the names that mean a common table expression or a parameter here."""
    for node in nodes:
        if isinstance(node, list):
            _visit(node, shadowed, found)
        elif isinstance(node, dict):
            _visit_node(node, shadowed, found)


def _visit_node(node: Node, shadowed: frozenset[str], found: References) -> None:
    for expression in node.pop("cte_map", {}).get("map", ()):
        _visit_node(expression["value"], shadowed, found)
        shadowed |= {expression["key"].lower()}
    match node:
        case {"type": "RECURSIVE_CTE_NODE", "cte_name": name}:
            _visit_node(node.pop("right"), shadowed | {name.lower()}, found)
        case {"type": "BASE_TABLE", "table_name": name}:
            if "schema_name" in node or name.lower() not in shadowed:
                found.tables.add(name.lower())
        case {"type": "COLUMN_REF", "column_names": [name]}:
            is_clock = name.lower() in _CLOCKS and name.lower().startswith(("current", "local"))
            found.uses_date |= is_clock
        case {"type": "FUNCTION", "function_name": name}:
            name, arguments = name.lower(), [a["expression"] for a in node.get("arguments", ())]
            _note_call(name, arguments, found)
            if name == "query_table" or (name in macros() and macros()[name].is_table):
                found.tables |= {each.lower() for each in map(_name, arguments) if each} - shadowed
    _visit(node.values(), shadowed, found)


def _note_call(function: str, arguments: list[Node], found: References) -> None:
    if function in _SETTING_READERS:
        found.settings.add(_text(arguments[0]) if arguments else WHOLE_POLICY)
    elif function == "getvariable":
        found.settings.add(WHOLE_POLICY)
    elif function in _REDACTORS:
        found.settings.add("redaction")
    elif function in _CLOCKS:
        found.uses_date = True
    elif macro := macros().get(function):
        found.macros.add(function)
        query = macro.body if macro.is_table else f"select {macro.body}"
        found.add(_references(query, macro.parameters))


def _name(argument: Node) -> str:
    """A table is given to a macro by its bare name, or as a string."""
    return str(argument["column_names"][-1]) if "column_names" in argument else _text(argument)


def _text(argument: Node) -> str:
    """Empty, unless the argument is a constant."""
    return str(argument.get("literal", {}).get("text", ""))
