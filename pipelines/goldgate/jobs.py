"""What all of Goldgate's jobs have in common."""

from typing import Any

import dagster as dg

GOLDGATE_ASSETS = dg.AssetSelection.key_prefixes("goldgate")


def asset_job(name: str, selection: dg.AssetSelection, description: str, **options: Any) -> Any:
    """Steps run in one process: most take less time than starting another would."""
    return dg.define_asset_job(
        name, selection, description=description, executor_def=dg.in_process_executor, **options
    )
