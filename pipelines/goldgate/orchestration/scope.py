"""One policy's share of a code location: its names, and how its jobs and sensors are made."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import dagster as dg

from goldgate.errors import UsageError
from goldgate.errors.explaining import explained
from goldgate.graph import asset_key, prefix_for
from goldgate.orchestration.executors import celery_executor
from goldgate.orchestration.observer import Observer
from goldgate.orchestration.ticks import launch
from goldgate.policy import Policy
from goldgate.project import Project

explaining = explained(dg.Failure)
"""For every op, sensor and schedule: Dagster's event log keeps their errors for good."""

Tick = Callable[[Project], dg.RunRequest | dg.SkipReason]

_LONGEST_RUN = timedelta(days=1)


def _ended_after(limit: timedelta) -> dict[str, str]:
    """Nothing else tells Dagster that a local run died, as in a reboot. It would hold its slot."""
    return {"dagster/max_runtime": f"{limit.total_seconds():.0f}"}


@dataclass(frozen=True)
class Scope:
    policy: Policy
    name: str | None = None
    observer: Observer = field(default_factory=Observer)

    def __post_init__(self) -> None:
        if self.name is not None and not re.fullmatch(r"[A-Za-z0-9_]+", self.name):
            raise UsageError(
                f"{self.name!r} cannot name a policy in Dagster. Use letters, digits and _."
            )

    @property
    def prefix(self) -> str:
        """Starts every name, and is the name of the resource."""
        return prefix_for(self.name)

    def own(self, default_name: str) -> str:
        """`goldgate_daily` becomes `goldgate_support_daily` under the name `support`."""
        return self.prefix + default_name.removeprefix("goldgate")

    def key(self, asset: str) -> dg.AssetKey:
        return asset_key(asset, name=self.name)

    def qualified(self, unprefixed: str) -> str:
        """The group `ingest` becomes `support_ingest` under the name `support`."""
        return f"{self.name}_{unprefixed}" if self.name else unprefixed

    def project(self, context: Any) -> Project:
        project: Project = getattr(context.resources, self.prefix)
        return project

    def assets(self, names: Iterable[str]) -> dg.AssetSelection:
        return dg.AssetSelection.assets(*map(self.key, names))

    def asset_job(
        self,
        name: str,
        assets: dg.AssetSelection,
        about: str,
        limit: timedelta = _LONGEST_RUN,
        **options: Any,
    ) -> Any:
        """Without workers, ops run in one process: most take less time than starting another."""
        executor = celery_executor() or dg.in_process_executor
        return dg.define_asset_job(
            self.own(name),
            assets,
            description=about,
            executor_def=executor,
            tags=_ended_after(limit),
            **options,
        )

    def op_job(self, name: str, about: str, *ops: dg.OpDefinition) -> dg.JobDefinition:
        @dg.job(
            name=self.own(name),
            description=about,
            executor_def=dg.in_process_executor,
            tags=_ended_after(_LONGEST_RUN),
        )
        def job() -> None:
            for op in ops:
                op()

        return job

    def schedule(
        self, name: str, job: Any, cron: str, about: str, tick: Tick | None = None
    ) -> dg.ScheduleDefinition:
        """Without a `tick`, it always launches."""

        @explaining
        def evaluate(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
            return tick(self.project(context)) if tick else launch("It is the scheduled time.")

        return dg.ScheduleDefinition(
            name=self.own(name),
            description=about,
            job=job,
            cron_schedule=cron,
            execution_fn=evaluate,
            execution_timezone="UTC",
            default_status=dg.DefaultScheduleStatus.RUNNING,
            required_resource_keys={self.prefix},
        )

    def sensor(self, job: Any, seconds: int) -> Callable[[Callable[..., Any]], dg.SensorDefinition]:
        """A decorator. The function gives the sensor its name and description."""
        return lambda tick: dg.sensor(
            name=self.own(tick.__name__),
            description=tick.__doc__,
            job=job,
            minimum_interval_seconds=seconds,
            default_status=dg.DefaultSensorStatus.RUNNING,
            required_resource_keys={self.prefix},
        )(explaining(tick))
