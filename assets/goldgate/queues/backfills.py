"""Tells a backfill, which makes no work for people and sends no alerts, from a live run."""

import dagster as dg

CATCH_UP = {"goldgate/catch_up": "true"}
"""Tags the run that reads whatever is due through today. It spans old days, but is live."""

_CHOSEN_DAYS = {"dagster/backfill", "dagster/partition", "dagster/asset_partition_range_start"}


def is_backfill(context: dg.AssetExecutionContext) -> bool:
    tags = context.run.tags.keys()
    return bool(tags & _CHOSEN_DAYS) and not tags & CATCH_UP.keys()
