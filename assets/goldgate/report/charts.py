"""Lays out a chart over time, in percentages, so that the page's own styles size and colour it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from math import ceil, floor, log10

from goldgate.tables.session import Row

_DATES_ON_AXIS = 4
_ROOM_FOR_A_LABEL = 22
"""As a percentage of the width."""


@dataclass(frozen=True)
class Timeline:
    """Each row has a `day`."""

    rows: Sequence[Row]
    first: date
    last: date
    ticks: Sequence[float]

    @classmethod
    def of_shares(cls, rows: Sequence[Row], *columns: str) -> "Timeline":
        """The axis ends at 1, and starts at a round figure below those columns."""
        lowest = min(_values(rows, columns), default=0)
        step = 0.1 if lowest >= 0.6 else 0.2 if lowest >= 0.2 else 0.25 if lowest >= 0 else 0.5
        n_steps = max(2, ceil(round((1 - max(lowest, -1)) / step, 6)))
        return cls._over(rows, [1 - step * each for each in range(n_steps, -1, -1)])

    @classmethod
    def of_counts(cls, rows: Sequence[Row], *columns: str) -> "Timeline":
        half = max([2, *_values(rows, columns)]) / 2
        unit = 10 ** floor(log10(half))
        step = ceil(half / unit) * unit
        return cls._over(rows, [0, step, 2 * step])

    @classmethod
    def _over(cls, rows: Sequence[Row], ticks: Sequence[float]) -> "Timeline":
        days = [row["day"] for row in rows]
        return cls(rows, min(days), max(days), ticks)

    def x(self, day: date) -> float:
        span = (self.last - self.first).days
        return round(100 * (day - self.first).days / span, 1) if span else 50

    def y(self, value: float) -> float:
        """From the top."""
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(100 * (1 - min(max(share, 0), 1)), 1)

    def dates(self) -> list[date]:
        span, gaps = (self.last - self.first).days, _DATES_ON_AXIS - 1
        return sorted({self.first + timedelta(span * each // gaps) for each in range(gaps + 1)})

    def line(self, column: str, by: str | None = None) -> str:
        """An SVG path, with a line of its own for each value of `by`."""
        return "".join(
            f"M{' '.join(self._points(rows, column))}" for rows in self._series(column, by)
        )

    def band(self, low: str, high: str, by: str | None = None) -> str:
        return "".join(
            f"M{' '.join(self._points(rows, low) + self._points(rows, high)[::-1])}Z"
            for rows in self._series(low, by)
        )

    def marks(self, events: Sequence[tuple[date | None, str]]) -> Iterator[tuple[float, str]]:
        """Where each event goes. The later of two that are close keeps the label."""
        taken = float("inf")
        for day, label in sorted(((day, label) for day, label in events if day), reverse=True):
            if self.first < day < self.last + timedelta(7):
                # A week's dot stands for its middle, or a fall would be drawn before its cause.
                x = min(max(self.x(day - timedelta(3)), 0), 100)
                has_room = taken - x >= _ROOM_FOR_A_LABEL
                taken = x if has_room else taken
                yield x, label if has_room else ""

    def _series(self, column: str, by: str | None) -> list[list[Row]]:
        def name(row: Row) -> str:
            return str(row[by]) if by else ""

        known = sorted((row for row in self.rows if row[column] is not None), key=name)
        return [list(rows) for _, rows in groupby(known, name)]

    def _points(self, rows: Sequence[Row], column: str) -> list[str]:
        return [f"{self.x(row['day']):g},{self.y(row[column]):g}" for row in rows]


def _values(rows: Sequence[Row], columns: Sequence[str]) -> Iterator[float]:
    return (row[column] for row in rows for column in columns if row[column] is not None)
