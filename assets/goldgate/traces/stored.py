"""Reads the stored traces of runs in review, one at a time."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from operator import itemgetter

from goldgate.jsontext import loads
from goldgate.tables.session import Row, Tables
from goldgate.tables.streaming import Spool
from goldgate.traces.turn import EarlierTurn, Turn

_JSON_FIELDS = ("inputs", "outputs", "metadata")
_TIMES = ("start_time", "end_time")
_FIELDS = (
    *("id", "parent_run_ids", "name", "run_type", "status", "error", "tags", "observed_at"),
    *_JSON_FIELDS,
    *_TIMES,
)
_RUNS = """
    select run_id, earlier from stored_traces where run_id in (select unnest($ids))
    order by position
"""
_PARTS = """
    select turn_id, list(id) from trace_parts where turn_id in (select unnest($ids))
    group by turn_id
"""


class StoredTraces:
    """Iterating gives the run ids, in the order in which they are cheapest to read."""

    def __init__(
        self, earlier: dict[str, list[str]], parts: dict[str, list[str]], rows: Spool
    ) -> None:
        self._earlier, self._parts, self._rows = earlier, parts, rows
        self._recent: dict[str, EarlierTurn] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._earlier)

    def turn(self, run_id: str) -> Turn:
        """Unredacted."""
        turns: dict[str, EarlierTurn] = {}
        last: list[EarlierTurn] = []
        for id_ in self._earlier[run_id]:
            turns[id_] = self._recent.get(id_) or Turn(self._trace(id_), last).as_earlier()
            last = [turns[id_]]
        self._recent = turns
        return Turn(self._trace(run_id), list(turns.values()))

    def _trace(self, run_id: str) -> Row:
        children = [self._run(id_) for id_ in self._parts[run_id] if id_ != run_id]
        return self._run(run_id) | {
            "children": sorted(children, key=itemgetter("start_time", "id"))
        }

    def _run(self, id_: str) -> Row:
        row = max(self._rows[id_], key=itemgetter("observed_at"))
        times = {
            name: row[name] and row[name].isoformat(timespec="microseconds") for name in _TIMES
        }
        return row | times | {name: loads(row[name] or "null") for name in _JSON_FIELDS}


@contextmanager
def stored_traces(tables: Tables, run_ids: Collection[str]) -> Iterator[StoredTraces]:
    earlier = dict(tables.query(_RUNS, ids=list(run_ids)).fetchall()) if run_ids else {}
    turns = list({*earlier}.union(*earlier.values()))
    parts = dict(tables.query(_PARTS, ids=turns).fetchall()) if turns else {}
    with tables.spool("raw_payloads", _FIELDS, "id", set().union(*parts.values())) as rows:
        yield StoredTraces(earlier, parts, rows)
