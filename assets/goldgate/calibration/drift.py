"""The daily watch on each judge version."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.calibration import readings
from goldgate.policy.calibration import Drift
from goldgate.stats.drift import agreement_evidence, baseline_length, cusum, shift_evidence
from goldgate.tables.session import Row, Tables


def judge_drift(days: pa.Table, tables: Tables) -> Iterator[Row]:
    # Each promotion starts a new baseline even under the same judge_version, which a judge may not
    # change and a rollback reuses.
    for _, of_version in days.to_pandas().groupby(["key", "judge_version", "n_promotions"]):
        yield from _watch(of_version, tables.policy.calibration.drift)


def _watch(days: pd.DataFrame, settings: Drift) -> Iterator[Row]:
    # A day whose reviews are still arriving counts as empty: it moves no sum and no baseline.
    is_settled = days["is_settled"].to_numpy(bool)
    n_runs, n_agreed, leniency, squares = (
        np.where(is_settled, days[name].to_numpy(float), 0)
        for name in ("n_items", "n_agreed", "total_leniency", "squared_leniency")
    )
    numbers = np.array([day.toordinal() for day in days["day"]])
    length = baseline_length(numbers, n_runs, settings.baseline_days, settings.baseline_runs)
    is_baseline = np.arange(len(days)) < length
    evidence = {
        "agreement": agreement_evidence(n_runs, n_agreed, is_baseline, settings.agreement_drop),
        "harshness": shift_evidence(n_runs, leniency, squares, is_baseline, -settings.score_shift),
        "leniency": shift_evidence(n_runs, leniency, squares, is_baseline, settings.score_shift),
    }
    charts = {name: cusum(daily, settings.threshold) for name, daily in evidence.items()}
    baseline_runs = n_runs[:length].sum() or np.nan
    baseline = {
        "baseline_agreement": n_agreed[:length].sum() / baseline_runs,
        "baseline_leniency": leniency[:length].sum() / baseline_runs,
    }

    for index, day in enumerate(days.to_dict("records")):
        alarms = [name for name, chart in charts.items() if chart.is_alarm[index]]
        drifts = [name for name, chart in charts.items() if chart.is_drifting[index]]
        status = "baseline" if is_baseline[index] else "watched"
        row = {str(name): value for name, value in day.items()} | baseline
        row |= {f"{name}_cusum": chart.evidence[index] for name, chart in charts.items()}
        row |= {
            "status": status if is_settled[index] else "waiting",
            "alarms": alarms,
            "is_alarm": bool(alarms),
            "drifts": drifts,
            "is_drifting": bool(drifts),
        }
        yield row | {"reading": readings.of_drift(row)}
