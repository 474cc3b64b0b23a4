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
        runs["may_have_mode"] = runs["has_mode"] | runs["is_unread"]
        of_versions = list(runs.groupby("agent_version", sort=False))
        versions = [
            {"version": version, "n_reviewed": len(own)} | with_limits(share=_share_of_mode(own))
            for version, own in of_versions
        ]
        row |= with_limits(share=_share_of_mode(runs)) | {
            "n_sampled": int(runs["has_mode"].sum()),
            "by_version": versions,
            "trend": _trend([own for _, own in of_versions if len(own) >= MIN_REVIEWS]),
        }
        yield row | {"reading": readings.of_mode(row, unassigned.value if unassigned else 0)}


def _share(runs: pd.DataFrame, column: str) -> Estimate | None:
    return sample_of(runs).share(numbers(runs, column))


def _share_of_mode(runs: pd.DataFrame) -> Estimate | None:
    """Unknown, and not zero, while none of their failures has been labelled."""
    is_labelled = runs["is_failed"] & ~runs["is_unread"]
    return _share(runs, "has_mode") if is_labelled.any() or not runs["is_failed"].any() else None


def _trend(versions: list[pd.DataFrame]) -> str | None:
    """Sure only where the two intervals are apart, which is strict enough for a dozen modes.

    Unlabelled failures may all have the mode. Otherwise starting to label would be a rise.
    """
    if len(versions) < 2:
        return None
    before, now = versions[-2:]
    return (
        "rising" if _is_above(now, before) else "falling" if _is_above(before, now) else "unclear"
    )


def _is_above(runs: pd.DataFrame, others: pd.DataFrame) -> bool:
    least, most = _share(runs, "has_mode"), _share(others, "may_have_mode")
    return bool(least and most and least.low > most.high)
