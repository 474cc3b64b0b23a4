"""Redacts feedback together with its trace, which is where a comment's names are learnt."""

from collections import defaultdict
from collections.abc import Iterator

import orjson
import pyarrow as pa

from goldgate.reviews.traces import read_traces
from goldgate.tables.session import Row, Tables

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
    for run_id, trace in read_traces(tables, hashes):
        rows = written.pop(run_id)
        texts = [{field: row[field] for field in _TEXT_FIELDS} for row in rows]
        redacted = tables.redactor.redact({**trace, "feedback": texts})["feedback"]
        for row, text in zip(rows, redacted, strict=True):
            if tables.redactor.scan(orjson.dumps(text).decode()):
                text = dict.fromkeys(_TEXT_FIELDS) | {"comment": "[withheld: personal data]"}
            yield row | text | {"source_hash": hashes[run_id]}
