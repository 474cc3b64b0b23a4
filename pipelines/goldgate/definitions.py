"""Goldgate's Dagster code location."""

from collections.abc import Iterator
from datetime import timedelta
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import dagster as dg

from goldgate import automation
from goldgate.errors import UsageError
from goldgate.garbage import collect_less_often
from goldgate.graph import ON_DEMAND, table_assets
from goldgate.ingest.assets import daily_assets
from goldgate.jobs import BROKER_VARIABLE, celery_executor
from goldgate.policy import Policy, load_policy
from goldgate.project import Project
from goldgate.tables.catalog import package_files


@dg.definitions
def defs() -> dg.Definitions:
    collect_less_often()
    return build_definitions(load_policy())


def build_definitions(policy: Policy, project: Project | None = None) -> dg.Definitions:
    """Every asset, job, schedule and sensor. Given a `project`, all runs share it."""
    executor = celery_executor()
    if executor and not policy.lake_url:
        raise UsageError(f"{BROKER_VARIABLE} is set, and workers must share a lake. Set lake_url.")

    @dg.resource(description="The policy, the lake and the connection to LangSmith.")
    def open_project() -> Iterator[Project]:
        # A Celery worker outlives edits to the policy, where any other run starts a new process.
        with Project(load_policy() if executor else policy) as opened:
            yield opened

    subjects = [
        import_module(f"goldgate.{p.parent.name}.assets") for p in package_files("assets.py")
    ]
    triggers = [
        import_module(f"{automation.__name__}.{module.name}").definitions(policy)
        for module in iter_modules(automation.__path__)
    ]
    assets: list[Any] = [
        *daily_assets(policy),
        *table_assets(),
        *dg.load_assets_from_modules(subjects),
    ]
    core = dg.Definitions(
        assets=dg.map_asset_specs(_with_freshness, assets),
        resources={"goldgate": project or open_project},
        executor=executor,  # For backfills, and for assets launched outside any job.
    )
    return dg.Definitions.merge(core, *triggers)


def _with_freshness(spec: dg.AssetSpec) -> dg.AssetSpec:
    """One missed daily run warns, and two fail."""
    if ON_DEMAND.keys() & spec.tags:
        return spec
    daily = dg.FreshnessPolicy.time_window(timedelta(hours=50), warn_window=timedelta(hours=26))
    return spec.replace_attributes(freshness_policy=daily)
