"""Walks a JSON value to any depth, and into the JSON that its strings hold."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from goldgate.redaction.fields import Fields

Rewrite = Callable[[str, str | None], str]
"""Takes a key, string or number as text, and the verdict on the key above it."""


class _RepeatedKeyError(ValueError):
    """Parsing would hide one of the values, so the string is read as plain text."""


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise _RepeatedKeyError
    return record


_parse = json.JSONDecoder(object_pairs_hook=_record, strict=False).decode


def _embedded(text: str) -> Any:
    try:
        return _parse(text) if text.lstrip()[:1] in ("{", "[") else None
    except (ValueError, RecursionError):
        return None


def _as_text(number: Any, kind: str | None) -> str | None:
    """The digits of a number that could be personal data."""
    if isinstance(number, bool) or not isinstance(number, int | float):
        return None
    if kind is None and not (abs(number) >= 1e6 and number % 1 == 0):
        return None
    return str(int(number) if number % 1 == 0 else number)


class Document:
    """Loops in place of recursion, so that no depth is too great."""

    def __init__(self, root: Any, fields: Fields) -> None:
        self._root, self._fields = root, fields
        self._parsed: dict[str, Any] = {}

    def _inner(self, text: str) -> Any:
        if text not in self._parsed:
            self._parsed[text] = _embedded(text)
        return self._parsed[text]

    def leaves(self) -> Iterator[tuple[str, str | None]]:
        """Each distinct key, string and number as text, with the verdict on the key above it."""
        of_entry = self._fields.of_entry
        seen: set[tuple[str, str | None]] = set()
        keys: dict[str, Any] = {}
        pending: list[tuple[Any, str | None]] = [(self._root, None)]
        while pending:
            value, kind = entry = pending.pop()
            if isinstance(value, str):
                if entry not in seen:
                    seen.add(entry)
                    if (inner := self._inner(value)) is None:
                        yield entry
                    else:
                        pending.append((inner, kind))
            elif isinstance(value, dict):
                keys |= value
                pending += [(item, of_entry(value, key, kind)) for key, item in value.items()]
            elif isinstance(value, list | tuple):
                pending += [(item, kind) for item in value]
            elif digits := _as_text(value, kind):
                yield digits, kind
        yield from ((key, None) for key in keys)

    def rewritten(self, rewrite: Rewrite) -> Any:
        return self._copy(self._root, None, rewrite)

    def _copy(self, root: Any, root_kind: str | None, rewrite: Rewrite) -> Any:
        of_entry = self._fields.of_entry
        pending: list[tuple[Any, Any, str | None]] = []

        def begin(value: Any, kind: str | None) -> Any:
            if isinstance(value, str):
                return self._string(value, kind, rewrite)
            if isinstance(value, dict | list | tuple):
                pending.append((value, {} if isinstance(value, dict) else [], kind))
                return pending[-1][1]
            digits = _as_text(value, kind)
            return value if digits is None or (new := rewrite(digits, kind)) == digits else new

        result = begin(root, root_kind)
        while pending:
            source, copy, kind = pending.pop()
            if isinstance(source, dict):
                for key, item in source.items():
                    new_key = rewrite(key, None)
                    while new_key in copy:  # two spellings of one address: keep both entries
                        new_key += "'"
                    copy[new_key] = begin(item, of_entry(source, key, kind))
            else:
                copy += [begin(item, kind) for item in source]
        return result

    def _string(self, text: str, kind: str | None, rewrite: Rewrite) -> str:
        if (inner := self._inner(text)) is None:
            return rewrite(text, kind)
        if (copy := self._copy(inner, kind, rewrite)) == inner:
            return text
        separators = (", ", ": ") if '": ' in text else (",", ":")
        return json.dumps(copy, separators=separators, ensure_ascii=text.isascii())
