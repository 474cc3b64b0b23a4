"""Tells a flood from a busy day, on traffic with a weekly rhythm."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean, median_low

from scipy.special import betainc

BASELINE_DAYS = 28
MIN_LIKE_DAYS = 2
MIN_RATIO = 2.5
MIN_INFLOW = 10
MAX_CHANCE = 0.0002


@dataclass(frozen=True)
class Reading:
    """`expected` is None until the queue has a history."""

    expected: float | None
    is_flood: bool


def read_inflow(inflow: Mapping[date, int]) -> dict[date, Reading]:
    """Judge each day by the days before it, so that a backfill gives what a daily run gave.

    A flood must be large, which guards busy queues against ordinary swings, and improbable,
    which guards quiet ones against counting noise. One that lasts two weeks becomes the norm.
    """
    return {day: _read(day, inflow) for day in inflow}


def _read(day: date, inflow: Mapping[date, int]) -> Reading:
    earlier = [day - timedelta(days=back) for back in range(1, BASELINE_DAYS + 1)]
    like = [each for each in earlier if each in inflow and _is_weekend(each) == _is_weekend(day)]
    if len(like) < MIN_LIKE_DAYS:
        return Reading(None, is_flood=False)

    expected = _robust_mean([inflow[each] for each in like])
    same_weekday = [inflow[each] for each in like if each.weekday() == day.weekday()]
    if len(same_weekday) >= MIN_LIKE_DAYS:
        # Four values for this weekday are noisy, so they are averaged with the other days, unless
        # they show a weekly batch.
        is_batch_day = median_low(same_weekday) > 1.5 * expected
        usual = _robust_mean(same_weekday)
        expected = usual if is_batch_day else (usual + expected) / 2

    count = inflow[day]
    is_large = count >= max(MIN_INFLOW, MIN_RATIO * expected)
    return Reading(expected, is_large and _chance(count, expected, len(like)) < MAX_CHANCE)


def _is_weekend(day: date) -> bool:
    return day.weekday() >= 5


def _robust_mean(counts: list[int]) -> float:
    """The mean without past floods, which would hide the next one."""
    ceiling = max(MIN_INFLOW, MIN_RATIO * median_low(counts))
    return fmean(count for count in counts if count <= ceiling)


def _chance(count: int, expected: float, days: int) -> float:
    """P(at least `count`) for Poisson arrivals whose rate is known only from `days` days."""
    return float(betainc(count, expected * days + 0.5, 1 / (days + 1)))
