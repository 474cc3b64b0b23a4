"""Redacts feedback together with its trace, which is where a comment's names are learnt."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa

from goldgate.redaction import Author, Part, Redactor
from goldgate.reviews.content import redact_turn
from goldgate.tables.session import Row, Tables
from goldgate.traces.faults import Unreadable, contained
from goldgate.traces.stored import stored_traces
from goldgate.traces.turn import Turn

_TEXT_FIELDS = ("value", "comment", "correction")
_WRITTEN = """
    from written_feedback where created_at >= $since and run_id in (select unnest($run_ids::text[]))
"""


def redact_feedback(runs: pa.Table, tables: Tables) -> Iterator[Row]:
    hashes = {run["run_id"]: run["source_hash"] for run in runs.to_pylist()}
    written: dict[str, list[Row]] = defaultdict(list)
    since = min(runs["since"].to_pylist(), default=None)  # Spares a search of the whole lake.
    for row in tables.stream(_WRITTEN, run_ids=list(hashes), since=since):
        written[row["run_id"]].append(row)
    with stored_traces(tables, hashes) as traces:
        for run_id in traces:
            rows = written.pop(run_id)
            try:
                with contained():
                    texts = _redacted(rows, traces.turn(run_id), tables.redactor)
            except Unreadable:
                texts = [_withheld("its run is unreadable")] * len(rows)
            for row, text in zip(rows, texts, strict=True):
                yield row | text | {"source_hash": hashes[run_id]}


def _redacted(rows: list[Row], turn: Turn, redactor: Redactor) -> list[Row]:
    texts = [
        Part("feedback", [row[field] for field in _TEXT_FIELDS], Author.PERSON) for row in rows
    ]
    return [
        _withheld("personal data")
        if redactor.scan(text)
        else dict(zip(_TEXT_FIELDS, text, strict=True))
        for text in redact_turn(turn, redactor, texts).beside
    ]


def _withheld(reason: str) -> Row:
    return dict.fromkeys(_TEXT_FIELDS) | {"comment": f"[withheld: {reason}]"}
