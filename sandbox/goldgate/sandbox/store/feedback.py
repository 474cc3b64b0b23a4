"""Feedback rows, and offset paging over them."""

import random
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from datetime import datetime
from itertools import groupby, islice

from goldgate.sandbox.records import Row, as_row, first_time, now, stable_id, to_time, v1_time
from goldgate.sandbox.store.runs import Runs
from goldgate.sandbox.store.table import Group, Position, Span, Table, Timeline

OPEN_LISTINGS = 64
FILLED_FROM_RUN = frozenset({"id", "created_at", "modified_at", "session_id", "trace_id"})
BLANK = dict.fromkeys(
    (
        *("run_id", "start_time", "score", "value", "comment", "correction", "extra"),
        *("feedback_group_id", "comparative_experiment_id", "feedback_thread_id"),
    )
)
BLANK_SOURCE = {"type": "api"} | dict.fromkeys(("metadata", "user_id", "ls_user_id", "user_name"))


def source_of(row: Row) -> Row:
    return as_row(row.get("feedback_source"))


def _group(row: Row) -> Group:
    return str(row["session_id"]), str(row.get("key")), str(source_of(row).get("type", "api"))


class Feedback(Table):
    """Grouped by project, key and source type."""

    def __init__(self, runs: Runs) -> None:
        super().__init__(_group, ["run_id", "feedback_thread_id"])
        self._runs = runs
        self._by_change: Timeline | None = None
        self._listings: OrderedDict[Hashable, tuple[list[Row], Iterator[Row]]] = OrderedDict()

    def add(self, row: Row, default_project: str | None) -> Row:
        if not row.keys() >= FILLED_FROM_RUN:
            run = self._runs.rows.get(str(row.get("run_id")), {})
            created_at = row.get("created_at") or v1_time(now())
            row = {
                "id": stable_id("feedback", len(self.rows), created_at, row.get("run_id")),
                "created_at": created_at,
                "modified_at": created_at,
                "session_id": run.get("project_id", default_project),
                "trace_id": run.get("trace_id", row.get("run_id")),
                **row,
            }
        self.put(row, first_time(row, "created_at", "modified_at", "start_time"))
        return row

    def put(self, row: Row, time: datetime) -> None:
        super().put(row, time)
        self._listings.clear()
        if self._by_change is not None:
            self._by_change.add(self.last_change(row))

    def remove(self, row_id: str) -> None:
        if self._by_change is not None:
            self._by_change.remove(self.last_change(self.rows[row_id]))
        super().remove(row_id)
        self._listings.clear()

    def last_change(self, row: Row) -> Position:
        created, row_id = self.positions[str(row["id"])]
        return to_time(row["modified_at"]) or created, row_id

    def changed_in(self, span: Span) -> Iterator[Row]:
        if self._by_change is None:
            self._by_change = Timeline()
            for row in self.rows.values():
                self._by_change.add(self.last_change(row))
        return (self.rows[row_id] for _, row_id in self._by_change.scan(span))

    def page(
        self, query: Hashable, search: Callable[[], Iterator[Row]], offset: int, limit: int
    ) -> list[Row]:
        """Until the next write, a query's later pages resume its search instead of repeating it."""
        found, rest = self._listings.setdefault(query, ([], search()))
        self._listings.move_to_end(query)
        if len(self._listings) > OPEN_LISTINGS:
            self._listings.popitem(last=False)
        found.extend(islice(rest, max(0, offset + limit - len(found))))
        return found[offset : offset + limit]

    def wire(self, row: Row) -> Row:
        run = self._runs.rows.get(str(row.get("run_id")))
        shown = {**BLANK, "is_root": bool(run and run["is_root"]), **row}
        if "start_time" not in row and run and (start := to_time(run["start_time"])):
            shown["start_time"] = v1_time(start)
        if isinstance(source := row.get("feedback_source", {}), dict):
            shown["feedback_source"] = BLANK_SOURCE | source
        return shown


def break_ties(
    newest_first: Iterator[tuple[Position, Row]], order: str, seed: int
) -> Iterator[Row]:
    if order == "id_descending":
        yield from (row for _, row in newest_first)
        return
    dice = random.Random(seed)
    for _, tied in groupby(newest_first, key=lambda entry: entry[0][0]):
        rows = [row for _, row in tied]
        yield from reversed(rows) if order == "id_ascending" else dice.sample(rows, len(rows))
