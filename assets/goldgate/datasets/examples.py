"""Gives each approved run its splits and its content."""

from collections.abc import Iterator
from hashlib import sha256

import orjson
import pyarrow as pa

from goldgate.jsontext import loads
from goldgate.policy.dataset import CRITICAL, HOLDOUT, Dataset, Traits
from goldgate.tables.session import Row, Tables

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
        tables.spool("cases", ("run_id", "inputs", "reference_outputs"), "run_id", ids) as cases,
        tables.spool("reviewed_paths", ("run_id", "trajectory"), "run_id", ids) as paths,
    ):
        for row in (row for batch in approved.to_batches(1000) for row in batch.to_pylist()):
            [case], [path] = cases[row["source_run_id"]], paths[row["source_run_id"]]
            content = {
                k: v and orjson.Fragment(v) for k, v in (case | path).items() if k != "run_id"
            }
            traits = Traits(
                *(row["state"], row["tags"] or (), loads(row.pop("metadata") or "null")),
                *(row["category"], row["is_corrected"], row["is_calibration"]),
            )
            settings = tables.policy.dataset
            splits = assign_splits(settings, traits, row["input_hash"], row["was_holdout"])
            yield row | content | {"splits": splits}
