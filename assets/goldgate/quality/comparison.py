"""One planned comparison of two versions, from the warehouse, to gate a rollout."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.errors import UsageError, suggest
from goldgate.quality import readings
from goldgate.quality.changes import figures
from goldgate.stats.changes import compare
from goldgate.stats.pass_rate import Rates
from goldgate.tables.session import Row

_ERROR = 0.05


def compare_versions(
    warehouse: duckdb.DuckDBPyConnection, baseline: str, candidate: str
) -> list[Row]:
    """A row for each key that either version has sampled reviews on."""
    versions = warehouse.sql("from quality where dimension = 'version' order by key").df()
    for name in (baseline, candidate):
        if name not in (known := set(versions["slice"])):
            raise UsageError(f"No run has the version {name!r}. {suggest(name, known)}")
    both = versions[versions["slice"].isin([baseline, candidate])]
    both = both[both.groupby("key")["n_reviewed"].transform("sum") > 0]
    if both.empty:
        raise UsageError(
            "Neither version has a reviewed run from the random sample. Give a queue "
            "role: calibration, and review it."
        )

    def rates_of(version: str) -> Rates:
        columns = ["rate", "effective_reviews", "n_reviewed", "n_runs"]
        return Rates(
            *both.loc[both["slice"] == version, columns].to_numpy(float, na_value=np.nan).T
        )

    keys = both["key"].unique()
    error = _ERROR / len(keys)
    compared = compare(rates_of(candidate), rates_of(baseline), error)
    names = {"key": keys, "dimension": "version", "slice": candidate, "baseline": baseline}
    rows = pa.Table.from_pandas(pd.DataFrame(names | figures(compared, error))).to_pylist()
    return [row | {"reading": readings.of_change(row)} for row in rows]
