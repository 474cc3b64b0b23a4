"""Which days a run reads, and whether it is a backfill or a live run."""

from collections.abc import Mapping
from datetime import date

import dagster as dg

from goldgate.graph import steps
from goldgate.ingest.ledger import today
from goldgate.policy import Policy

CATCH_UP = {"goldgate/catch_up": "true"}
"""Tags the run that reads whatever is due through today. It spans old days, but is live."""
READ_AGAIN = {"goldgate/read_again": "true"}
"""Tags a run that is a backfill even if its only day is today."""

_RANGE, _BACKFILL = "dagster/asset_partition_range", "dagster/backfill"


def daily_partitions(policy: Policy) -> dg.DailyPartitionsDefinition:
    return dg.DailyPartitionsDefinition(start_date=policy.start_date.isoformat(), end_offset=1)


def data_version(name: str) -> dg.DataVersion | None:
    """Fixed for what the days only wait for, or each run would mark every earlier day Unsynced."""
    is_awaited = any(step.by_day and name in step.after for step in steps().values())
    return dg.DataVersion("unversioned") if is_awaited else None


def range_tags(first: date, last: date) -> dict[str, str]:
    return {f"{_RANGE}_start": first.isoformat(), f"{_RANGE}_end": last.isoformat()}


def marks_backfill(tags: Mapping[str, str]) -> bool:
    """Whether someone chose earlier days. Choosing only today asks for a normal run."""
    if tags.keys() & READ_AGAIN.keys():
        return True
    first = tags.get(f"{_RANGE}_start") or tags.get("dagster/partition")
    return first is not None and first < today().isoformat() and not tags.keys() & CATCH_UP.keys()


def is_backfill(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """Dagster splits a backfill into runs, of which some have no days. All count alike."""
    if _BACKFILL not in run.tags:
        return marks_backfill(run.tags)
    parts = instance.get_runs(dg.RunsFilter(tags={_BACKFILL: run.tags[_BACKFILL]}))
    return any(marks_backfill(part.tags) for part in parts)
