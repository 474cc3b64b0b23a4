"""Sends ops to Celery workers, where a broker is set."""

import os
from functools import cache
from typing import Any

import dagster as dg

from goldgate.errors import UsageError

BROKER_VARIABLE = "GOLDGATE_BROKER_URL"
_REDELIVERY_VARIABLE = "GOLDGATE_REDELIVERY_SECONDS"


def broker_url() -> str:
    return os.environ.get(BROKER_VARIABLE, "").strip()


def celery_executor() -> dg.ExecutorDefinition | None:
    return _celery_executor() if broker_url() else None


@cache  # The definitions of several policies merge only if they have the very same executor.
def _celery_executor() -> dg.ExecutorDefinition:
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
