"""Goldgate's Dagster code location."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pkgutil import iter_modules

import dagster as dg

from goldgate import automation
from goldgate.errors import UsageError
from goldgate.orchestration.executors import BROKER_VARIABLE, celery_executor
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.served import served_policies
from goldgate.orchestration.specs import unlaunchable_specs
from goldgate.orchestration.stages import stage_assets
from goldgate.orchestration.tuning import tune_process
from goldgate.policy import Policy, load_policy
from goldgate.project import Project


@dg.definitions
def defs() -> dg.Definitions:
    tune_process()
    # Each op reads its policy again, as a Celery worker outlives edits to the file.
    return dg.Definitions.merge(
        dg.Definitions(),
        *(
            scope_definitions(Scope(load_policy(path), name), partial(load_policy, path))
            for name, path in served_policies().items()
        ),
    )


def build_definitions(
    policy: Policy, project: Project | None = None, *, name: str | None = None
) -> dg.Definitions:
    """Every asset, job, schedule and sensor. Given a `project`, all runs share it.

    Policies with different names can share a code location. All that begins `goldgate` then
    begins `goldgate_<name>`.
    """
    return scope_definitions(Scope(policy, name), project or (lambda: policy))


def scope_definitions(scope: Scope, source: Project | Callable[[], Policy]) -> dg.Definitions:
    executor = celery_executor()
    if executor and not scope.policy.lake_url:
        raise UsageError(f"{BROKER_VARIABLE} is set, and workers must share a lake. Set lake_url.")

    @dg.resource(description="The policy, the lake and the connection to LangSmith.")
    def open_project() -> Iterator[Project]:
        if isinstance(source, Project):
            yield source
        else:
            with Project(source()) as opened:
                yield opened

    core = dg.Definitions(
        assets=[*stage_assets(scope), *unlaunchable_specs(scope)],
        resources={scope.prefix: open_project},
        executor=executor,  # For backfills, and for assets launched outside any job.
    )
    triggers = [
        import_module(f"{automation.__name__}.{module.name}").definitions(scope)
        for module in iter_modules(automation.__path__)
    ]
    return dg.Definitions.merge(core, *triggers)
