"""Agreement between reviewers, and each reviewer against the rest."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.calibration import readings
from goldgate.calibration.groups import Group, Scale, groups, scales
from goldgate.policy import Policy
from goldgate.stats.agreement import NO_SHARED_RUNS, Agreement, measure_agreement
from goldgate.stats.harshness import Harshness, measure_harshness
from goldgate.stats.intervals import wilson_limits
from goldgate.stats.pairs import compare_pairs
from goldgate.stats.verdicts import more_runs_needed, recommended_reviewers, rubric_verdict
from goldgate.tables.session import Row, Tables


def reviewer_agreement(rows: pa.Table, tables: Tables) -> Iterator[Row]:
    by_key = {group["key"]: group for group in groups(rows, order_by="positions")}
    for key, scale in scales(tables).items():
        if key in by_key:
            yield _agreement_row(by_key[key], scale, tables.policy)
        else:
            unmeasured = Agreement(undefined_reason=NO_SHARED_RUNS)
            yield {"key": key} | _with_verdict(unmeasured, scale, None, tables.policy)


def reviewer_agreement_slices(rows: pa.Table, tables: Tables) -> Iterator[Row]:
    scale_of = scales(tables)
    for group in groups(rows, order_by="positions"):
        row = _agreement_row(group, scale_of[group["key"]], tables.policy)
        yield row | {"dimension": group["dimension"], "slice": group["slice"]}


def _agreement_row(group: Group, scale: Scale, policy: Policy) -> Row:
    agreement = measure_agreement(
        group["items"],
        group["values"],
        scale.level,
        list(scale.names),
        tolerance=scale.tolerance,
        threads=group["threads"],
    )
    row = _with_verdict(agreement, scale, group["pass_share"], policy)
    return row | {"key": group["key"], "dispute_rate": group["n_disputed"] / agreement.n_items}


def _with_verdict(
    agreement: Agreement, scale: Scale, pass_share: float | None, policy: Policy
) -> Row:
    limit, settings = policy.min_reliability, policy.calibration
    row = vars(agreement) | {
        "class_shares": {scale.names[code]: n for code, n in agreement.class_shares.items()}
        or None,
        "pass_share": pass_share,
        "verdict": rubric_verdict(agreement, limit, settings.min_runs),
        "more_runs_needed": more_runs_needed(agreement, limit, settings.min_runs),
        "recommended_reviewers": recommended_reviewers(
            agreement, settings.target_reliability, settings.min_runs
        ),
    }
    return row | {"reading": readings.of_agreement(row, scale)}


def reviewer_pairs(rows: pa.Table, tables: Tables) -> pd.DataFrame:
    scale_of, emails = scales(tables), _emails(tables)
    frames = []
    for group in groups(rows, order_by="positions"):
        scale = scale_of[group["key"]]
        pairs = compare_pairs(
            group["items"],
            group["reviewers"],
            group["values"],
            group["passes"],
            is_ordered=scale.is_ordered,
            tolerance=scale.tolerance,
        )
        low, high = wilson_limits(pairs.agreement, pairs.n_items.astype(float))
        columns = {
            "key": group["key"],
            "reviewer": pd.Index(emails).take(pairs.first),
            "other_reviewer": pd.Index(emails).take(pairs.second),
            "n_items": pairs.n_items,
            "agreement": pairs.agreement,
            "agreement_low": low,
            "agreement_high": high,
            "kappa": pairs.kappa,
            "mean_difference": np.nan if scale.is_categorical else pairs.mean_difference,
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames) if frames else pd.DataFrame()


def reviewer_bias(rows: pa.Table, tables: Tables) -> Iterator[Row]:
    scale_of, emails = scales(tables), _emails(tables)
    n_keys = sum(scale_of[key].can_fail for key in rows["key"].to_pylist())
    found: dict[tuple[str, str], Row] = {}
    for group in groups(rows, order_by="positions"):
        scale = scale_of[group["key"]]
        harshness = measure_harshness(
            group["items"],
            group["reviewers"],
            group["passes" if scale.is_categorical else "values"].astype(float),
            margin=tables.policy.calibration.outlier_margin * scale.span,
            n_keys=n_keys,
        )
        for code in np.flatnonzero(harshness.n_shared).tolist():
            figures = _harshness_row(harshness, code, scale) if scale.can_fail else {}
            found[group["key"], emails[code]] = figures | {"n_shared": harshness.n_shared[code]}
    for record in tables.rows("from reviewer_records order by key, reviewer"):
        row: Row = record | {"n_shared": 0, "is_outlier": False}
        row |= found.get((row["key"], row["reviewer"]), {})
        yield row | {"reading": readings.of_reviewer(row, scale_of[row["key"]])}


def _harshness_row(harshness: Harshness, code: int, scale: Scale) -> Row:
    leaning = "harsh" if (harshness.bias[code] < 0) != scale.lower_is_better else "lenient"
    return {
        "bias": harshness.bias[code],
        "raw_bias": harshness.offset[code],
        "raw_bias_low": harshness.low[code],
        "raw_bias_high": harshness.high[code],
        "p_value": harshness.p_value[code],
        "is_outlier": harshness.is_outlier[code],
        "leaning": leaning if harshness.is_outlier[code] else None,
    }


def _emails(tables: Tables) -> list[str]:
    return [row["reviewer"] for row in tables.rows("from reviewer_codes order by code")]
