"""Finds the floods in each queue's history, and names their likely causes."""

from collections.abc import Iterator
from itertools import dropwhile, groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa

from goldgate.queues.floods import BASELINE_DAYS, Reading, read_inflow
from goldgate.tables.session import Row, Tables

_EVIDENCE = Path(__file__).with_name("queries") / "flood_evidence.sql"
_MIN_STREAK = 10
_MAIN_SHARE = 0.6


def with_floods(days: pa.Table, tables: Tables) -> Iterator[Row]:
    for _, group in groupby(days.to_pylist(), itemgetter("queue")):
        history = list(group)
        in_use = dropwhile(lambda row: not _unasked(row), history)
        readings = read_inflow({row["day"]: _unasked(row) for row in in_use})
        for row in history:
            reading = readings.get(row["day"], Reading(None, is_flood=False))
            row |= {"expected_inflow": reading.expected, "is_flood": reading.is_flood}
            yield row | (_cause(tables, row) if reading.is_flood else {})


def _unasked(day: Row) -> int:
    return int(day["inflow"] - day["own_inflow"])


def _cause(tables: Tables, flood: Row) -> Row:
    """Checks errors, then the judge, then rules, as each can be the cause of the next."""
    [evidence] = tables.rows(
        _EVIDENCE,
        queue=flood["queue"],
        day=flood["day"],
        expected=flood["expected_inflow"],
        baseline_days=BASELINE_DAYS,
        min_streak=_MIN_STREAK,
    )
    is_rule = evidence["source"].startswith("rule")
    explained = {
        "error_spike": evidence["n_errors"],
        "judge_outage": evidence["n_default_scores"],
        "one_rule": evidence["rise"] if is_rule else 0,
    }
    enough = _MAIN_SHARE * (_unasked(flood) - flood["expected_inflow"])
    cause = next((name for name, items in explained.items() if items >= enough), "unknown")
    return {"flood_cause": cause, "flood_source": evidence["source"]}
