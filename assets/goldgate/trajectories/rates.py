"""Intervals for the rates at which production traces break each invariant."""

import pandas as pd
import pyarrow as pa

from goldgate.stats.intervals import wilson_limits
from goldgate.tables.session import Tables


def with_rate_limits(rates: pa.Table, tables: Tables) -> pd.DataFrame:
    frame: pd.DataFrame = rates.to_pandas()
    low, high = wilson_limits(frame["violation_rate"].to_numpy(), frame["n_runs"].to_numpy())
    return frame.assign(rate_low=low, rate_high=high)
