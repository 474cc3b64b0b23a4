"""Walks a JSON value to any depth, and into the JSON that its strings hold."""

import json
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import repeat
from typing import Any

from goldgate.jsontext import parse_exactly
from goldgate.redaction import authors, grids
from goldgate.redaction.authors import Author
from goldgate.redaction.fields import IDENTIFIER, KEY, Fields

Leaf = tuple[str, str | None, Author]
"""A key, string or number as text, the verdict on the key above it, and who wrote it."""
_Setting = tuple[Any, Author]
"""The verdict on a value, or for a table a tuple of those on its rows or cells, and its author."""

_SMALLEST_PERSONAL_NUMBER = 1_000_000
_LONGEST_PATH, _LONGEST_INTEGER = 200, 18


class _RewritingError(ValueError):
    """Parsing would hide a value or round a number, so the string is read as plain text."""


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise _RewritingError
    return record


def _exact_float(written: str) -> float:
    if isinstance(number := parse_exactly(written), Decimal):
        raise _RewritingError
    return float(number)


_parse = json.JSONDecoder(object_pairs_hook=_record, parse_float=_exact_float, strict=False).decode


def _embedded(text: str) -> Any:
    try:
        return _parse(text)
    except (ValueError, RecursionError):
        return None


def _as_text(number: Any, kind: str | None) -> str | None:
    """The digits of a number that could be personal data."""
    if isinstance(number, Decimal):
        return str(number)
    if type(number) not in (int, float):
        return None
    if kind is None and not (abs(number) >= _SMALLEST_PERSONAL_NUMBER and number % 1 == 0):
        return None
    return str(int(number) if number % 1 == 0 else number)


def _key_leaf(key: str) -> Leaf:
    return key, KEY, Author.MANUAL if " " in key else Author.PROGRAM


def _new_keys(record: dict[str, Any], changes: Mapping[Leaf, str]) -> dict[str, None]:
    keys: dict[str, None] = {}
    for key in record:
        new_key = changes.get(_key_leaf(key), key)
        while new_key in keys:  # two spellings of one address: keep both entries
            new_key += "'"
        keys[new_key] = None
    return keys


def _shown(key: str, changes: Mapping[Leaf, str]) -> str:
    return key if IDENTIFIER.fullmatch(key) and _key_leaf(key) not in changes else "*"


class Document:
    """Loops in place of recursion, so that no depth is too great."""

    def __init__(self, root: Any, fields: Fields, author: Author, kind: Any = None) -> None:
        self._root, self._fields, self._setting = root, fields, (kind, author)
        self._inner: dict[Leaf, Document] = {}
        self._settings: dict[tuple[int, _Setting], Sequence[_Setting]] = {}
        self.leaves: dict[Leaf, None] = {}
        """Each once, in a repeatable order, with those of the JSON inside its strings."""
        keys: dict[str, Any] = {}
        pending: list[tuple[Any, _Setting]] = [(root, self._setting)]
        while pending:
            value, setting = pending.pop()
            if isinstance(value, dict):
                keys |= value
                inside = self._settings[id(value), setting] = self._of_entries(value, *setting)
                pending += zip(value.values(), inside, strict=True)
            elif isinstance(value, (list, tuple)):
                inside = self._settings[id(value), setting] = self._of_items(value, *setting)
                pending += zip(value, inside, strict=True)
            elif (leaf := _leaf(value, *setting)) and not self._open(leaf):
                self.leaves[leaf] = None
        self.leaves |= dict.fromkeys(map(_key_leaf, keys))

    def _of_entries(self, record: dict[str, Any], kind: Any, author: Author) -> list[_Setting]:
        kinds: list[Any] = self._fields.of_entries(record, None if type(kind) is tuple else kind)
        if not grids.HEADERS.isdisjoint(record):
            kinds = grids.with_rows(record, kinds, self._fields)
        author = authors.of_record(record, author)
        return list(zip(kinds, authors.of_entries(record, author), strict=True))

    def _of_items(self, items: Sequence[Any], kind: Any, author: Author) -> list[_Setting]:
        if len(items) == 2:  # LangChain's ("user", "Hello")
            author = authors.of_role(items[0], author)
        if type(kind) is not tuple and grids.is_grid(items):
            kind = grids.of_cells(items, self._fields) or kind
        if type(kind) is tuple:
            return list(zip(kind, repeat(author)))
        return [(kind, author)] * len(items)

    def _open(self, leaf: Leaf) -> bool:
        """Whether the string holds JSON, whose leaves then become ours."""
        text, kind, author = leaf
        if not text[:80].lstrip().startswith(("{", "[")):
            return False
        if leaf not in self._inner:
            if (parsed := _embedded(text)) is None:
                return False
            inner = self._inner[leaf] = Document(parsed, self._fields, author, kind)
            self.leaves |= inner.leaves
        return True

    def rewritten(self, changes: Mapping[Leaf, str]) -> Any:
        """A copy in which those leaves are replaced."""
        pending: list[tuple[Any, Any, _Setting]] = []

        def begin(value: Any, setting: _Setting) -> Any:
            if isinstance(value, (dict, list, tuple)):
                pending.append((value, {} if isinstance(value, dict) else [], setting))
                return pending[-1][1]
            if not changes or (leaf := _leaf(value, *setting)) is None:
                return value
            if inner := self._inner.get(leaf):
                return inner._serialised(value, changes)
            new = changes.get(leaf, value)
            stays_a_number = new is not value and not isinstance(value, str) and new.isdigit()
            return int(new) if stays_a_number and len(new) <= _LONGEST_INTEGER else new

        has_new_keys = any(kind == KEY for _, kind, _ in changes)
        result = begin(self._root, self._setting)
        while pending:
            source, copy, setting = pending.pop()
            inside = self._settings[id(source), setting]
            if isinstance(source, dict):
                keys = _new_keys(source, changes) if has_new_keys else source
                copy.update(zip(keys, map(begin, source.values(), inside), strict=True))
            else:
                copy += map(begin, source, inside)
        return result

    def _serialised(self, original: str, changes: Mapping[Leaf, str]) -> str:
        if not (changes := {leaf: changes[leaf] for leaf in self.leaves if leaf in changes}):
            return original
        separators = (", ", ": ") if '": ' in original else (",", ":")
        text = json.dumps(
            self.rewritten(changes), separators=separators, ensure_ascii=original.isascii()
        )
        # Half an emoji goes back to being an escape, as no encoding can hold it.
        return text.encode(errors="backslashreplace").decode()

    def places(self, changes: Mapping[Leaf, str], path: str) -> Iterator[tuple[str, Leaf]]:
        """Where those leaves are, as `path.messages[].content`. A key that is data shows as *."""
        pending = [(self._root, self._setting, path)]
        while pending:
            value, setting, path = pending.pop()
            path = path[:_LONGEST_PATH]
            if isinstance(value, dict):
                paths = [f"{path}.{_shown(key, changes)}" for key in value]
                named = zip(paths, map(_key_leaf, value), strict=True)
                yield from (place for place in named if place[1] in changes)
                pending += zip(
                    value.values(), self._settings[id(value), setting], paths, strict=True
                )
            elif isinstance(value, (list, tuple)):
                pending += zip(value, self._settings[id(value), setting], repeat(f"{path}[]"))
            elif (leaf := _leaf(value, *setting)) in self._inner:
                yield from self._inner[leaf].places(changes, path)
            elif leaf and leaf in changes:
                yield path, leaf


def _leaf(value: Any, kind: Any, author: Author) -> Leaf | None:
    if isinstance(value, str):
        return value, kind, author
    digits = _as_text(value, kind)
    return (digits, kind, Author.PROGRAM) if digits else None
