"""The code location, as a data engineer meets it."""

import os
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import dagster as dg
import pytest
from ruamel.yaml import YAML

from goldgate.definitions import build_definitions
from goldgate.graph import ancestors, asset_key, steps
from goldgate.orchestration.specs import ON_DEMAND, SOURCE, is_launchable
from goldgate.orchestration.stages import stages
from goldgate.policy import Policy
from goldgate.steps import Phase
from goldgate.tables.catalog import catalog
from support.story import Story

ROOT = Path(__file__).parents[2]
SNAPSHOT = Path(__file__).with_name("definitions.txt")
WITH_EVERY_SENSOR = {
    "alerts": {"to": ["$HOOK"]},
    "evaluation": {"target": "app:answer", "prompt": "app"},
}


@pytest.fixture(scope="module")
def defs():
    return build_definitions(Policy.model_validate(Story(**WITH_EVERY_SENSOR).policy))


@pytest.fixture(scope="module")
def specs(defs):
    return {spec.key: spec for spec in defs.resolve_all_asset_specs()}


def listing(defs):
    graph = defs.resolve_asset_graph()
    for spec in sorted(defs.resolve_all_asset_specs(), key=lambda s: (s.group_name, s.key)):
        checks = sorted(check.name for check in graph.get(spec.key).check_keys)
        yield " ".join(["asset", spec.group_name, spec.key.to_user_string(), *checks])
    for job in sorted(defs.jobs, key=lambda job: job.name):
        yield " ".join(["job", job.name, *sorted(defs.resolve_job_def(job.name).graph.node_dict)])
    for schedule in sorted(defs.schedules, key=lambda each: each.name):
        yield f"schedule {schedule.name} {schedule.job_name} {schedule.cron_schedule}"
    yield from sorted(f"sensor {sensor.name}" for sensor in defs.sensors)


def test_the_assets_jobs_schedules_and_sensors_are_as_pinned(defs):
    """Users' programs name them. If a change is meant, rerun with UPDATE_SNAPSHOT=1."""
    found = list(listing(defs))
    if os.environ.get("UPDATE_SNAPSHOT"):
        SNAPSHOT.write_text("\n".join(found) + "\n", "utf-8")
    assert found == SNAPSHOT.read_text("utf-8").splitlines()


def test_groups_are_folders_and_form_no_circle(specs):
    upstream = defaultdict(set)
    subjects = {name: each.subject for name, each in {**catalog(), **steps()}.items()}
    for key, spec in specs.items():
        assert spec.group_name == (subjects | {SOURCE: "ingest"})[key.path[-1]]
        groups = {specs[dep.asset_key].group_name for dep in spec.deps}
        upstream[spec.group_name] |= groups - {spec.group_name}

    assert list(TopologicalSorter(upstream).static_order())[-1] == "report"


def test_no_op_waits_for_one_that_writes_to_langsmith(defs):
    """Dagster would abandon it when the write fails."""
    phases = Phase.SETUP, Phase.WRITE
    writing = {
        f"goldgate__{stage}"
        for stage, names in stages().items()
        if any(steps()[name].phase in phases for name in steps().keys() & set(names))
    }
    structure = defs.resolve_job_def("goldgate_daily").graph.dependency_structure
    assert writing
    assert [op for op in writing if structure.output_to_downstream_inputs_for_node(op)] == []


def test_every_asset_is_described_and_the_daily_ones_can_go_stale(defs, specs):
    daily = defs.resolve_job_def("goldgate_daily").asset_layer.selected_asset_keys
    assert [key for key, spec in specs.items() if not spec.description] == []
    assert {key for key, spec in specs.items() if spec.freshness_policy} == daily
    assert not [key for key in daily if ON_DEMAND.keys() & specs[key].tags]


def test_every_job_op_option_schedule_sensor_and_check_is_described(defs):
    jobs = [defs.resolve_job_def(job.name) for job in defs.jobs]
    ops = [node.definition for job in jobs for node in job.nodes]
    checks = [check for op in defs.assets for check in getattr(op, "check_specs", ())]
    named = [(each.name, each) for each in (*jobs, *ops, *defs.schedules, *defs.sensors, *checks)]
    shapes = (op.config_schema.as_field().config_type for op in ops)
    options = [option for shape in shapes for option in getattr(shape, "fields", {}).items()]

    assert {"commit", "confirm_removals", "choose_again"} <= dict(options).keys()
    assert [name for name, each in (*named, *options) if not each.description] == []
    assert checks
    assert [check.name for check in checks if re.search("`|These ", check.description)] == []


def test_no_dead_run_can_hold_its_slot_for_ever(defs):
    """A launch from the UI takes a job's `tags`, and one by a sensor its `run_tags`."""
    jobs = [defs.resolve_job_def(job.name) for job in defs.jobs]
    assert max(int(job.tags["dagster/max_runtime"]) for job in jobs) == 24 * 3600
    assert all(job.run_tags == job.tags for job in jobs)


def test_the_first_backfill_needs_nothing_launched_before_it(defs):
    """The UI would ask for confirmation."""
    graph = defs.resolve_asset_graph()
    daily = defs.resolve_job_def("goldgate_daily").asset_layer.selected_asset_keys
    outside = {parent for key in daily for parent in graph.get(key).parent_keys} - daily

    assert asset_key(SOURCE) in outside
    assert [key for key in outside if graph.get(key).is_materializable] == []


def test_a_backfill_from_the_graph_keeps_the_order_without_the_internal_tables(defs, specs):
    daily = defs.resolve_job_def("goldgate_daily").asset_layer.selected_asset_keys
    parents = {key: {dep.asset_key for dep in specs[key].deps} & daily for key in daily}
    before = {}
    for key in TopologicalSorter(parents).static_order():
        before[key] = parents[key].union(*map(before.get, parents[key]))
    for name in ("examples", "golden_dataset", "routing", "adjudication", "report"):
        needed = {asset_key(each) for each in ancestors(name) if is_launchable(each)}
        assert before[asset_key(name)] == needed & daily


def test_no_private_name_of_dagsters_is_used():
    folders = ("pipelines", "assets", "resources", "examples", "docs")
    files = [ROOT / "dagster.yaml", *(f for each in folders for f in (ROOT / each).rglob("*.*"))]
    texts = (file for file in files if file.suffix in (".py", ".yaml", ".md"))
    assert [
        file for file in texts if re.search(r"\b(dagster|dg)\._", file.read_text("utf-8"))
    ] == []


def test_schedules_and_sensors_start_switched_on(defs):
    dg.Definitions.validate_loadable(defs)
    assert {each.default_status.value for each in (*defs.schedules, *defs.sensors)} == {"RUNNING"}


def test_dg_dev_and_goldgate_ui_have_the_same_settings():
    checkout, shipped = (
        YAML(typ="safe").load(ROOT / folder / "dagster.yaml")
        for folder in (".", "pipelines/goldgate/orchestration")
    )
    assert checkout.pop("storage")
    assert checkout == shipped
    assert shipped["telemetry"] == {"enabled": False}
