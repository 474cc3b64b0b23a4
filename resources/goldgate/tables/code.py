"""Finds source files, and digests them, so that nothing stored outlives the code that made it."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path

import goldgate


def package_files(pattern: str) -> Iterator[Path]:
    for folder in sorted(set(goldgate.__path__)):
        yield from sorted(Path(folder).rglob(pattern))


def digest_files(paths: Iterable[Path]) -> str:
    return sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()


@cache
def code_digest() -> str:
    """Changes with any of Goldgate's source files."""
    return digest_files(
        path for kind in ("*.py", "*.sql", "*.toml") for path in package_files(kind)
    )


@cache
def module_digest(module: str) -> str:
    """Changes with one of Goldgate's modules, those that it imports, and their `queries`."""
    roots = tuple(sorted({Path(folder).parent for folder in goldgate.__path__}))
    # Once installed, the root is site-packages, which holds every library too.
    sources = with_imports(_files_of(module, roots), roots, prefix="goldgate.")
    folders = dict.fromkeys(source.with_name("queries") for source in sources)
    queries = [query for folder in folders for query in sorted(folder.glob("*.sql"))]
    return digest_files(sources + queries)


def with_imports(files: Iterable[Path], roots: Sequence[Path], prefix: str = "") -> list[Path]:
    """Those Python files, then all that they import from under `roots` by a name with that prefix.

    None of them is run.
    """
    found = list(files)
    seen = set(found)
    for file in found:
        new = _imported_by(file, file.read_bytes(), tuple(roots), prefix) - seen
        seen |= new
        found += sorted(new)
    return found


@lru_cache(maxsize=1024)
def _imported_by(file: Path, source: bytes, roots: tuple[Path, ...], prefix: str) -> set[Path]:
    return {
        imported
        for level, module in _imports(source)
        if level or module.startswith(prefix)
        for imported in _files_of(module, (file.parents[level - 1],) if level else roots)
    }


def _files_of(module: str, roots: tuple[Path, ...]) -> Iterator[Path]:
    """The packages on the way, then the module. The last names may be of things inside it."""
    for name in module.split("."):
        files, roots = _named(name, roots)
        yield from files


@lru_cache(maxsize=4096)
def _named(name: str, roots: tuple[Path, ...]) -> tuple[list[Path], tuple[Path, ...]]:
    """The files that define that name, and the folders that hold what is inside it."""
    files = (root / each for root in roots for each in (f"{name}.py", f"{name}/__init__.py"))
    folders = (root / name for root in roots)
    return list(filter(Path.is_file, files)), tuple(filter(Path.is_dir, folders))


def _imports(source: bytes) -> list[tuple[int, str]]:
    """Each name that is imported, in full, with its number of leading dots."""
    try:
        nodes: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError):
        return []  # What is not Python imports nothing.
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [(0, each.name) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            names += [(node.level, prefix + each.name) for each in node.names]
        else:
            nodes += (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr))
    return names
