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
_EVIDENCE = """
select key, concentrated_in, rate_there, baseline_rate_there, failing_run_ids from quality_changes
where dimension = 'version' and baseline = $baseline and slice = $candidate
"""


def compare_versions(
    warehouse: duckdb.DuckDBPyConnection, baseline: str, candidate: str
) -> list[Row]:
    """A row for each key that either version has sampled reviews on."""
    if baseline == candidate:
        raise UsageError(f"--compare needs two versions, and was given {baseline!r} twice.")
    versions = warehouse.sql("from quality where dimension = 'version' order by key").df()
    for name in (baseline, candidate):
        if name not in (known := set(versions["slice"])):
            raise UsageError(f"No run has the version {name!r}. {suggest(name, known)}")
    both = versions[versions["slice"].isin([baseline, candidate])]
    if not both["n_reviewed"].any():
        raise UsageError(f"Neither version has a sampled review. {how_to_get_reviews(warehouse)}")
    both = both[both.groupby("key")["n_reviewed"].transform("sum") > 0]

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
    found = warehouse.sql(_EVIDENCE, params={"baseline": baseline, "candidate": candidate})
    evidence = {each["key"]: each for each in found.to_arrow_table().to_pylist()}
    for row in rows:
        row |= evidence.get(row["key"], {}) if row["verdict"] == "worse" else {}
    return [row | {"reading": readings.of_change(row)} for row in rows]


def how_to_get_reviews(warehouse: duckdb.DuckDBPyConnection) -> str:
    if warehouse.sql("from calibration_sample limit 1").fetchall():
        return "Review the calibration queue, and check that it asks every key."
    return (
        "No run is in the random sample. That needs a queue with role: calibration, fed by "
        "sample_rate or by a rule that ignores feedback and errors, or a file with random_sample."
    )
