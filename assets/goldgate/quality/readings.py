"""Each row's figures in a few sentences, for a lead who is not a statistician."""

from goldgate.stats.changes import MIN_REVIEWS
from goldgate.tables.session import Row

_WELL_COVERED = 0.8


def of_rate(row: Row) -> str:
    judged = "" if row["judge_rate"] is None else f" The judge passes {row['judge_rate']:.0%}."
    if row["rate"] is None:
        return f"No run of its {row['n_runs']:,} has been drawn at random and reviewed.{judged}"
    text = (
        f"Reviewers would pass {row['rate']:.0%} ({row['rate_low']:.0%} to "
        f"{row['rate_high']:.0%}), going by {row['n_reviewed']:,} of {row['n_runs']:,} runs drawn "
        f"at random.{judged}"
    )
    if row["covered_share"] < _WELL_COVERED:
        text += (
            f" The rate is about the {row['covered_share']:.0%} of runs from days whose sample has "
            "been reviewed."
        )
    return text


def of_change(row: Row) -> str:
    own, baseline = _sides(row)
    if row["difference"] is None:
        facts = f"{row['key']} {own} cannot be set against {baseline}: one has no sampled review."
    else:
        verb = {"worse": "is worse", "better": "is better", "unclear": "does not clearly differ"}
        facts = (
            f"{row['key']} {verb[row['verdict']]} {own}: {row['rate']:.0%} pass, against "
            f"{row['baseline_rate']:.0%} for {baseline} ({_points(row['difference_low'])} to "
            f"{_points(row['difference_high'])} points)."
        )
    if row.get("concentrated_in"):
        before = row["baseline_rate_there"]
        return (
            f"{facts} Most of the fall is in {row['concentrated_in']}, where "
            f"{row['rate_there']:.0%} pass{'' if before is None else f', down from {before:.0%}'}."
        )
    if row["verdict"] == "worse" and baseline == "the rest" and not row["is_weak_spot"]:
        return f"{facts} That is over all time, and no longer shows."
    if row["verdict"] != "unclear":
        return facts
    if not (needed := row["more_reviews_needed"]):
        return f"{facts} Any change is small."
    is_short = min(row["n_reviewed"], row["n_baseline_reviewed"]) < MIN_REVIEWS
    amount = "At least" if is_short else "About"
    return f"{facts} {amount} {needed:,} more sampled reviews, over both sides, would settle it."


def _points(limit: float) -> str:
    """A limit near zero is not rounded to zero, as the verdict turns on it."""
    return f"{100 * limit:+.1g}" if abs(limit) < 0.01 else f"{100 * limit:+.0f}"


def _sides(row: Row) -> tuple[str, str]:
    match row["dimension"]:
        case "version":
            return f"in version {row['slice']}", f"version {row['baseline']}"
        case "week":
            return f"in the week of {row['slice']}", "the four weeks before"
        case "since":
            return f"since {row['slice']}", "the four weeks before"
        case dimension:
            return f"in {dimension} {row['slice']}", "the rest"


def of_mode(row: Row, unassigned_share: float) -> str:
    if row["share"] is None:
        cause = "failure has been labelled" if unassigned_share else "run has been reviewed"
        text = f"No sampled {cause}, so how common {row['mode']} is cannot be told."
    else:
        text = (
            f"{row['mode']} is in {row['share']:.1%} of runs ({row['share_low']:.1%} to "
            f"{row['share_high']:.1%})."
        )
    if row["trend"] in ("rising", "falling"):
        text += f" It is {row['trend']} in the latest version."
    if row["n_model_labelled"]:
        text += f" {row['n_model_labelled']:,} of its {row['n_runs']:,} runs are model-labelled."
    if unassigned_share and row["share"] is not None:
        text += f" Another {unassigned_share:.1%} fail with no mode, and some may have this one."
    if row["n_runs"] and not row["n_examples"]:
        text += " No example in the dataset tests it."
    return text
