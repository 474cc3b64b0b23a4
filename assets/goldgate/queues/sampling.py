"""Draws the calibration sample, and keeps it uniform when a cap cuts it short.

Every run has a fixed place in [0, 1), and a day's sample is its runs below that day's probability.
A cap lowers the probability. It never favours the runs that happened to come first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from goldgate.ingest.ledger import days_between, today
from goldgate.project import Project
from goldgate.queues.enqueue import Entry
from goldgate.tables.session import Row

_CANDIDATES = Path(__file__).with_name("queries") / "sample_candidates.sql"


@dataclass(frozen=True)
class Draw:
    entries: list[Entry]
    days: list[Row]
    """Rows for `raw_draws`."""
    n_candidates: int


def draw_sample(project: Project, rate: float, since: date, room: int) -> Draw:
    tables = project.tables
    candidates = tables.rows(_CANDIDATES)
    known = {row["day"]: row for row in tables.rows("from live(raw_draws)")}
    open_days = {
        day: known[day]["probability"] if day in known else rate
        for day in days_between(since, today())
        if not (day in known and known[day]["is_settled"])
    }
    probabilities = fit_under_cap(candidates, open_days, room, today())
    entries = [
        Entry(run["run_id"], run["start_time"], ["calibration_sample"])
        for run in candidates
        # A run that arrives late joins its day's sample, cap or no cap.
        if run["is_settled"] or run["draw"] < probabilities.get(run["day"], 0)
    ]
    days = [
        {"id": str(day), "day": day, "probability": probability, "is_settled": day < today()}
        for day, probability in probabilities.items()
    ]
    return Draw(entries, days, len(candidates))


def fit_under_cap(
    candidates: Sequence[Row], open_days: dict[date, float], room: int, current_day: date
) -> dict[date, float]:
    """The days to draw from now, each with a probability that keeps the total within `room`."""
    waiting = [run for run in candidates if run["day"] in open_days]
    if len(waiting) <= room:
        return open_days
    if room == 0:
        return {}
    # Today is not sampled until it ends. Otherwise its early runs would use up the cap, and bias
    # the sample.
    draws = sorted(run["draw"] for run in waiting if run["day"] < current_day)
    limit = draws[room] if len(draws) > room else 1
    return {day: min(chance, limit) for day, chance in open_days.items() if day < current_day}
