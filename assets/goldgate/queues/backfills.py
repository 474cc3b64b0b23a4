"""Tells a backfill, which makes no work for people and sends no alerts, from a live run."""

from collections.abc import Mapping

import dagster as dg

CATCH_UP = {"goldgate/catch_up": "true"}
"""Tags the run that reads whatever is due through today. It spans old days, but is live."""

_CHOSEN_DAYS = {"dagster/backfill", "dagster/partition", "dagster/asset_partition_range_start"}


def is_backfill(context: dg.AssetExecutionContext) -> bool:
    return marks_backfill(context.run.tags)


def marks_backfill(tags: Mapping[str, str]) -> bool:
    return bool(tags.keys() & _CHOSEN_DAYS) and not tags.keys() & CATCH_UP.keys()
