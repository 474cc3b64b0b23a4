"""The judge against people, on the calibration sample."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.calibration import readings
from goldgate.calibration.sampled import numbers, sample_of, with_limits
from goldgate.calibration.scales import Scale, scales
from goldgate.policy import Policy
from goldgate.stats.arrays import Floats
from goldgate.stats.association import cohen_kappa, spearman
from goldgate.stats.ceiling import ALT_TEST_MARGINS, Panel, alt_test, human_ceiling
from goldgate.stats.favour import better_cut_off
from goldgate.stats.intervals import Estimate
from goldgate.stats.pass_rate import overall_rate
from goldgate.stats.predictor import Encoding, fit
from goldgate.stats.sample import Sample
from goldgate.tables.session import Row, Tables

_VERSION = ["key", "judge_version"]


def judge_agreement(comparisons: pa.Table, tables: Tables) -> Iterator[Row]:
    unclear = {row["key"] for row in tables.rows("from unreliable_keys")}
    present = {(row["key"], row["judge_version"]): row for row in tables.rows("from judge_present")}
    scale_of = scales(tables)
    for (key, version), runs, row in _figures_by(_VERSION, comparisons, tables):
        now, scale = present[key, version], scale_of[key]
        row["looks_reversed"] = (row.get("spearman_high") or row.get("kappa_high") or 0) < 0
        row["verdict"] = "unclear_rubric" if key in unclear else _verdict(row, tables.policy)
        row |= _lately(runs, now["since"], scale) | _cut_off(runs, scale)
        row["is_drifting"] = bool(now["drifts"])
        yield row | {"reading": readings.of_judge(row, now["drifts"], tables.policy)}


def _lately(compared: pd.DataFrame, since: date | None, scale: Scale) -> Row:
    if since is None or (runs := compared[compared["day"] >= since]).empty:
        return {}
    sample = sample_of(runs)
    row = {"recent_since": max(since, runs["day"].min()), "recent_items": len(runs)}
    row |= with_limits(recent_agreement=sample.share(numbers(runs, "agreement")))
    if scale.can_fail:
        caught, failed = 1 - numbers(runs, "judge_passes"), 1 - numbers(runs, "human_passes")
        row |= with_limits(
            recent_tpr=sample.share(1 - caught, among=1 - failed),
            recent_tnr=sample.share(caught, among=failed),
        )
        row |= {
            "recent_failures": np.sum(failed == 1),
            "recent_caught": np.sum(caught * failed == 1),
        }
    return row


def _cut_off(runs: pd.DataFrame, scale: Scale) -> Row:
    if scale.is_categorical or runs.empty:
        return {}
    sign = -1 if scale.lower_is_better else 1
    verdicts = numbers(runs, "judge_passes"), numbers(runs, "human_passes")
    found = better_cut_off(sample_of(runs), sign * numbers(runs, "judge_score"), *verdicts)
    return {"cut_off": sign * found.score, "cut_off_agreement": found.agreement} if found else {}


def judge_agreement_weekly(comparisons: pa.Table, tables: Tables) -> Iterator[Row]:
    for (_, _, week), _, row in _figures_by([*_VERSION, "week"], comparisons, tables):
        yield row | {"week": week}


def pass_rates(totals: pa.Table, tables: Tables) -> Iterator[Row]:
    compared = _compared(tables.arrow("from judge_comparisons order by run_id").to_pandas())
    for row in totals.to_pylist():
        is_theirs = (compared[_VERSION] == [row[name] for name in _VERSION]).all(axis="columns")
        runs = compared[is_theirs]
        rate = _corrected(runs, row) if len(runs) else (None,) * 3
        names = ("corrected_rate", "corrected_low", "corrected_high")
        row |= dict(zip(names, rate, strict=True), n_reviewed=len(runs))
        yield row | {"reading": readings.of_pass_rate(row)}


def _corrected(runs: pd.DataFrame, scored: Row) -> Estimate:
    """The estimator of `quality`, on the runs that one judge scored and with only its scores."""
    scores = runs["judge_score"].fillna(0).to_numpy(float)
    signals = np.column_stack([np.ones(len(runs)), scores, numbers(runs, "judge_passes")])[:, None]
    totals = scored["n_runs"] * np.array([[[1, scored["mean_score"], scored["judge_rate"]]]])
    encode = Encoding.of(signals, is_direct=np.array([True]))
    sample, passes = sample_of(runs), numbers(runs, "human_passes")
    predictor = fit(sample, encode(signals), passes)
    return overall_rate(sample, passes, predictor, scored["n_runs"], encode(totals)[0])


def _figures_by(
    names: list[str], comparisons: pa.Table, tables: Tables
) -> Iterator[tuple[Any, pd.DataFrame, Row]]:
    scale_of, sampled = scales(tables), comparisons.to_pandas()
    answers = tables.arrow("from sampled_answers order by run_id, key, reviewer").to_pandas()
    panels = dict(iter(answers.merge(_compared(sampled), on=["run_id", "key"]).groupby(names)))
    for group, runs in sampled.groupby(names):
        scale = scale_of[group[0]]
        row = _figures(runs, scale)
        if group in panels:
            row |= _against_reviewers(panels[group], scale, tables.policy)
        yield group, _compared(runs), row


def _compared(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["agreement"].notna()]


def _figures(sampled: pd.DataFrame, scale: Scale) -> Row:
    runs, problems = _compared(sampled), sampled["judge_problem"]
    n_unreviewed = int(sampled["is_unreviewed"].sum())
    row = {name: sampled[name].iloc[0] for name in _VERSION} | {
        "n_items": len(runs),
        "n_sampled": len(sampled),
        "n_unreviewed": n_unreviewed,
        "unreviewed_share": n_unreviewed / len(sampled),
        "n_judge_errors": problems.isin(["error", "out_of_scale"]).sum(),
        "n_judge_missing": (problems == "missing").sum(),
    }
    if runs.empty:
        return row
    sample, agrees = sample_of(runs), numbers(runs, "agreement")
    is_open = runs["is_open_dispute"].to_numpy(bool)
    row |= with_limits(agreement=sample.share(agrees)) | {
        "effective_items": sample.effective_size,
        "open_dispute_share": sample.average(is_open),
        "agreement_at_worst": sample.average(np.where(is_open, 0, agrees)),
        "agreement_at_best": sample.average(np.where(is_open, 1, agrees)),
    }
    row |= _on_verdicts(runs, sample) if scale.can_fail else _on_labels(runs, sample)
    if not scale.is_categorical:
        judge, human = numbers(runs, "judge_score"), numbers(runs, "human_score")
        row |= with_limits(
            spearman=spearman(sample, judge, human), mean_difference=sample.mean(judge - human)
        )
        row["mean_difference"] = sample.average(judge - human)
    return row


def _on_verdicts(runs: pd.DataFrame, sample: Sample) -> Row:
    judge, human = numbers(runs, "judge_passes"), numbers(runs, "human_passes")
    counts = {
        "n_blind_spots": np.sum(judge - human == 1),
        "n_both_pass": judge @ human,
        "n_only_judge_passes": judge @ (1 - human),
        "n_only_people_pass": (1 - judge) @ human,
        "n_both_fail": (1 - judge) @ (1 - human),
    }
    return counts | with_limits(
        kappa=cohen_kappa(sample, *(np.column_stack([1 - side, side]) for side in (judge, human))),
        tpr=sample.share(judge, among=human),
        tnr=sample.share(1 - judge, among=1 - human),
    )


def _on_labels(runs: pd.DataFrame, sample: Sample) -> Row:
    labels = sorted({*runs["judge_label"], *runs["human_labels"].explode()})
    judge = np.equal.outer(runs["judge_label"].to_numpy(str), labels).astype(float)
    human = np.array([np.isin(labels, tied) / len(tied) for tied in runs["human_labels"]])
    return with_limits(kappa=cohen_kappa(sample, judge, human))


def _against_reviewers(rated: pd.DataFrame, scale: Scale, policy: Policy) -> Row:
    items, reviewers = (pd.factorize(rated[name])[0] for name in ("run_id", "reviewer"))
    panel = Panel(sample_of(rated.drop_duplicates("run_id")), items, reviewers)

    def sides(column: str) -> tuple[Floats, Floats]:
        both = pd.concat([rated[column], rated[f"judge_{column}"]])
        values = (pd.factorize(both)[0] if column == "label" else both.to_numpy()).astype(float)
        return values[: len(rated)], values[len(rated) :]

    ceiling = human_ceiling(panel, *sides("passes" if scale.can_fail else "label"))
    row = with_limits(ceiling=ceiling.human, ceiling_gap=ceiling.gap)
    answer = "score" if scale.is_ordered else "label" if scale.is_categorical else "passes"
    margin = ALT_TEST_MARGINS[policy.calibration.reviewer_expertise]
    if test := alt_test(panel, *sides(answer), is_ordered=scale.is_ordered, margin=margin):
        row |= {
            "alt_test_winning_rate": test.winning_rate,
            "alt_test_advantage": test.advantage_probability,
            "passes_alt_test": test.winning_rate >= 0.5,
        }
    return row


def _verdict(row: Row, policy: Policy) -> str:
    """By kappa, since a judge that passes everything agrees often and can pass the alt-test."""
    if row["n_items"] < policy.calibration.min_runs or row["kappa"] is None:
        return "too_few_runs"
    if row["kappa_high"] < policy.min_reliability:
        return "unreliable"
    return "reliable" if row["kappa_low"] >= policy.min_reliability else "too_few_runs"
