"""The judge against one more reviewer: both are scored on the reviewers who remain."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from goldgate.stats.agreement import ROUNDING
from goldgate.stats.arrays import Codes, Flags, Floats, sum_by
from goldgate.stats.intervals import Estimate
from goldgate.stats.sample import Sample

ALT_TEST_MARGINS = {"expert": 0.2, "trained": 0.15, "crowd": 0.1}
ALT_TEST_REVIEWERS = 3
ALT_TEST_RUNS = 30


@dataclass(frozen=True)
class Panel:
    """Reviewers' ratings of runs that have two or more. The other arrays match `items`."""

    sample: Sample
    items: Codes
    """Each rating's run, as a position in the sample."""
    reviewers: Codes

    def mean_of_others(self, values: Floats | Flags) -> Floats:
        others = np.bincount(self.items)[self.items] - 1
        return (sum_by(self.items, values)[self.items] - values) / others

    def matches(self, human: Floats, judge: Floats) -> tuple[Floats, Floats]:
        """The share of the other ratings that the reviewer's equals, and that the judge's does."""
        distinct, codes = np.unique(human, return_inverse=True)
        cells = self.items.astype(np.int64) * len(distinct) + codes
        _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
        others = np.bincount(self.items)[self.items] - 1
        return (counts[cell] - 1) / others, self.mean_of_others(human == judge)

    def per_run(self, values: Floats) -> Floats:
        return sum_by(self.items, values) / np.bincount(self.items)


@dataclass(frozen=True)
class Ceiling:
    human: Estimate | None
    """How often a reviewer gives another reviewer's verdict."""
    gap: Estimate | None
    """How often the judge does on the same runs, minus that."""


@dataclass(frozen=True)
class AltTest:
    """The alternative annotator test of Calderon, Reichart and Dror (2025)."""

    n_reviewers: int
    winning_rate: float
    """The share of reviewers whom the judge can stand in for. It passes at one half."""
    advantage_probability: float
    """How often the judge is at least as close to the others as the reviewer left out."""


def human_ceiling(panel: Panel, human: Floats, judge: Floats) -> Ceiling:
    """`human` and `judge` hold a verdict or label for each rating."""
    by_human, by_judge = map(panel.per_run, panel.matches(human, judge))
    return Ceiling(panel.sample.share(by_human), panel.sample.mean(by_judge - by_human))


def alt_test(
    panel: Panel, human: Floats, judge: Floats, *, is_ordered: bool, margin: float
) -> AltTest | None:
    """None without three reviewers who have 30 runs each."""
    regulars = np.flatnonzero(np.bincount(panel.reviewers) >= ALT_TEST_RUNS)
    if len(regulars) < ALT_TEST_REVIEWERS:
        return None
    if is_ordered:
        # Whoever is nearer the others' mean also has the lower root mean square error to them.
        target = panel.mean_of_others(human)
        lead = np.abs(human - target) - np.abs(judge - target)
    else:
        by_human, by_judge = panel.matches(human, judge)
        lead = by_judge - by_human
    wins = np.where(np.abs(lead) > ROUNDING, np.sign(lead), 0.0)

    p_values, advantages = [], []
    for reviewer in regulars:
        theirs = panel.reviewers == reviewer
        sample = panel.sample.where(panel.items[theirs])
        variance, degrees = sample.variance(wins[theirs])
        shortfall = -sample.average(wins[theirs]) - margin
        p_values.append(stdtr(degrees, shortfall / max(np.sqrt(variance), ROUNDING)))
        advantages.append(sample.average(wins[theirs] >= 0))
    n_won = _benjamini_yekutieli_rejections(np.array(p_values))
    return AltTest(len(regulars), n_won / len(regulars), float(np.mean(advantages)))


def _benjamini_yekutieli_rejections(p_values: Floats) -> int:
    # scipy.stats has this, but takes longer to import than the daily tables take to build.
    ranks = np.arange(1, len(p_values) + 1)
    limits = 0.05 * ranks / len(ranks) / np.sum(1 / ranks)
    return int(ranks[np.sort(p_values) <= limits].max(initial=0))
