"""One key's slices in one dimension, as `quality_tallies` stores them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.stats.arrays import Floats

UNKNOWN = "unknown"
UNNAMED = (UNKNOWN, "(other)")


def dimensions(tallies: pa.Table) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each key and dimension, with its slices. A field that no run has is left out."""
    for (key, dimension), slices in tallies.to_pandas().groupby(["key", "dimension"]):
        if dimension == "day" or (slices["slice"] != UNKNOWN).any():
            yield key, dimension, slices


def tallies_of(slices: pd.DataFrame) -> Floats:
    return np.stack(slices["tally"].to_list())


def dated(days: pd.DataFrame) -> pd.DataFrame:
    """Those that are known, with their `day` and its `monday`."""
    known = days[days["slice"] != UNKNOWN]
    day = pd.to_datetime(known["slice"])
    return known.assign(day=day, monday=day - pd.to_timedelta(day.dt.day_of_week, unit="D"))
