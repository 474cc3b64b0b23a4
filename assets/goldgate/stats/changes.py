"""Whether one pass rate surely differs from another, when many are looked at every day."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from goldgate.stats.arrays import Codes, Flags, Floats
from goldgate.stats.pass_rate import Rates, rates

Family = Literal["version", "week", "since", "segment"]

MIN_REVIEWS = 10
"""On each side, for a verdict."""
BASELINE_DAYS = 28
SMALLEST_CHANGE = 0.05
"""Nobody is asked for the reviews that it would take to find a smaller one."""

# The keys and these families share under one false finding a year. Each family has its share, and
# the independent tests that a year of daily looks is worth: at least, and for each comparison.
# `python -m benchmarks.simulations false-findings` checks the result.
_ALLOWANCES: dict[Family, tuple[float, int, int]] = {
    "version": (0.2, 120, 8),
    "week": (0.05, 200, 0),
    "since": (0.1, 1000, 0),
    "segment": (0.1, 0, 25),
}


def allowed_error(family: Family, n_comparisons: int, n_keys: int) -> float:
    """The chance of a false finding that one look may take. Count a year's comparisons."""
    share, least, each = _ALLOWANCES[family]
    return share / n_keys / max(least, each * max(n_comparisons, 1))


@dataclass(frozen=True)
class Changes:
    """One entry for each slice, set against its baseline."""

    own: Rates
    baseline: Rates
    low: Floats
    high: Floats

    @property
    def difference(self) -> Floats:
        return self.own.value - self.baseline.value

    @property
    def has_enough_reviews(self) -> Flags:
        return np.minimum(self.own.n_reviewed, self.baseline.n_reviewed) >= MIN_REVIEWS

    @property
    def verdicts(self) -> NDArray[np.str_]:
        is_sure = self.has_enough_reviews & ((self.high < 0) | (self.low > 0))
        return np.where(is_sure, np.where(self.high < 0, "worse", "better"), "unclear")

    @property
    def reach(self) -> Floats:
        """From the difference to its limit on the side of zero."""
        difference = self.difference
        return np.where(difference < 0, self.high - difference, difference - self.low)

    def more_reviews_needed(self, error: float) -> Floats:
        """Over both sides, to show the difference if it stays, or that it is small: the fewer."""
        counts = np.stack([self.own.n_reviewed, self.baseline.n_reviewed])
        difference = self.difference
        with np.errstate(divide="ignore", invalid="ignore"):
            to_show = self.reach / np.abs(difference)
            to_bound = np.maximum(
                (self.high - difference) / np.maximum(SMALLEST_CHANGE - difference, 0),
                (difference - self.low) / np.maximum(SMALLEST_CHANGE + difference, 0),
            )
        growth = np.fmin(to_show, to_bound) ** 2
        # With a side unreviewed, plan for the widest spread and a change of ten points.
        blind = 2 * 0.25 * (ndtri(error / 2) / (2 * SMALLEST_CHANGE)) ** 2
        wanted = np.maximum(np.where(np.isnan(growth), blind, counts * growth), MIN_REVIEWS)
        needed: Floats = np.ceil(np.maximum(wanted - counts, 0).sum(axis=0))
        return needed


def compare(own: Rates, baseline: Rates, error: float) -> Changes:
    """Joins the two rates' limits by Zou and Donner's recovery of variance."""
    (own_low, own_high), (base_low, base_high) = own.limits(error), baseline.limits(error)
    difference = own.value - baseline.value
    below = np.hypot(own.value - own_low, base_high - baseline.value)
    above = np.hypot(own_high - own.value, baseline.value - base_low)
    return Changes(own, baseline, difference - below, difference + above)


def between(days: Codes, tallies: Floats, starts: Codes, ends: Codes) -> Floats:
    """The tally of each span from a start up to its end, given a tally for each ascending day."""
    running: Floats = np.vstack([np.zeros(tallies.shape[1]), np.cumsum(tallies, axis=0)])
    spans: Floats = running[np.searchsorted(days, ends)] - running[np.searchsorted(days, starts)]
    return spans


def against_earlier(
    days: Codes, tallies: Floats, starts: Codes, ends: Codes, error: float
) -> Changes:
    """Each span against the four weeks before it."""
    spans = ((starts, ends), (starts - BASELINE_DAYS, starts))
    own, earlier = (rates(between(days, tallies, *span)) for span in spans)
    return compare(own, earlier, error)


def likeliest_start(days: Codes, tallies: Floats, error: float) -> int | None:
    """The day in the last four weeks since which the rate differs most surely from before.

    A change in midweek would be diluted in its calendar week, and found days later.
    """
    starts = days[days > days[-1] - BASELINE_DAYS]
    changes = against_earlier(days, tallies, starts, np.full(len(starts), days[-1] + 1), error)
    if not (usable := changes.has_enough_reviews).any():
        return None
    sureness = np.abs(changes.difference[usable]) / np.maximum(changes.reach[usable], 1e-9)
    return int(starts[usable][np.argmax(sureness)])
