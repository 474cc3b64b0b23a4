"""How common each failure mode is in production, from the random sample."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from goldgate.calibration.sampled import numbers, sample_of, with_limits
from goldgate.quality import readings
from goldgate.stats.changes import MIN_REVIEWS
from goldgate.stats.intervals import Estimate
from goldgate.tables.session import Row, Tables

_SAMPLED = Path(__file__).with_name("queries") / "sampled_failures.sql"


def failure_modes(modes: pa.Table, tables: Tables) -> Iterator[Row]:
    if not len(modes):
        return
    sampled = tables.arrow(_SAMPLED).to_pandas()
    unassigned = _share(sampled, "lacks_mode")
    for row in modes.to_pylist():
        runs = sampled.assign(has_mode=[row["mode"] in modes for modes in sampled["modes"]])
        versions = [
            {"version": version, "n_reviewed": len(own)}
            | with_limits(share=_share(own, "has_mode"))
            for version, own in runs.groupby("agent_version", sort=False)
        ]
        row |= with_limits(share=_share(runs, "has_mode")) | {
            "n_sampled": int(runs["has_mode"].sum()),
            "by_version": versions,
            "trend": _trend([each for each in versions if each["n_reviewed"] >= MIN_REVIEWS]),
        }
        yield row | {"reading": readings.of_mode(row, unassigned.value if unassigned else 0)}


def _share(runs: pd.DataFrame, column: str) -> Estimate | None:
    return sample_of(runs).share(numbers(runs, column))


def _trend(versions: list[Row]) -> str | None:
    """Sure only where the two intervals are apart, which is strict enough for a dozen modes."""
    if len(versions) < 2:
        return None
    before, now = versions[-2:]
    if now["share_low"] > before["share_high"]:
        return "rising"
    return "falling" if now["share_high"] < before["share_low"] else "unclear"
