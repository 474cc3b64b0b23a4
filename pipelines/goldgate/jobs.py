"""What all of Goldgate's jobs have in common, and where their steps run."""

import os
from typing import Any

import dagster as dg

from goldgate.errors import UsageError

GOLDGATE_ASSETS = dg.AssetSelection.key_prefixes("goldgate")

BROKER_VARIABLE = "GOLDGATE_BROKER_URL"
_REDELIVERY_VARIABLE = "GOLDGATE_REDELIVERY_SECONDS"


def asset_job(name: str, selection: dg.AssetSelection, description: str, **options: Any) -> Any:
    """Without workers, steps run in one process: most take less time than starting another."""
    executor = celery_executor() or dg.in_process_executor
    return dg.define_asset_job(
        name, selection, description=description, executor_def=executor, **options
    )


def broker_url() -> str:
    return os.environ.get(BROKER_VARIABLE, "").strip()


def celery_executor() -> dg.ExecutorDefinition | None:
    if not broker_url():
        return None
    try:
        import dagster_celery
    except ModuleNotFoundError:
        raise UsageError(f"{BROKER_VARIABLE} needs `pip install 'goldgate[scale]'`.") from None
    # By name, as the URL may hold a password and Dagster shows a job's configuration.
    url = {"env": BROKER_VARIABLE}
    config = {"broker": url, "backend": url, "config_source": celery_settings()}
    return dagster_celery.celery_executor.configured(config)


def celery_settings() -> dict[str, Any]:
    """Every step is safe to repeat, so one whose worker dies goes to another."""
    seconds = os.environ.get(_REDELIVERY_VARIABLE, "").strip() or "3600"
    if not seconds.isdecimal() or not int(seconds):
        raise UsageError(f"{_REDELIVERY_VARIABLE} must be a whole number of seconds, above 0.")
    return {
        "task_acks_late": True,
        "task_reject_on_worker_lost": True,
        "worker_prefetch_multiplier": 1,
        "broker_transport_options": {"visibility_timeout": int(seconds)},
    }
