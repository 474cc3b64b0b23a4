"""The code location, as a data engineer meets it."""

from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import dagster as dg
import pytest
from ruamel.yaml import YAML

from goldgate.definitions import build_definitions
from goldgate.graph import ON_DEMAND
from goldgate.policy import Policy
from support.story import Story

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def defs():
    return build_definitions(Policy.model_validate(Story().policy))


@pytest.fixture(scope="module")
def specs(defs):
    return {spec.key: spec for spec in defs.resolve_all_asset_specs()}


def test_the_groups_read_from_left_to_right(specs):
    upstream = defaultdict(set)
    for spec in specs.values():
        upstream[spec.group_name] |= {specs[dep.asset_key].group_name for dep in spec.deps} - {
            spec.group_name
        }

    order = list(TopologicalSorter(upstream).static_order())

    assert (order[0], order[-1]) == ("ingest", "publishing")


def test_every_asset_is_described_and_the_daily_ones_can_go_stale(specs):
    assert [key for key, spec in specs.items() if not spec.description] == []
    assert all(
        (spec.freshness_policy is None) == (ON_DEMAND.keys() <= spec.tags.keys())
        for spec in specs.values()
    )


def test_schedules_and_sensors_start_switched_on(defs):
    dg.Definitions.validate_loadable(defs)
    assert {each.default_status.value for each in (*defs.schedules, *defs.sensors)} == {"RUNNING"}


def test_dg_dev_and_goldgate_ui_have_the_same_settings():
    checkout, shipped = (
        YAML(typ="safe").load(ROOT / folder / "dagster.yaml")
        for folder in (".", "pipelines/goldgate")
    )
    assert checkout.pop("storage")
    assert checkout == shipped
    assert shipped["telemetry"] == {"enabled": False}


def test_a_table_shows_its_figures_and_no_trace_text(demo):
    with dg.DagsterInstance.local_temp(str(demo.folder / "data" / "dagster")) as instance:
        shown = {
            name: instance.get_latest_materialization_event(
                dg.AssetKey(["goldgate", name])
            ).asset_materialization.metadata
            for name in ("examples", "reviewer_agreement")
        }
    assert [(shown["examples"]["dagster/row_count"].value,)] == demo.query(
        "select count(*) from examples"
    )
    assert "inputs" not in shown["examples"]["preview"].records[0].data
    assert 0.8 < shown["reviewer_agreement"]["alpha correctness"].value < 1
