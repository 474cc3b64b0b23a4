"""How often flood detection errs on simulated traffic: `python benchmarks/floods.py [SEED]`."""

import sys
from datetime import date, timedelta

import numpy as np

from goldgate.queues.floods import BASELINE_DAYS, read_inflow

WEEK = np.array([1.3, 1.1, 1.0, 0.9, 0.7, 0.4, 0.4])
DAILY_SWING = 0.2
MONDAY = date(2024, 1, 1)
YEARS, FLOODS = 100, 2100


def traffic(
    rng: np.random.Generator, volume: int, days: int, last_day_times: int = 1
) -> list[bool]:
    """Poisson arrivals around a weekly rhythm with lognormal swings, and which days are flagged."""
    rates = volume * np.resize(WEEK, days) * rng.lognormal(0, DAILY_SWING, days)
    rates[-1] *= last_day_times
    inflow = {MONDAY + timedelta(days=n): int(count) for n, count in enumerate(rng.poisson(rates))}
    return [reading.is_flood for reading in read_inflow(inflow).values()]


def main(seed: int = 3) -> None:
    """The thresholds were chosen on seed 1, so the figures come from another."""
    rng = np.random.default_rng(seed)
    print("| Items on a Wednesday | False alarms a year | Weekday floods caught | Weekend ones |")
    print("|---|---|---|---|")
    for volume in (5, 10, 30, 100, 1000):
        false_alarms = sum(sum(traffic(rng, volume, 365)) for _ in range(YEARS)) / YEARS
        caught = np.array(
            [traffic(rng, volume, BASELINE_DAYS + 1 + n % 7, 5)[-1] for n in range(FLOODS)]
        ).reshape(-1, 7)
        weekday, weekend = caught[:, :5].mean(), caught[:, 5:].mean()
        print(f"| {volume} | {false_alarms:.2f} | {weekday:.1%} | {weekend:.1%} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
