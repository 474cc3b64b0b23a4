"""Where a fall is concentrated, and some runs that show it, from the sampled reviews alone."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from goldgate.calibration.sampled import slice_columns
from goldgate.stats.changes import BASELINE_DAYS
from goldgate.tables.session import Row

_MIN_Z = 2.5
"""How clearly a part must have fallen further than the rest."""


def evidence(change: Row, reviews: pd.DataFrame) -> Row:
    reviews = reviews[reviews["key"] == change["key"]]
    values = slice_columns(reviews)
    is_own, is_baseline = _sides(change, values)
    fails, where = 1 - reviews["human_passes"], None
    parts = values.drop(columns=["day", "version"])
    if is_baseline is not None and (part := _worst_part(fails, parts, is_own, is_baseline)):
        where = " ".join(part)
        is_own &= parts[part[0]] == part[1]
    failing = reviews.loc[is_own & (fails == 1), "run_id"]
    return {"concentrated_in": where, "failing_run_ids": failing.to_list()[:-4:-1]}


def _sides(change: Row, values: pd.DataFrame) -> tuple[pd.Series, pd.Series | None]:
    """Which reviews are the slice's and, for a change over versions or time, the baseline's."""
    dimension, own = change["dimension"], change["slice"]
    if dimension not in ("week", "since"):
        is_baseline = values[dimension] == change["baseline"] if dimension == "version" else None
        return values[dimension] == own, is_baseline
    start, days = date.fromisoformat(own), values["day"]
    end = start + timedelta(days=7 if dimension == "week" else BASELINE_DAYS)
    earliest = start - timedelta(days=BASELINE_DAYS)
    return days.between(own, str(end), "left"), days.between(str(earliest), own, "left")


def _worst_part(
    fails: pd.Series, parts: pd.DataFrame, is_own: pd.Series, is_baseline: pd.Series
) -> tuple[str, str] | None:
    """The value that holds over half of the added failures, and clearly more than its share."""
    found = []
    for dimension, values in parts.items():
        now, before = (fails[side].groupby(values[side]) for side in (is_own, is_baseline))
        n_now = now.count()
        n_before = before.count().reindex(n_now.index, fill_value=0)
        usual = before.mean().reindex(n_now.index).fillna(fails[is_baseline].mean())
        added = now.sum() - n_now * usual
        share = n_now / n_now.sum()
        noise = (
            n_now.sum() * fails[is_own].var()
            + n_now.sum() ** 2 / max(n_before.sum(), 1) * fails[is_baseline].var()
        )
        z = (added - share * added.sum()) / np.sqrt(noise * share * (1 - share))
        is_worst = (z >= _MIN_Z) & (added > added.sum() / 2) & (share < 1)
        found += [(each, str(dimension), str(value)) for value, each in z[is_worst].items()]
    return max(found)[1:] if found else None
