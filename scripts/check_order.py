"""Fails unless the source keeps to the order that docs/reference/architecture.md gives.

Imports, steps, table inputs and macros point only to earlier subjects, except for the page's
loops. No imports form a circle. A source's own words and lake tables stop at the staging tables.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp

from goldgate.graph import needs, order, steps
from goldgate.steps import Step
from goldgate.tables.catalog import Table, catalog, inputs_of, tables_named_in
from goldgate.tables.code import package_files

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "pipelines": {"pipelines", "assets", "resources"},
    "assets": {"assets", "resources"},
    "resources": {"resources"},
    "sandbox": {"sandbox", "resources"},
}
# The folders share one namespace, so a package's folder cannot be told from its name.
FOLDERS = {
    path.stem: folder for folder in MAY_IMPORT for path in (ROOT / folder / "goldgate").iterdir()
}

LANGSMITH_WORDS = re.compile(
    r"'(app|auto_eval|archived|RUN|THREAD|RULE)'|\.final\$?'"
    r"|\b(ls_user_id|user_id|rubric_items|feedback_key|source_rule_id)\b"
    r"|\bsource_type\s*(=|!=|in\b|not\b)"
)
# `traces` is the reader of payloads, and `oversight` erases from the lake itself.
MAY_SKIP_STAGING = {"ingest", "traces", "oversight"}
# A migration works on the whole lake, and the sandbox has tables of its own.
NAME_ANY_TABLE = {"migrations", "sandbox"}


def listed_under(heading: str) -> list[str]:
    """The first column of the table in that section of the architecture page."""
    page = (ROOT / "docs" / "reference" / "architecture.md").read_text("utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)


SUBJECTS = listed_under("Subjects")


def rank(package: str) -> int:
    """Shared code comes before every subject, and the pipelines after."""
    if package in SUBJECTS:
        return SUBJECTS.index(package)
    return len(SUBJECTS) if FOLDERS[package] == "pipelines" else -1


def package_of(path: Path) -> str:
    return next(each.stem for each in (path, *path.parents) if each.parent.name == "goldgate")


def import_faults() -> Iterator[str]:
    graph = grimp.build_graph("goldgate", include_external_packages=True, cache_dir=None)
    modules, packages = defaultdict(set), defaultdict(set)
    for importer in sorted(module for module in graph.modules if module.startswith("goldgate.")):
        own = importer.split(".")[1]
        allowed = MAY_IMPORT[FOLDERS[own]] | ({"sandbox"} if own == "cli" else set())
        for imported in sorted(graph.find_modules_directly_imported_by(importer)):
            if imported == "dagster" and own == "stats":
                yield f"{importer} may not import dagster"
            if not imported.startswith("goldgate."):
                continue
            other = imported.split(".")[1]
            if FOLDERS[other] not in allowed or (
                FOLDERS[own] == "assets" and rank(other) > rank(own)
            ):
                yield f"{importer} may not import {imported}"
            modules[importer].add(imported)
            packages[own] |= {other} - {own}
    yield from circle(modules)
    yield from circle(packages)
    packages = defaultdict(set)
    for importer, names in modules.items():
        own = importer.split(".")[1]
        packages[own] |= {name.split(".")[1] for name in names} - {own}
    yield from circle(packages)


def circle(imports: Mapping[str, set[str]]) -> Iterator[str]:
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        yield f"These import each other in a circle: {' <- '.join(error.args[1])}"


def sql_in(path: Path) -> str:
    """A SQL file without its comments, or the strings of a module that hold SQL."""
    text = path.read_text("utf-8")
    if path.suffix == ".sql":
        table = catalog().get(path.stem) if text.startswith("/*") else None
        checks = [check.failing for check in table.checks.values()] if table else []
        return re.sub(r"--.*", "", "\n".join([table.sql if table else text, *checks]))
    tree = ast.parse(text)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    strings = [
        node.value if isinstance(node, ast.Constant) else ast.unparse(node)[2:-1]
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant | ast.JoinedStr) and node not in docstrings
    ]
    is_sql = re.compile(r"\bselect\s|^\s*from\s", re.IGNORECASE).search
    return "\n".join(each for each in strings if isinstance(each, str) and is_sql(each))


def tables_queried_in(path: Path) -> set[str]:
    """By pattern, as macros and strings are often pieces of a query that no parser would take."""
    named = re.findall(r"\b(?:from|join)\s+(?:\w+\()?(\w+)", sql_in(path).lower())
    return catalog().keys() & named


def tables_used_by(path: Path) -> set[str]:
    text = path.read_text("utf-8")
    if path.suffix == ".py":
        named = re.findall(r'(?:\.(?:ensure|check|version)\("|"(?=raw_))(\w+)"', text)
    elif path.name == "macros.sql":
        named = []
    else:
        named = inputs_of(catalog()[path.stem]) if text.startswith("/*") else tables_named_in(text)
    return tables_queried_in(path) | (catalog().keys() & named)


def table_faults(path: Path) -> Iterator[str]:
    own = package_of(path)
    for table in (catalog()[name] for name in sorted(tables_used_by(path))):
        if rank(table.subject) > rank(own) and not (table.kind == "raw" and table.loop):
            yield f"uses {table.name}, of the later subject {table.subject}"
    if own in SUBJECTS and own not in MAY_SKIP_STAGING:
        for name in sorted(tables_queried_in(path)):
            if catalog()[name].kind == "raw" and catalog()[name].subject == "ingest":
                yield f"reads {name}, and should read a staging table"
    for name in re.findall(r'last_built\("(\w+)"', path.read_text("utf-8")):
        if rank(catalog()[name].subject) > rank(own) and not catalog()[name].loop:
            yield f"reads the last build of {name}, which declares no loop"


def wording_faults(path: Path, macros: Mapping[str, str]) -> Iterator[str]:
    own, sql = package_of(path), sql_in(path)
    for name in sorted(macros.keys() & re.findall(r"(\w+)\(", sql)):
        if rank(macros[name]) > rank(own):
            yield f"calls {name}(), of the later subject {macros[name]}"
    is_after_staging = rank(own) > 0 and path.parent.name != "staging"
    if path.suffix == ".sql" and is_after_staging and (word := LANGSMITH_WORDS.search(sql)):
        yield f"says {word[0]}, which is LangSmith's word and belongs in a staging table"


def asset_faults() -> Iterator[str]:
    assets: dict[str, Step | Table] = {**catalog(), **steps()}
    for name in order():
        for needed in sorted(needs(name)):
            if rank(assets[needed].subject) > rank(assets[name].subject):
                yield f"The asset {name} needs {needed}, which belongs to a later subject"


def faults() -> Iterator[str]:
    yield from import_faults()
    yield from asset_faults()
    macros = {
        name: package_of(path)
        for path in package_files("macros.sql")
        for name in re.findall(r"create macro (\w+)", path.read_text("utf-8"))
    }
    for path in (*package_files("*.sql"), *package_files("*.py")):
        if package_of(path) not in NAME_ANY_TABLE:
            for fault in (*table_faults(path), *wording_faults(path, macros)):
                yield f"{path.relative_to(ROOT)} {fault}"

    declared = {table.name for table in catalog().values() if table.loop}
    if differing := declared ^ set(listed_under("Loops")):
        yield f"The architecture page and the declarations differ on the loops {sorted(differing)}"
    packages = {path.parent.name for path in (ROOT / "assets" / "goldgate").glob("*/__init__.py")}
    if differing := (packages - {"stats"}) ^ set(SUBJECTS):
        yield f"The architecture page and the folders differ on the subjects {sorted(differing)}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
