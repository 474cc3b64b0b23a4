"""Walks a JSON value to any depth, and into the JSON that its strings hold."""

import json
from collections.abc import Mapping
from decimal import Decimal
from itertools import chain, repeat
from typing import Any

from goldgate.jsontext import parse_exactly
from goldgate.redaction.fields import Fields

Leaf = tuple[str, str | None]
"""A key, string or number as text, and the verdict on the key above it."""

_SMALLEST_PERSONAL_NUMBER = 1_000_000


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


def _rename_keys(record: dict[str, Any], changes: Mapping[Leaf, str]) -> None:
    entries = list(record.items())
    record.clear()
    for key, value in entries:
        new_key = changes.get((key, None), key)
        while new_key in record:  # two spellings of one address: keep both entries
            new_key += "'"
        record[new_key] = value


class Document:
    """Loops in place of recursion, so that no depth is too great."""

    def __init__(self, root: Any, fields: Fields, kind: str | None = None) -> None:
        self._root, self._fields, self._kind = root, fields, kind
        self._inner: dict[Leaf, Document] = {}
        self._kinds: dict[tuple[int, str | None], list[str | None]] = {}
        self.leaves: dict[Leaf, None] = {}
        """Each once, in a repeatable order, with those of the JSON inside its strings."""
        keys: dict[str, Any] = {}
        pending: list[tuple[Any, str | None]] = [(root, kind)]
        while pending:
            value, kind = entry = pending.pop()
            if isinstance(value, str):
                if not (value.lstrip().startswith(("{", "[")) and self._open(value, kind)):
                    self.leaves[entry] = None
            elif isinstance(value, dict):
                keys |= value
                kinds = self._kinds[id(value), kind] = fields.of_entries(value, kind)
                pending += zip(value.values(), kinds, strict=True)
            elif isinstance(value, (list, tuple)):
                pending += zip(value, repeat(kind))
            elif digits := _as_text(value, kind):
                self.leaves[digits, kind] = None
        self.leaves |= dict.fromkeys(zip(keys, repeat(None)))

    def _open(self, text: str, kind: str | None) -> bool:
        """Whether the string holds JSON, whose leaves then become ours."""
        if (text, kind) not in self._inner:
            if (parsed := _embedded(text)) is None:
                return False
            inner = self._inner[text, kind] = Document(parsed, self._fields, kind)
            self.leaves |= inner.leaves
        return True

    def rewritten(self, changes: Mapping[Leaf, str]) -> Any:
        """A copy in which those leaves are replaced."""
        pending: list[tuple[Any, Any, str | None]] = []
        affected = {text for text, _ in chain(changes, self._inner)}

        def begin(value: Any, kind: str | None) -> Any:
            if isinstance(value, str):
                inner = self._inner.get((value, kind))
                return (
                    inner._serialised(value, changes)
                    if inner
                    else changes.get((value, kind), value)
                )
            if isinstance(value, (dict, list, tuple)):
                pending.append((value, {} if isinstance(value, dict) else [], kind))
                return pending[-1][1]
            digits = _as_text(value, kind)
            return changes.get((digits, kind), value) if digits else value

        result = begin(self._root, self._kind)
        while pending:
            source, copy, around = pending.pop()
            if not isinstance(source, dict):
                copy += [begin(item, around) for item in source]
                continue
            copy |= source
            kinds = self._kinds[id(source), around]
            for at, (key, value) in enumerate(source.items()):
                if not isinstance(value, str) or value in affected:
                    copy[key] = begin(value, kinds[at])
            if not affected.isdisjoint(source):
                _rename_keys(copy, changes)
        return result

    def _serialised(self, original: str, changes: Mapping[Leaf, str]) -> str:
        if not (changes := {leaf: changes[leaf] for leaf in changes.keys() & self.leaves.keys()}):
            return original
        separators = (", ", ": ") if '": ' in original else (",", ":")
        text = json.dumps(
            self.rewritten(changes), separators=separators, ensure_ascii=original.isascii()
        )
        # Half an emoji goes back to being an escape, as no encoding can hold it.
        return text.encode(errors="backslashreplace").decode()
