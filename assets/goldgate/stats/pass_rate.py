"""The pass rate that reviewers would give all of production, from a sample and the judge."""

from math import hypot

from goldgate.stats.arrays import Flags, Floats
from goldgate.stats.intervals import Estimate, wilson_limits
from goldgate.stats.sample import Sample


def corrected_pass_rate(
    sample: Sample, judge_passes: Flags, human_passes: Floats, judge_rate: float, n_judged: int
) -> Estimate | None:
    """PPI++: the reviewers' mean, moved by how far the sample's judge rate is from production's.

    `judge_rate` is over all `n_judged` runs, sampled or not. The power-tuning weight is the slope
    of human on judge within the sample. For a pass/fail judge that comes to reweighting the runs
    it passed and the runs it failed, which has no small-sample bias and cannot leave 0 to 1.
    """
    if_passed = sample.share(human_passes, among=judge_passes)
    if_failed = sample.share(human_passes, among=~judge_passes)
    if not (seen := if_passed or if_failed):
        return None
    # If no sampled run got this verdict from the judge, its true rate is unknown and the interval
    # widens.
    unknown = Estimate(seen.value, 0, 1)
    passed, failed = if_passed or unknown, if_failed or unknown
    rate = judge_rate * passed.value + (1 - judge_rate) * failed.value

    # Zou and Donner's recovery of variance joins the three Wilson intervals.
    judge_low, judge_high = wilson_limits(judge_rate, n_judged)
    of_judge = (passed.value - failed.value) * float(judge_high - judge_low) / 2
    strata = ((judge_rate, passed), (1 - judge_rate, failed))
    below = hypot(of_judge, *(size * (part.value - part.low) for size, part in strata))
    above = hypot(of_judge, *(size * (part.high - part.value) for size, part in strata))
    return Estimate(rate, max(rate - below, 0.0), min(rate + above, 1.0))
