"""Rows by id, in time order within groups, and by the value of chosen fields."""

import heapq
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from goldgate.sandbox.records import Row

Position = tuple[datetime, str]
"""A row's time and id: its place in every order, and so also a cursor."""
Group = tuple[Any, ...]

TICK = timedelta(microseconds=1)
EARLIEST = datetime.min.replace(tzinfo=UTC)
LATEST = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Span:
    """Positions from `low` up to but excluding `high`, and the direction to read them in."""

    low: Position = (EARLIEST, "")
    high: Position = (LATEST, "")
    newest_first: bool = False

    @classmethod
    def between(cls, start: datetime | None, end: datetime | None, newest_first: bool) -> "Span":
        return cls((start or EARLIEST, ""), (end or LATEST, ""), newest_first)

    def after(self, cursor: Position | None) -> "Span":
        if cursor is None:
            return self
        if self.newest_first:
            return Span(self.low, min(self.high, cursor), newest_first=True)
        return Span(max(self.low, (cursor[0], cursor[1] + "\0")), self.high)


class Timeline:
    """Sorted positions. Sorting waits for the first read, so loading takes one sort."""

    def __init__(self) -> None:
        self._positions: list[Position] = []
        self._is_sorted = False

    def __len__(self) -> int:
        return len(self._positions)

    def add(self, position: Position) -> None:
        if self._is_sorted:
            insort(self._positions, position)
        else:
            self._positions.append(position)

    def remove(self, position: Position) -> None:
        del self._positions[self._index(position)]

    def scan(self, span: Span) -> Iterator[Position]:
        indexes = range(self._index(span.low), self._index(span.high))
        return map(self._positions.__getitem__, indexes[::-1] if span.newest_first else indexes)

    def _index(self, position: Position) -> int:
        if not self._is_sorted:
            self._positions.sort()
            self._is_sorted = True
        return bisect_left(self._positions, position)


class Table:
    """Stored rows are replaced, never changed, so a scenario can be served many times."""

    def __init__(self, group_of: Callable[[Row], Group], lookups: Iterable[str]) -> None:
        self.rows: dict[str, Row] = {}
        self.positions: dict[str, Position] = {}
        self.timelines: dict[Group, Timeline] = defaultdict(Timeline)
        self._group_of = group_of
        self._lookups: dict[str, dict[str, list[str]]] = {field: {} for field in lookups}

    def put(self, row: Row, time: datetime) -> None:
        row_id = str(row["id"])
        if row_id in self.rows:
            self.remove(row_id)
        self.rows[row_id] = row
        self.positions[row_id] = position = (time, row_id)
        self.timelines[self._group_of(row)].add(position)
        for field, ids in self._lookups.items():
            if (value := row.get(field)) is not None:
                ids.setdefault(str(value), []).append(row_id)

    def remove(self, row_id: str) -> None:
        row = self.rows.pop(row_id)
        self.timelines[self._group_of(row)].remove(self.positions.pop(row_id))
        for field, ids in self._lookups.items():
            if (value := row.get(field)) is not None:
                ids[str(value)].remove(row_id)

    def ids_with(self, field: str, values: Iterable[object]) -> list[str]:
        if field == "id":
            return [str(value) for value in values if value in self.rows]
        return [each for value in values for each in self._lookups[field].get(str(value), ())]

    def having(self, field: str, value: object) -> list[Row]:
        """The rows with one value of a field, oldest first."""
        ids = sorted(self.ids_with(field, [value]), key=self.positions.__getitem__)
        return [self.rows[each] for each in ids]

    def scan(
        self, span: Span, wanted: Callable[[Group], bool], ids: Iterable[str] | None = None
    ) -> Iterator[tuple[Position, Row]]:
        """The wanted groups' rows in time order: all of them, or only those among `ids`."""
        positions: Iterable[Position]
        if ids is None:
            lines = [line.scan(span) for group, line in self.timelines.items() if wanted(group)]
            positions = heapq.merge(*lines, reverse=span.newest_first)
        else:
            chosen = {self.positions[i] for i in ids if wanted(self._group_of(self.rows[i]))}
            inside = (position for position in chosen if span.low <= position < span.high)
            positions = sorted(inside, reverse=span.newest_first)
        return ((position, self.rows[position[1]]) for position in positions)
