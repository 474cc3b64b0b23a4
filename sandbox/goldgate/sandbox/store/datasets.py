"""Datasets, with every version of every example."""

from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import datetime

from goldgate.sandbox.records import ApiError, Row, as_row, now, to_time, v2_time
from goldgate.sandbox.store.table import EARLIEST, TICK

ORDERED_BY = {"recent": "modified_at", "recently_created": "created_at", "id": "id"}


def splits_of(example: Row) -> list[str]:
    return list(as_row(example["metadata"]).get("dataset_split") or ())


@dataclass
class Dataset:
    settings: Row
    versions: list[datetime] = field(default_factory=list)
    tags: dict[str, datetime] = field(default_factory=dict)
    history: dict[str, list[tuple[datetime, Row | None]]] = field(default_factory=dict)
    """Each example's contents over time. None is a deletion, which leaves the id taken."""
    _listings: dict[tuple[datetime, str], list[Row]] = field(default_factory=dict)

    def version(self, as_of: str = "latest") -> datetime:
        """The version that a tag names, or the last one at or before a time."""
        if as_of in self.tags:
            return self.tags[as_of]
        if as_of == "latest":
            return self.versions[-1] if self.versions else EARLIEST
        if (time := to_time(as_of)) is None:
            raise ApiError(404, f"Dataset version {as_of} not found")
        earlier = bisect_right(self.versions, time)
        return self.versions[earlier - 1] if earlier else EARLIEST

    def example(self, example_id: str, version: datetime | None = None) -> Row | None:
        states = reversed(self.history.get(example_id, ()))
        return next((row for time, row in states if version is None or time <= version), None)

    def examples(self, version: datetime, order: str = "id") -> list[Row]:
        if (version, order) not in self._listings:
            rows = filter(None, (self.example(each, version) for each in self.history))
            self._listings[version, order] = sorted(
                rows, key=lambda row: (row[ORDERED_BY[order]], row["id"]), reverse=order != "id"
            )
        return self._listings[version, order]

    def commit(self, changes: dict[str, Row | None]) -> datetime:
        """Apply changes as one new version."""
        time = max(now(), self.version() + TICK)
        self.versions.append(time)
        self.settings["modified_at"] = stamp = v2_time(time)
        for example_id, row in changes.items():
            stamped = None if row is None else {"created_at": stamp, **row, "modified_at": stamp}
            self.history.setdefault(example_id, []).append((time, stamped))
        self._listings.clear()
        return time

    def blank(self, example_id: str) -> None:
        """A hard delete empties an example in every version that held it."""
        empty: Row = {"inputs": {}, "outputs": None, "metadata": None}
        states = self.history[example_id]
        self.history[example_id] = [(time, row and row | empty) for time, row in states]
        self._listings.clear()

    def describe(self, version: datetime) -> Row:
        tags = [tag for tag, tagged in self.tags.items() if tagged == version]
        latest = ["latest"] if version == self.version() else []
        return {"as_of": v2_time(version), "tags": latest + tags}
