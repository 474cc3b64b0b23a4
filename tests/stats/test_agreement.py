import json
from dataclasses import replace
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from goldgate.stats.agreement import NO_SHARED_RUNS, NO_VARIATION, measure_agreement
from goldgate.stats.alpha import _alpha_and_influence, krippendorff_alpha
from goldgate.stats.tally import Tally

PUBLIC_DATA = Path(__file__).parents[3] / "shared" / "data"
LEVELS = ["nominal", "ordinal", "interval"]


def long_form(table):
    """Item codes and values from an item-by-reviewer table with NaN for a missing rating."""
    table = np.asarray(table, dtype=float)
    items, reviewers = np.nonzero(~np.isnan(table))
    return items, table[items, reviewers]


def random_table(seed, n_values):
    rng = np.random.default_rng(seed)
    table = rng.integers(n_values, size=(rng.integers(12, 40), rng.integers(2, 7))).astype(float)
    table = np.where(rng.random(table.shape) < 0.4, table[:, :1], table)
    table[2:][rng.random(table[2:].shape) < 0.3] = np.nan
    table[0, :2] = 0, 1
    return table


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from([2, 5, 30]), st.sampled_from(LEVELS))
def test_alpha_equals_the_krippendorff_package(seed, n_values, level):
    table = random_table(seed, n_values)
    items, values = long_form(table)
    order = np.random.default_rng(seed).permutation(len(items))

    result = measure_agreement(items[order] * 1000 - 7, values[order], level, range(n_values))

    expected = krippendorff.alpha(table.T, level_of_measurement=level)
    assert result.alpha == pytest.approx(expected, abs=1e-9)
    assert result.alpha_low <= result.alpha <= result.alpha_high <= 1


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 2**32))
def test_pair_figures_equal_a_loop_over_pairs(seed):
    table = random_table(seed, 11)
    rows = [row[~np.isnan(row)] for row in table]
    gaps = [pdist(row[:, None]) for row in rows if len(row) > 1]

    result = measure_agreement(*long_form(table / 10), "interval", tolerance=0.2)

    assert result.n_items == len(gaps)
    assert result.raw_agreement == pytest.approx(np.mean([np.mean(g == 0) for g in gaps]))
    assert result.within_tolerance == pytest.approx(np.mean([np.mean(g <= 2) for g in gaps]))
    assert result.mean_absolute_difference == pytest.approx(np.mean([g.mean() for g in gaps]) / 10)


@pytest.mark.parametrize("level", LEVELS)
def test_influence_is_the_derivative_of_alpha(level):
    tally = Tally.of(*long_form(np.random.default_rng(1).integers(5, size=(15, 3))))
    alpha, influence = _alpha_and_influence(tally, level)

    steps = 1e-7 * np.eye(len(tally.weights))
    nudged = [krippendorff_alpha(replace(tally, weights=tally.weights + s), level) for s in steps]

    assert influence == pytest.approx((np.array(nudged) - alpha) / 1e-7, abs=1e-6)


@pytest.mark.skipif(not PUBLIC_DATA.exists(), reason="the public ratings are not in ../shared")
@pytest.mark.parametrize("name", ["hanna", "hanna_explanations", "llm_rubric_synth", "textbook"])
def test_public_ratings_give_their_reference_values(name):
    ratings = pd.read_csv(PUBLIC_DATA / name / "ratings.csv").query("rater_kind == 'human'")
    reference = json.loads((PUBLIC_DATA / name / "expected.json").read_text())["computed"]
    for key, rows in ratings.groupby("key"):
        expected, gwet = reference[key], reference[key]["irrCAC"]
        items, values = pd.factorize(rows.item_id)[0], rows.score.to_numpy(float)
        found = {at: measure_agreement(items, values, at, gwet["categories"]) for at in LEVELS}
        for level in LEVELS:
            if f"alpha_{level}" in expected:
                assert found[level].alpha == pytest.approx(expected[f"alpha_{level}"], abs=1e-9)
        assert found["nominal"].n_items == expected["n_items_2plus"]
        assert found["nominal"].raw_agreement == pytest.approx(gwet["ac1"]["pa"], abs=1e-8)
        assert found["nominal"].ac1 == pytest.approx(gwet["ac1"]["value"], abs=1e-8)
        if "ac2_quadratic" in gwet:
            assert found["ordinal"].ac2 == pytest.approx(gwet["ac2_quadratic"]["value"], abs=1e-8)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (np.empty((0, 2)), NO_SHARED_RUNS),
        ([[1, np.nan], [np.nan, 0]], NO_SHARED_RUNS),
        ([[1, 1], [1, 1], [0, np.nan]], NO_VARIATION),
    ],
)
@pytest.mark.parametrize("level", LEVELS)
def test_undefined_alpha_is_none_with_its_reason(table, reason, level):
    result = measure_agreement(*long_form(table), level, [0, 1])

    assert (result.alpha, result.alpha_low, result.alpha_high) == (None, None, None)
    assert result.undefined_reason == reason


def test_a_dominant_class_leaves_alpha_open_and_shows_why():
    result = measure_agreement(*long_form([[1, 1]] * 98 + [[1, 0], [0, 1]]), "nominal", [0, 1])

    assert result.raw_agreement == pytest.approx(0.98)
    assert result.alpha == pytest.approx(-0.00505, abs=1e-5)
    assert result.ac1 == pytest.approx(0.9796, abs=1e-4)
    assert result.class_shares == {0: 0.01, 1: 0.99}
    assert result.rare_class_agreement == 0
    assert result.alpha_high > 0.5


def test_perfect_agreement_is_less_certain_on_fewer_items():
    few, many = (
        measure_agreement(*long_form([[0, 0], [1, 1]] * n), "nominal", [0, 1]) for n in (5, 500)
    )

    assert few.alpha == many.alpha == few.alpha_high == 1
    assert few.alpha_low < 0.6 < 0.95 < many.alpha_low < 1


def test_copies_of_a_run_in_one_thread_add_no_certainty():
    table = np.random.default_rng(0).integers(5, size=(100, 2))
    once = measure_agreement(*long_form(table), "interval")
    items, values = long_form(np.repeat(table, 4, axis=0))

    copied = measure_agreement(items, values, "interval", threads=items // 4)

    assert (copied.alpha_low, copied.alpha_high) == pytest.approx(
        (once.alpha_low, once.alpha_high), abs=0.01
    )


def test_one_thread_id_on_every_run_changes_nothing():
    items, values = long_form(np.random.default_rng(0).integers(5, size=(100, 2)))

    in_one = measure_agreement(items, values, "interval", threads=np.zeros(200, dtype=int))

    assert in_one == measure_agreement(items, values, "interval")


@pytest.mark.parametrize(("level", "n_values"), [("nominal", 2), ("ordinal", 5), ("nominal", 10)])
def test_sixty_runs_of_perfect_agreement_are_enough_on_any_scale(level, n_values):
    table = [[n % n_values] * 2 for n in range(60)]
    assert 0.6 < measure_agreement(*long_form(table), level, range(n_values)).alpha_low < 0.9
