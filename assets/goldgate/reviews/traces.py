"""Reads the stored traces of runs in review, one at a time."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from goldgate.tables.session import Tables

Trace = dict[str, Any]
"""A run's `inputs`, `outputs`, `error`, `metadata` and `tags`; its tool runs as `children`; and for
a thread, the earlier turns, each a trace, as `history`. Unredacted."""

_PARTS = """
    select run_id, position, is_child, id, parent_run_ids, name, run_type, status,
        start_time, end_time, inputs, outputs, error, metadata, tags
    from trace_parts
    where run_id in (select unnest($run_ids::text[]))
    order by run_id, position, start_time, id
"""
_RUN_FIELDS = ("inputs", "outputs", "error", "metadata", "tags")
_CHILD_FIELDS = ("id", "parent_run_ids", "name", "run_type", "status", "inputs", "outputs", "error")


def read_traces(tables: Tables, run_ids: Collection[str]) -> Iterator[tuple[str, Trace]]:
    """Runs whose own payload is not stored are left out."""
    parts = tables.stream(_PARTS, run_ids=list(run_ids)) if run_ids else ()
    for run_id, of_run in groupby(parts, itemgetter("run_id")):
        turns = {at: _turn(list(rows)) for at, rows in groupby(of_run, itemgetter("position"))}
        if trace := turns.pop(0, None):
            yield run_id, {**trace, "history": [turn for turn in turns.values() if turn]}


def _turn(parts: list[dict[str, Any]]) -> Trace | None:
    run = next((part for part in parts if not part["is_child"]), None)
    if run is None:
        return None
    children = [
        {field: part[field] for field in _CHILD_FIELDS}
        | {time: part[time] and part[time].isoformat() for time in ("start_time", "end_time")}
        for part in parts
        if part["is_child"]
    ]
    return {field: run[field] for field in _RUN_FIELDS} | {"children": children}
