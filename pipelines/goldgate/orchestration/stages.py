r"""Packs the steps and tables into a few ops, as Dagster's upkeep of an op costs more than most.

    workspace -> raw_runs, raw_feedback -> gate -> results
             \-> queue_setup

Dagster abandons every op after one that fails. So the early ops hold only what nearly everything
needs, and the writes to LangSmith are in ops with none after them.
"""

import warnings
from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import Any

import dagster as dg

from goldgate.graph import GATE, ancestors, order, steps
from goldgate.orchestration.days import is_backfill
from goldgate.orchestration.record import Events, recording
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.specs import asset_spec, check_specs, is_launchable
from goldgate.steps import Phase, Run
from goldgate.tables.catalog import catalog

warnings.filterwarnings("ignore", ".*`backfill_policy`", dg.BetaWarning)

_LAST = "results"
_ABOUT = {
    "workspace": "Reads the project, its queues and their items.",
    "gate": "Reads what the reviews rest on, and decides which runs become examples.",
    _LAST: "Writes to LangSmith, builds the remaining tables, and writes the files.",
}


@cache
def stages() -> dict[str, list[str]]:
    """The steps and tables of each op, in order."""
    alone = [step.name for step in steps().values() if step.by_day or step.phase == Phase.SETUP]
    claims = {
        **{name: {name} for name in alone},
        "workspace": set().union(*map(ancestors, alone)),
        "gate": {GATE, *ancestors(GATE)},
        _LAST: set(order()),
    }
    packed: dict[str, list[str]] = {stage: [] for stage in claims}
    for name in filter(is_launchable, order()):
        packed[next(stage for stage in claims if name in claims[stage])].append(name)
    return packed


def stage_assets(scope: Scope) -> list[dg.AssetsDefinition]:
    return [_stage_asset(scope, stage, names) for stage, names in stages().items()]


def switched_on(scope: Scope, *options: str) -> dict[str, Any]:
    """The run configuration that sets those options of the steps."""
    ops = {
        _op_name(scope, stage): {"config": dict.fromkeys(own, True)}
        for stage, names in stages().items()
        if (own := _options(names).keys() & options)
    }
    return {"ops": ops}


def _stage_asset(scope: Scope, stage: str, names: list[str]) -> dg.AssetsDefinition:
    by_day = stage in steps() and steps()[stage].by_day
    schema = {
        option: dg.Field(bool, default_value=False, description=about)
        for option, about in _options(names).items()
    }

    @dg.multi_asset(
        name=_op_name(scope, stage),
        description=_ABOUT.get(stage) or steps()[stage].about or catalog()[stage].about,
        specs=[asset_spec(scope, name) for name in names],
        check_specs=[check for name in names for check in check_specs(scope, name)],
        can_subset=True,
        config_schema=schema or None,
        required_resource_keys={scope.prefix},
        backfill_policy=dg.BackfillPolicy.multi_run(30) if by_day else None,
        op_tags=_op_tags(stage),
    )
    def run_stage(context: dg.AssetExecutionContext) -> Events:
        with recording(scope, context) as recorder:
            run = Run(
                scope.project(context),
                recorder.say,
                frozenset(map(date.fromisoformat, context.partition_keys if by_day else ())),
                is_backfill(context.instance, context.run),
                [option for option in schema if context.op_execution_context.op_config[option]],
            )
            yield from recorder.perform(_selected(scope, context, names), run)

    return run_stage


def _selected(scope: Scope, context: dg.AssetExecutionContext, names: list[str]) -> list[str]:
    """A table's checks may be launched alone. A step's may not, as the step may write."""
    assets = context.selected_asset_keys
    checked = {check.asset_key for check in context.selected_asset_check_keys} - assets
    if unselected := [name for name in names if name in steps() and scope.key(name) in checked]:
        raise dg.Failure(f"These checks come of running {', '.join(unselected)}. Materialize that.")
    return [name for name in names if scope.key(name) in assets or scope.key(name) in checked]


def _op_tags(stage: str) -> dict[str, Any]:
    if stage == _LAST:  # It writes files in `data_dir`, which only one of several workers keeps.
        return {"dagster-celery/queue": "goldgate_home"}
    is_setup = stage in steps() and steps()[stage].phase == Phase.SETUP
    return {"dagster/priority": 1} if is_setup else {}


def _op_name(scope: Scope, stage: str) -> str:
    return scope.key(stage).to_python_identifier()


def _options(names: Iterable[str]) -> dict[str, str]:
    own = (steps()[name].options for name in names if name in steps())
    return {option: about for options in own for option, about in options.items()}
