"""Which days a run reads, and whether it is a backfill or a live run."""

from collections.abc import Mapping
from datetime import date

import dagster as dg

from goldgate.policy import Policy

CATCH_UP = {"goldgate/catch_up": "true"}
"""Tags the run that reads whatever is due through today. It spans old days, but is live."""

_RANGE = "dagster/asset_partition_range"
_CHOSEN_DAYS = {"dagster/backfill", "dagster/partition", f"{_RANGE}_start"}


def daily_partitions(policy: Policy) -> dg.DailyPartitionsDefinition:
    return dg.DailyPartitionsDefinition(start_date=policy.start_date.isoformat(), end_offset=1)


def range_tags(first: date, last: date) -> dict[str, str]:
    return {f"{_RANGE}_start": first.isoformat(), f"{_RANGE}_end": last.isoformat()}


def marks_backfill(tags: Mapping[str, str]) -> bool:
    return bool(tags.keys() & _CHOSEN_DAYS) and not tags.keys() & CATCH_UP.keys()
