"""Each row's figures in a few sentences, for a lead who is not a statistician."""

from collections.abc import Sequence
from math import isnan

from goldgate.calibration.scales import Scale
from goldgate.policy import Policy
from goldgate.stats.agreement import NO_SHARED_RUNS, NO_VARIATION
from goldgate.tables.session import Row

_DOMINANT = 0.9
"""Past this share for one answer, high raw agreement can sit beside an alpha near zero."""

_JUDGE_VERDICTS = {
    "reliable": "The judge tracks the reviewers",
    "unreliable": "Do not rely on this judge",
    "unclear_rubric": "Reviewers agree too little on this key to measure a judge against",
    "too_few_runs": "Too few runs for a verdict on the judge",
}
_DRIFTS = {
    "agreement": "agrees less with reviewers",
    "harshness": "is harsher",
    "leniency": "is more lenient",
}


def of_agreement(row: Row, scale: Scale) -> str:
    reading = _of_agreement(row, scale)
    if row.get("wording", 1) == 1:
        return reading
    return f"{reading} This is of wording {row['wording']}, from {row['asked_from']:%Y-%m-%d}."


def _of_single_reviews(row: Row) -> str:
    if not row["n_reviewed"]:
        return "No review that counts has answered this key, so agreement is unknown."
    share = row["overall_pass_share"]
    passing = "" if share is None else f", and {share:.0%} pass"
    return (
        f"No run has two reviews, so agreement is unknown. {_runs(row['n_reviewed'])} had one"
        f"{passing}. A second review of about {row['more_runs_needed']} would give a first verdict."
    )


def _of_agreement(row: Row, scale: Scale) -> str:
    if row["undefined_reason"] == NO_SHARED_RUNS:
        return _of_single_reviews(row)
    runs = _runs(row["n_items"])
    if row["undefined_reason"] == NO_VARIATION:
        return f"Every answer on {runs} is the same, so agreement cannot be told from luck."

    share = row["within_tolerance"] if scale.is_ordered else row["raw_agreement"]
    near = f"within {scale.tolerance:g} of each other" if scale.tolerance else "the same"
    facts = f"on {runs}, two reviewers' answers are {near} {share:.0%} of the time"
    if row["alpha"] is not None:
        facts += f"; alpha is {_with_range(row, 'alpha', '.2f')}, where 0 is luck and 1 is perfect"
    opening, advice = {
        "reliable": ("Reliable", ""),
        "unclear_rubric": ("Unclear rubric", " Reword the question, or add examples to it."),
        "too_few_runs": ("Too few runs for a verdict", _more_runs(row["more_runs_needed"])),
    }[row["verdict"]]
    return f"{opening}: {facts}.{_dominant_answer(row)}{advice}"


def _more_runs(needed: int | None) -> str:
    if needed is None:
        return " Alpha is so near the threshold that more runs are unlikely to settle it."
    return f" About {needed:,} more should settle it."


def _dominant_answer(row: Row) -> str:
    shares = row["class_shares"] or {}
    commonest = max(shares, key=shares.__getitem__, default=None)
    if commonest is None or shares[commonest] < _DOMINANT:
        return ""
    return (
        f" {shares[commonest]:.0%} of answers are {commonest}, which makes agreeing easy (AC1 is "
        f"{row['ac1']:.2f}). When one reviewer gives the rarest answer, another gives it too "
        f"{row['rare_class_agreement']:.0%} of the time."
    )


def of_reviewer(row: Row, scale: Scale) -> str:
    if not row["n_shared"]:
        return "Shares no run with another reviewer, so cannot be compared."
    runs = _runs(row["n_shared"])
    peers = f"Agrees with peers {row['peer_agreement']:.0%} of the time."
    if not scale.can_fail:
        return peers
    if isnan(row["p_value"]):
        return f"Too few shared runs or peers to tell harsh from fair. {peers}"
    if not row["is_outlier"]:
        return f"No clear difference from the median reviewer on {runs}. {peers}"
    size, is_harsh = abs(row["bias"]), row["leaning"] == "harsh"
    if scale.is_ordered:
        gap = f"scores {size:.2g} {'lower' if row['bias'] < 0 else 'higher'}"
    else:
        gap = f"passes {100 * size:.0f} {'fewer' if is_harsh else 'more'} runs in 100"
    return (
        f"{row['leaning'].capitalize()}: {gap} than the median reviewer would, on {runs} shared "
        f"with others. {peers} Their answers still count."
    )


def of_judge(row: Row, drifts: Sequence[str], policy: Policy) -> str:
    gaps = {
        "Still unreviewed": row["n_unreviewed"],
        "Without a usable judge score": row["n_judge_errors"] + row["n_judge_missing"],
    }
    left_out = "".join(
        f" {gap}: {n:,} of {row['n_sampled']:,} sampled." for gap, n in gaps.items() if n
    )
    if not row["n_items"]:
        return f"No sampled run has both a review and a score from this judge.{left_out}"
    is_close = row["verdict"] == "too_few_runs" and row["n_items"] >= policy.calibration.min_runs
    opening = "No verdict on the judge yet" if is_close else _JUDGE_VERDICTS[row["verdict"]]
    if row.get("looks_reversed"):
        opening = "The judge looks reversed, so swap its judge.min and judge.max"
    elif drifts and row["verdict"] in ("reliable", "too_few_runs"):
        opening = f"The judge has drifted: it {_changes(drifts)}"
    opening += f".{_lately(row)} Over its whole life," if drifts or _lately(row) else ":"
    text = (
        f"{opening} on {_runs(row['n_items'])} drawn at random, it gives "
        f"the reviewers' verdict {_with_range(row, 'agreement', '.0%')} of the time."
    )
    if is_close and row["kappa"] is not None:
        text += (
            f" Its kappa, where 0 is luck and 1 is perfect, is {_with_range(row, 'kappa', '.2f')}: "
            f"too near the {policy.min_reliability:g} that a reliable judge needs."
        )
    if row.get("tnr") is not None:
        text += f" It catches {_with_range(row, 'tnr', '.0%')} of the runs that they fail."
    if row.get("ceiling_gap") is not None:
        rank = "more often than" if row["ceiling_gap_low"] > 0 else "about as often as"
        rank = "less often than" if row["ceiling_gap_high"] < 0 else rank
        text += (
            f" It matches a single reviewer {rank} another reviewer does "
            f"({row['ceiling'] + row['ceiling_gap']:.0%} against {row['ceiling']:.0%})."
        )
    worst, best = f"{row['agreement_at_worst']:.0%}", f"{row['agreement_at_best']:.0%}"
    if worst != best:
        text += f" Open disputes could move its agreement anywhere from {worst} to {best}."
    return text + _cut_off(row) + left_out


def _lately(row: Row) -> str:
    if row.get("recent_items", row["n_items"]) == row["n_items"]:
        return ""
    text = f" Since {row['recent_since']} it"
    if row.get("recent_failures"):
        text += f" has caught {row['recent_caught']:,} of {row['recent_failures']:,} failures, and"
    return f"{text} has agreed {_with_range(row, 'recent_agreement', '.0%')} of the time."


def _cut_off(row: Row) -> str:
    if row.get("cut_off") is None:
        return ""
    return (
        f" With its cut-off at {row['cut_off']:.3g} on the reviewers' scale, it would agree "
        f"{row['cut_off_agreement']:.0%} of the time, as tested on runs that did not choose it."
    )


def of_judge_slice(row: Row) -> str:
    where = f"{row['dimension'].replace('_', ' ')} {row['slice']}"
    if row["dimension"] == "output_length":
        where = f"{row['slice']} outputs"
    share = _with_range(row, "agreement", ".0%")
    agrees = f"agrees {share} of the time, on {_runs(row['n_items'])}"
    if row["verdict"] == "unclear":
        return f"For {where}, the judge {agrees}."
    verb, side = ("favours", "more") if row["verdict"] == "favoured" else ("penalises", "fewer")
    return (
        f"The judge {verb} {where}: of 100 runs that people rate alike, it passes "
        f"{100 * abs(row['favour']):.0f} {side} there than elsewhere. There it {agrees}."
    )


def of_pass_rate(row: Row) -> str:
    raw = f"The judge passes {row['judge_rate']:.1%} of {_runs(row['n_runs'])}."
    if row["corrected_rate"] is None:
        return f"{raw} No sampled run has been reviewed, so its errors are unknown."
    return (
        f"{raw} Going by its errors on {_runs(row['n_reviewed'])} drawn at random, reviewers would "
        f"pass {row['corrected_rate']:.1%} ({row['corrected_low']:.1%} to "
        f"{row['corrected_high']:.1%})."
    )


def of_drift(row: Row) -> str:
    if row["is_drifting"]:
        changes = _changes(row["alarms"] or row["drifts"])
        return (
            f"{'Alarm' if row['is_alarm'] else 'Still drifting'}: the judge {changes} than in its "
            f"baseline, when it agreed {row['baseline_agreement']:.0%} of the time."
        )
    return {
        "waiting": "Reviews of this day are still arriving, so it does not count yet.",
        "baseline": "This day helps to set the baseline.",
        "watched": "No clear change from the baseline.",
    }[row["status"]]


def _changes(drifts: Sequence[str]) -> str:
    return " and ".join(_DRIFTS[name] for name in drifts)


def _runs(count: int) -> str:
    return "1 run" if count == 1 else f"{count:,} runs"


def _with_range(row: Row, name: str, style: str) -> str:
    return f"{row[name]:z{style}} ({row[f'{name}_low']:z{style}} to {row[f'{name}_high']:z{style}})"
