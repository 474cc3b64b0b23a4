"""Agreement between reviewers, and each reviewer against the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.calibration import readings
from goldgate.calibration.scales import Scale, scales
from goldgate.policy import Policy
from goldgate.stats.agreement import measure_agreement
from goldgate.stats.arrays import Codes, Flags, Floats
from goldgate.stats.harshness import Harshness, measure_harshness
from goldgate.stats.intervals import wilson_limits
from goldgate.stats.pairs import compare_pairs
from goldgate.stats.verdicts import more_runs_needed, recommended_reviewers, rubric_verdict
from goldgate.tables.session import Row, Tables


@dataclass(frozen=True)
class _Answers:
    """One key's rows of `shared_answers`, in their stored order."""

    item: Codes
    reviewer: Codes
    value: Floats
    passes: Flags
    is_disputed: Flags
    thread: Codes

    @classmethod
    def read(cls, tables: Tables, key: str, wording: int | None = None) -> Self:
        rows = tables.arrow(
            "select * exclude (key, wording) from shared_answers "
            "where key = $key and coalesce(wording = $wording, true)",
            key=key,
            wording=wording,
        )
        return cls(**{name: rows[name].to_numpy() for name in rows.column_names})

    def on(self, items: Codes) -> Self:
        items = np.sort(items)
        starts, ends = np.searchsorted(self.item, items), np.searchsorted(self.item, items, "right")
        sizes = ends - starts
        rows = np.arange(sizes.sum()) + np.repeat(ends - np.cumsum(sizes), sizes)
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})


def reviewer_agreement(keys: pa.Table, tables: Tables) -> Iterator[Row]:
    scale_of = scales(tables)
    for row in keys.to_pylist():
        answers, scale = _Answers.read(tables, row["key"], row["wording"]), scale_of[row["key"]]
        yield _agreement(row, answers, scale, tables.policy)


def reviewer_agreement_slices(slices: pa.Table, tables: Tables) -> Iterator[Row]:
    names = slices.select(["dimension", "slice"]).to_pylist()
    wordings = dict(tables.query("select key, wording from wordings where is_current").fetchall())
    for key, scale in scales(tables).items():
        ever = _Answers.read(tables, key)
        current = _Answers.read(tables, key, wordings[key]) if wordings[key] > 1 else ever
        for name, items in zip(names, slices["items"], strict=True):
            answers = ever if name["dimension"] == "week" else current
            in_slice = answers.on(items.values.to_numpy())
            if len(in_slice.item):
                yield _agreement({"key": key} | name, in_slice, scale, tables.policy)


def _agreement(known: Row, answers: _Answers, scale: Scale, policy: Policy) -> Row:
    limit, settings = policy.min_reliability, policy.calibration
    found = measure_agreement(
        answers.item,
        answers.value,
        scale.level,
        list(scale.names),
        tolerance=scale.tolerance,
        threads=answers.thread,
        label_sets=scale.label_sets,
    )
    n_disputed = len(pd.unique(answers.item[answers.is_disputed]))
    row = known | vars(found)
    row |= {
        "dispute_rate": n_disputed / found.n_items if found.n_items else None,
        "class_shares": {scale.names[code]: n for code, n in found.class_shares.items()} or None,
        "pass_share": answers.passes.mean() if found.n_items and scale.can_fail else None,
        "verdict": rubric_verdict(found, limit, settings.min_runs),
        "more_runs_needed": more_runs_needed(found, limit, settings.min_runs),
        "recommended_reviewers": recommended_reviewers(
            found, settings.target_reliability, settings.min_runs
        ),
    }
    return row | {"reading": readings.of_agreement(row, scale)}


def reviewer_pairs(keys: pa.Table, tables: Tables) -> pd.DataFrame:
    scale_of, emails = scales(tables), pd.Index(_emails(tables))
    frames = []
    for key in keys["key"].to_pylist():
        answers, scale = _Answers.read(tables, key), scale_of[key]
        pairs = compare_pairs(
            answers.item,
            answers.reviewer,
            answers.value,
            answers.passes,
            is_ordered=scale.is_ordered,
            tolerance=scale.tolerance,
        )
        low, high = wilson_limits(pairs.agreement, pairs.n_items.astype(float))
        columns = {
            "key": key,
            "reviewer": emails.take(pairs.first),
            "other_reviewer": emails.take(pairs.second),
            "n_items": pairs.n_items,
            "agreement": pairs.agreement,
            "agreement_low": low,
            "agreement_high": high,
            "kappa": pairs.kappa,
            "mean_difference": np.nan if scale.is_categorical else pairs.mean_difference,
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames) if frames else pd.DataFrame()


def reviewer_bias(records: pa.Table, tables: Tables) -> Iterator[Row]:
    scale_of, emails = scales(tables), _emails(tables)
    keys = [row["key"] for row in tables.rows("select distinct key from shared_answers")]
    found: dict[tuple[str, str], Row] = {}
    for key in keys:
        answers, scale = _Answers.read(tables, key), scale_of[key]
        harshness = measure_harshness(
            answers.item,
            answers.reviewer,
            answers.passes.astype(float) if scale.is_categorical else answers.value,
            margin=tables.policy.calibration.outlier_margin * scale.span,
            n_keys=sum(scale_of[tested].can_fail for tested in keys),
        )
        for code in np.flatnonzero(harshness.n_shared).tolist():
            figures = _harshness_row(harshness, code, scale) if scale.can_fail else {}
            found[key, emails[code]] = figures | {"n_shared": harshness.n_shared[code]}
    for row in records.to_pylist():
        row |= found.get((row["key"], row["reviewer"]), {"n_shared": 0})
        yield {
            "is_outlier": False,
            **row,
            "reading": readings.of_reviewer(row, scale_of[row["key"]]),
        }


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
