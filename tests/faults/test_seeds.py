"""Some of the fault harness's seeds, and proof that it notices what it is there to notice."""

import json
from dataclasses import astuple
from itertools import combinations

import pytest
from benchmarks.faults import storm, world
from benchmarks.faults.accidents import ACCIDENTS
from benchmarks.faults.site import Broken

from goldgate.sandbox import Switches


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return storm.run_clean(storm.profile_of(2), False, tmp_path_factory.mktemp("clean"))


@pytest.mark.slow
def test_a_clean_run_has_something_to_compare(clean):
    assert [state["exported examples"].total() for state in clean.states] == [8, 7]
    for state in clean.states:
        assert state["LangSmith's prompt tags"].total() == 1
        cells = {str(cell) for row in state["judge_sets"] for cell in json.loads(row)}
        assert cells >= {"few-shot", "held-out"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [3, 18])
def test_a_seed_ends_as_a_clean_run_does(clean, seed):
    struck = storm.run_seed(seed, clean, has_accident=False)
    assert struck["jobs finished"] < 3
    assert struck["replies lost after a write"]


@pytest.mark.slow
def test_a_doubled_item_is_noticed(clean, monkeypatch):
    live_second_day = world.live_second_day

    def with_a_double(workspace):
        live_second_day(workspace)
        item = list(workspace.items.rows.values())[-1]
        workspace.add_item({key: item[key] for key in ("queue_id", "run_id", "status")})

    monkeypatch.setattr(world, "live_second_day", with_a_double)
    with pytest.raises(Broken, match="LangSmith's items has extra"):
        storm.run_seed(3, clean)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3, 3 + 16 * len(ACCIDENTS), 16))
def test_each_accident_leaves_the_dataset_as_it_was(clean, seed):
    struck = storm.run_seed(seed, clean)
    assert sum(struck[accident] for accident in ACCIDENTS) == 1


@pytest.mark.slow
def test_the_locks_being_taken_out_is_noticed():
    storm.run_crowd()
    with pytest.raises(Broken, match=r"Queued twice|at the same moment"):
        storm.run_crowd(has_locks=False, patience=45)


def test_any_two_unknowns_meet_in_all_four_ways():
    profiles = [astuple(world.switches(profile)) for profile in range(world.PROFILES)]
    thrown = [
        [value != default for value in values]
        for default, *values in zip(astuple(Switches()), *profiles, strict=True)
    ]
    varied = list(filter(any, thrown))
    assert len(varied) == 19
    assert all(len(set(zip(*pair, strict=True))) == 4 for pair in combinations(varied, 2))
