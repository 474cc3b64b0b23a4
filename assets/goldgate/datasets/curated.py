"""Redacts an adopted example, as `cases` does a reviewed run."""

from collections.abc import Iterator
from typing import Any

import orjson
import pyarrow as pa

from goldgate.jsontext import dumps, leaves, loads
from goldgate.tables.session import Row, Tables
from goldgate.traces.faults import Unreadable, contained, require_exact
from goldgate.traces.history import split_history
from goldgate.traces.identity import identity

_STORED = ("inputs", "outputs", "metadata")


def build_curated(examples: pa.Table, tables: Tables) -> Iterator[Row]:
    by_id = {row["id"]: row for row in examples.to_pylist()}
    for stored in tables.scan("raw_curated", ("id", "observed_at", *_STORED), "id", by_id):
        if stored["observed_at"] != (row := by_id[stored["id"]])["observed_at"]:
            continue
        try:
            with contained():
                case = _case([loads(stored[name] or "{}") for name in _STORED], tables)
        except Unreadable as fault:
            case = {"fault": str(fault)}
        yield {"id": row["id"], "source_hash": row["source_hash"]} | case


def _case(given: list[Any], tables: Tables) -> Row:
    inputs, outputs, metadata = tables.redactor.redact(given)
    require_exact([inputs, outputs])
    category = metadata.get(tables.policy.category_field)
    written = dumps([inputs, outputs, category])
    return {
        "inputs": orjson.Fragment(dumps(inputs)),
        "reference_outputs": orjson.Fragment(dumps(outputs)),
        "category": category if isinstance(category, str) else None,
        "is_synthetic": given[2].get("source") == "synthetic" or given[2].get("synthetic") is True,
        "has_reference": any(leaf not in (None, "") for leaf in leaves(outputs)),
        "n_bytes": len(written),
        "input_hash": identity(*split_history(given[0])),
        "example_hash": identity(*split_history(inputs)),
        "pii_kinds": tables.redactor.scan(written.decode()),
    }
