"""Gives each example its content, and each approved run its splits."""

from collections.abc import Iterator
from hashlib import sha256

import orjson
import pyarrow as pa

from goldgate.jsontext import dumps, loads
from goldgate.policy.dataset import CRITICAL, HOLDOUT, Dataset, Traits
from goldgate.redaction import Author, Part
from goldgate.tables.session import Row, Tables

CONTENT = ("inputs", "reference_outputs", "rejected_outputs", "trajectory")
"""The columns of `examples` that hold JSON."""

_OF_CASES = ("inputs", "reference_outputs", "outputs")
_UNSPLIT = "base"  # LangSmith's name for no split.


def assign_splits(
    settings: Dataset, traits: Traits, input_hash: str, was_holdout: bool | None = None
) -> list[str]:
    """`was_holdout` is the side on which this input was first published."""
    met = settings.splits_met(traits)
    draw = int.from_bytes(sha256(f"holdout:{input_hash}".encode()).digest()[:8]) / 2**64
    # The regression gate does not run the holdout, and must run every critical example.
    is_drawn = draw < settings.holdout_share and CRITICAL not in met
    is_holdout = is_drawn if was_holdout is None else was_holdout
    return [HOLDOUT] if is_holdout else met or [_UNSPLIT]


def with_content(approved: pa.Table, tables: Tables) -> Iterator[Row]:
    ids = approved["source_run_id"].to_pylist()
    with (
        tables.spool("cases", ("run_id", *_OF_CASES), "run_id", ids) as cases,
        tables.spool("reviewed_paths", ("run_id", "trajectory"), "run_id", ids) as paths,
        tables.spool("raw_kept_examples", ("id", "observed_at", *CONTENT), "id", ids) as kept,
        tables.spool("curated_cases", ("id", *_OF_CASES[:2]), "id", ids) as curated,
    ):
        for row in (row for batch in approved.to_batches(1000) for row in batch.to_pylist()):
            run_id, metadata = row["source_run_id"], row.pop("metadata")
            if row["origin"] == "kept":
                latest = max(kept[run_id], key=lambda version: version["observed_at"])
                content = _redacted_again(latest, tables)
            elif row["origin"] == "curated":
                [content] = curated[run_id]
            else:
                [case], [path] = cases[run_id], paths[run_id]
                is_shown = row["is_corrected"] and row["is_output_clean"]
                content = case | path | {"rejected_outputs": case["outputs"] if is_shown else None}
                row["splits"] = _splits(row, metadata, tables.policy.dataset)
            yield row | {
                name: (text := content.get(name)) and orjson.Fragment(text) for name in CONTENT
            }


def _redacted_again(kept: Row, tables: Tables) -> Row:
    """An earlier policy or release may have let through what redaction now finds."""
    authors = {"inputs": Author.PERSON, "trajectory": Author.STEP}
    parts = [
        Part(name, loads(kept[name]), authors.get(name, Author.APP))
        for name in CONTENT
        if kept[name]
    ]
    values = tables.redactor.redact_trace(parts, is_redacted=True).values()
    return {part.name: dumps(value) for part, value in zip(parts, values, strict=True)}


def _splits(row: Row, metadata: str | None, settings: Dataset) -> list[str]:
    traits = Traits(
        *(row["state"], row["tags"] or (), loads(metadata or "null")),
        *(row["category"], row["is_corrected"], row["is_calibration"]),
    )
    return assign_splits(settings, traits, row["input_hash"], row["was_holdout"])
