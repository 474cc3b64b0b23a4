"""Corrected rates by slice, and the daily search for changes, on simulated traffic.

Targets: 95% intervals cover 93% to 98%; at most one false finding a year; and a fall from 90% to
75%, at 30 sampled reviews a day, is named within a median of five days.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from benchmarks.simulations.study import Rows
from scipy.special import ndtri

from goldgate.stats import changes
from goldgate.stats.arrays import Codes, Floats, renumber, sum_by
from goldgate.stats.pass_rate import rates, tally
from goldgate.stats.predictor import fit
from goldgate.stats.sample import Sample

REVIEWS_A_DAY, RUNS_A_DAY, N_KEYS = 30, 600, 3
SEGMENTS = (8, 3, 5)
"""How many values the category and each of two segments have."""
JUDGES = {"none": None, "weak": 1.5, "good": 0.4}
"""The noise in the judge's view of a run, whose own quality has a spread of one."""


@dataclass(frozen=True)
class Traffic:
    passes: Floats
    features: Floats

    @classmethod
    def draw(
        cls,
        rng: np.random.Generator,
        true_rates: Floats,
        judge: str,
        threads: Codes | None = None,
        leniency: Floats | float = 0.0,
    ) -> "Traffic":
        merit = rng.normal(size=len(true_rates))
        if threads is not None:
            merit = (merit + rng.normal(size=threads.max() + 1)[threads]) / np.sqrt(2)
        merit += ndtri(true_rates)
        if JUDGES[judge] is None:
            return cls(1.0 * (merit > 0), np.empty((len(merit), 0)))
        verdicts = merit + leniency + rng.normal(0, JUDGES[judge], len(merit)) > 0
        return cls(1.0 * (merit > 0), 2.0 * verdicts[:, None])

    def totals(self, cells: Codes, n_cells: int) -> tuple[Floats, Floats]:
        sums = [sum_by(cells, column, n_cells) for column in self.features.T]
        n_runs = np.bincount(cells, minlength=n_cells).astype(float)
        return n_runs, np.reshape(sums, (len(sums), n_cells)).T


def coverage(rng: np.random.Generator, trials: int) -> Rows:
    """Ten slices with true rates from 60% to 93%, on each of which the judge errs differently."""
    truths, leniency = np.linspace(0.6, 0.93, 10), rng.normal(0, 0.5, 10)
    for design, judge in product(("plain", "weights", "threads"), JUDGES):
        cells, found = {"Design": design, "Judge": judge}, []
        for n_reviews in (10, 30, 200):
            slices = np.repeat(np.arange(10), 10 * n_reviews)
            threads = np.arange(len(slices)) // (5 if design == "threads" else 1)
            hits = []
            for _ in range(max(trials // 10, 1)):
                runs = Traffic.draw(rng, truths[slices], judge, threads, leniency[slices])
                chances = rng.choice([0.04, 0.16] if design == "weights" else [0.1], len(slices))
                drawn = rng.random(len(slices))[threads] < chances
                sample = Sample(1 / chances[drawn], renumber(threads[drawn]))
                passes, own = runs.passes[drawn], slices[drawn]
                predictor = fit(sample, runs.features[drawn], passes, own)
                found_rates = rates(tally(sample, passes, predictor, own, *runs.totals(slices, 10)))
                low, high = found_rates.limits()
                hits += list(((low <= truths) & (truths <= high))[found_rates.n_reviewed > 0])
            found.append(np.mean(hits))
            cells[f"{n_reviews} reviews a slice"] = f"{found[-1]:.1%}"
        yield cells, all(0.93 <= share <= 0.98 for share in found)


class Watch:
    """One key of a simulated app, looked at as `quality_changes` looks at it."""

    def __init__(
        self, rng: np.random.Generator, daily_rates: Floats, versions: Codes, judge: str
    ) -> None:
        days = np.repeat(np.arange(len(daily_rates)), RUNS_A_DAY)
        runs = Traffic.draw(rng, daily_rates[days], judge)
        drawn = rng.random(len(days)) < REVIEWS_A_DAY / RUNS_A_DAY
        self.versions, self.days = versions, days[drawn]
        self.passes, self.features = runs.passes[drawn], runs.features[drawn]
        self.dimensions = []
        for n_values in (1, *SEGMENTS):
            values = rng.integers(n_values, size=len(days))
            n_runs, totals = runs.totals(days * n_values + values, len(daily_rates) * n_values)
            self.dimensions.append((n_values, values[drawn], n_runs, totals))
        self._tallies: list[Floats] = []

    def findings(self, today: int, refit: bool = True) -> Iterator[tuple[str, object, str]]:
        """The family, slice and verdict of each sure change, once `today` has been reviewed."""
        if refit or not self._tallies:
            self._tallies = self._tally(today if refit else len(self.versions))
        daily, *segments = (each[: today + 1] for each in self._tallies)
        daily, days = daily[:, 0], np.arange(today + 1)
        found = {}

        starts = np.flatnonzero(np.diff(self.versions[: today + 1], prepend=-1))
        by_version = rates(np.add.reduceat(daily, starts))
        later = np.arange(1, len(starts))
        error = changes.allowed_error("version", len(later), N_KEYS)
        found["version"] = later, changes.compare(by_version[later], by_version[later - 1], error)

        mondays, error = days[7::7], changes.allowed_error("week", 0, N_KEYS)
        found["week"] = mondays, changes.against_earlier(days, daily, mondays, mondays + 7, error)

        error = changes.allowed_error("since", 0, N_KEYS)
        if (start := changes.likeliest_start(days, daily, error)) is not None:
            span = np.array([start]), np.array([today + 1])
            found["since"] = [None], changes.against_earlier(days, daily, *span, error)

        own = np.vstack([each.sum(axis=0) for each in segments])
        error = changes.allowed_error("segment", len(own), N_KEYS)
        rest = rates(daily.sum(axis=0) - own)
        found["segment"] = range(len(own)), changes.compare(rates(own), rest, error)

        for family, (names, change) in found.items():
            for name, verdict in zip(names, change.verdicts, strict=True):
                if verdict != "unclear":
                    yield family, name, str(verdict)

    def _tally(self, today: int) -> list[Floats]:
        seen = self.days <= today
        sample, passes, days = Sample.simple(seen.sum()), self.passes[seen], self.days[seen]
        predictor = fit(sample, self.features[seen], passes, self.versions[days])
        return [
            tally(sample, passes, predictor, days * n + values[seen], n_runs, totals).reshape(
                len(self.versions), n, -1
            )
            for n, values, n_runs, totals in self.dimensions
        ]


def false_findings(rng: np.random.Generator, trials: int) -> Rows:
    """Three keys and 16 segments that never change. The predictor is fitted once for each year.

    A finding counts again if it comes back after a week away.
    """
    n_years = max(trials // 200, 1)
    for judge, rate, release_days in (("none", 0.9, 7), ("good", 0.9, 30), ("weak", 0.7, 14)):
        counts: Counter[str] = Counter()
        for _ in range(n_years * N_KEYS):
            watch = Watch(rng, np.full(365, rate), np.arange(365) // release_days, judge)
            last_seen: dict[object, int] = {}
            for today in range(365):
                for finding in watch.findings(today, refit=False):
                    counts[finding[0]] += today - last_seen.get(finding, -9) > 7
                    last_seen[finding] = today
        cells = {"Judge": judge, "Rate": f"{rate:.0%}", "Days a version": str(release_days)}
        for family in ("version", "week", "since", "segment"):
            cells[family] = f"{counts[family] / n_years:.2f}"
        yield cells | {"In a year": f"{counts.total() / n_years:.2f}"}, counts.total() <= n_years


def delays(rng: np.random.Generator, trials: int) -> Rows:
    """The fall starts on any day of the week, after four weeks or more at 90%."""
    for judge, is_release in product(JUDGES, (True, False)):
        waits = []
        for _ in range(max(trials // 20, 1)):
            start = rng.integers(28, 35)
            has_fallen = np.arange(start + 28) >= start
            versions = has_fallen * int(is_release)
            watch = Watch(rng, np.where(has_fallen, 0.75, 0.9), versions, judge)
            named = (
                wait
                for wait in range(1, 29)
                for family, _, verdict in watch.findings(start + wait - 1)
                if verdict == "worse" and family != "segment"
            )
            waits.append(next(named, 29))
        median, late = np.quantile(waits, [0.5, 0.9])
        cells = {"Judge": judge, "With a new version": "yes" if is_release else "no"}
        yield cells | {"Median days": f"{median:g}", "9 in 10 within": f"{late:.0f}"}, median <= 5
