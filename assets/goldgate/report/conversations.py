"""Turns the warehouse's redacted inputs and outputs into lines that a person can read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from goldgate.jsontext import decoded, dumps
from goldgate.report.run_lists import QUERIES, rows
from goldgate.tables.session import Row
from goldgate.traces.history import split_history
from goldgate.traces.messages import find_messages, role, without, words
from goldgate.traces.requested import tool_calls

_MOST_LINES = 10
_LONGEST_LINE, _LONGEST_CALL = 2000, 300
# JSON that is cut no longer parses, and is shown as the text that it is.
_CONTENT = """
    select run_id, left(columns(* exclude (run_id)), 500000)
    from (select run_id, inputs, outputs, reference_outputs, retrieved from reviewed_content)
    where run_id in (select unnest($ids::text[]))
"""


@dataclass(frozen=True)
class Line:
    role: str
    label: str
    text: str


def read(warehouse: DuckDBPyConnection, run_ids: Sequence[str]) -> list[Row]:
    """In that order. A run whose text is not stored still has what people said about it."""
    empty: Row = {"earlier": [], "lines": [], "retrieved": [], "correction": []}
    noted = rows(warehouse, QUERIES / "conversation_notes.sql", ids=run_ids)
    found = {row["run_id"]: row | empty for row in noted}
    stored = warehouse.execute(_CONTENT, {"ids": run_ids})
    for run_id, *texts in iter(stored.fetchone, None):
        inputs, outputs, reference, retrieved = texts
        found[run_id] |= _exchange(decoded(inputs), decoded(outputs))
        found[run_id]["retrieved"] = _few([*_spoken(decoded(retrieved), "source")])
        if found[run_id]["is_corrected"]:
            corrected = _few([*_spoken(decoded(reference), "assistant")])
            found[run_id]["correction"] = [
                Line("correction", "The lead's correction", line.text) for line in corrected
            ]
    return [found[run_id] for run_id in run_ids]


def _exchange(inputs: Any, outputs: Any) -> Row:
    asked, history = split_history(inputs) if isinstance(inputs, dict) else (inputs, [])
    earlier = [
        line
        for turn in history
        for line in _once(
            [*_spoken(turn["inputs"], "user"), *_spoken(turn["outputs"], "assistant")]
        )
    ]
    given = list(_spoken(asked, "user"))
    # An app may be given the whole conversation each time, and may give it all back.
    start = max((at + 1 for at, line in enumerate(given) if line.role != "user"), default=0)
    heard = {line.text for line in given}
    replies = _once(list(_spoken(outputs, "assistant")))
    replies = [line for line in replies if line.text not in heard] or replies[-1:]
    return {
        "earlier": _few(earlier + given[:start]),
        "lines": [*_few(given[start:]), *_few(list(_calls(outputs))), *_few(replies)],
    }


def _spoken(payload: Any, speaker: str) -> Iterator[Line]:
    """Its chat messages, and then any other fields."""
    messages = find_messages(payload)
    for message in messages:
        if (who := role(message) or speaker) != "tool" and (said := words(message)):
            yield Line(who, who.capitalize(), _cut(said, _LONGEST_LINE))
    rest = None if messages == [payload] else without(payload, messages)
    listed = rest if isinstance(rest, list) else [rest]
    fields = rest.items() if isinstance(rest, dict) else ((speaker, each) for each in listed)
    for name, value in fields:
        if value not in (None, "", [], {}):
            yield Line(speaker, _cut(name.capitalize(), 80), _cut(value, _LONGEST_LINE))


def _calls(outputs: Any) -> Iterator[Line]:
    for call in tool_calls(find_messages(outputs)):
        result = "" if call.result is None else f" → {_cut(call.result, _LONGEST_CALL)}"
        yield Line("tool", _cut(call.name, 80), _cut(call.args, _LONGEST_CALL) + result)


def _once(lines: Sequence[Line]) -> list[Line]:
    """A reply is often both a message and a field."""
    return [line for at, line in enumerate(lines) if at == 0 or line.text != lines[at - 1].text]


def _few(lines: Sequence[Line]) -> list[Line]:
    left_out = len(lines) - _MOST_LINES
    notice = [Line("tool", "", f"[{left_out:,} before this left out]")] if left_out > 0 else []
    return [*notice, *lines[-_MOST_LINES:]]


def _cut(value: Any, longest: int) -> str:
    text = value if isinstance(value, str) else dumps(value).decode()
    return text if len(text) <= longest else f"{text[:longest]}… [cut]"
