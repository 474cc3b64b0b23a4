"""What an agreement figure lets one say about a rubric key, and what it would take to say more."""

from math import ceil
from typing import Literal

from goldgate.stats.agreement import ROUNDING, Agreement

Verdict = Literal["reliable", "unclear_rubric", "too_few_runs"]

MAX_REVIEWERS = 5
"""Past this, rewriting the question is cheaper than adding people."""

_MAX_RUNS_NEEDED = 100_000


def rubric_verdict(agreement: Agreement, min_reliability: float, min_runs: int) -> Verdict:
    """A verdict needs enough runs, and the whole interval on one side of `min_reliability`."""
    low, high = agreement.alpha_low, agreement.alpha_high
    if low is None or high is None or agreement.n_items < min_runs:
        return "too_few_runs"
    if high < min_reliability:
        return "unclear_rubric"
    return "reliable" if low >= min_reliability else "too_few_runs"


def more_runs_needed(agreement: Agreement, min_reliability: float, min_runs: int) -> int | None:
    """About how many more runs would give a verdict, if alpha stays where it is.

    None when no number would: the answers never vary, or alpha sits on the threshold.
    """
    alpha, low, high = agreement.alpha, agreement.alpha_low, agreement.alpha_high
    to_minimum = max(min_runs - agreement.n_items, 0)
    if alpha is None or low is None or high is None:
        return to_minimum or None
    distance = abs(alpha - min_reliability)
    reach = alpha - low if alpha >= min_reliability else high - alpha
    if agreement.n_items * (reach**2 - distance**2) >= _MAX_RUNS_NEEDED * distance**2:
        return None
    return max(ceil(agreement.n_items * ((reach / distance) ** 2 - 1) - ROUNDING), to_minimum)


def recommended_reviewers(agreement: Agreement, target: float, min_runs: int) -> int:
    """Reviewers a run needs for their mean to be `target` reliable, by Spearman and Brown.

    Two is what it takes to measure agreement at all, so one is advised only when even the lower
    limit of alpha meets the target.
    """
    alpha, low = agreement.alpha, agreement.alpha_low
    if alpha is None or low is None or agreement.n_items < min_runs:
        return 2
    if low >= target:
        return 1
    if alpha <= 0:
        return MAX_REVIEWERS
    needed = target * (1 - alpha) / (alpha * (1 - target))
    return min(max(ceil(needed - ROUNDING), 2), MAX_REVIEWERS)
