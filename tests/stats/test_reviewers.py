from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from goldgate.stats.agreement import Agreement
from goldgate.stats.harshness import measure_harshness
from goldgate.stats.pairs import compare_pairs
from goldgate.stats.verdicts import more_runs_needed, recommended_reviewers, rubric_verdict


def ratings(table):
    items, reviewers = np.nonzero(~np.isnan(table))
    return items, reviewers, table[items, reviewers]


def team(seed, offsets, n_runs=150, missing=0.3):
    rng = np.random.default_rng(seed)
    table = rng.normal(3, 1, (n_runs, 1)) + rng.normal(offsets, 0.7, (n_runs, len(offsets)))
    return np.where(rng.random(table.shape) < missing, np.nan, table)


def harshness(table, margin=0.2, **options):
    return measure_harshness(*ratings(table), margin=margin, **options)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 2**32), st.booleans())
def test_pairs_equal_scikit_learn(seed, is_ordered):
    table = team(seed, [0, 0, 1, -1], n_runs=60).round().clip(1, 5)
    items, reviewers, values = (column[::-1] for column in ratings(table))

    pairs = compare_pairs(items, reviewers, values, values >= 4, is_ordered=is_ordered, tolerance=1)

    assert list(zip(pairs.first, pairs.second, strict=True)) == list(combinations(range(4), 2))
    for index, columns in enumerate(combinations(table.T, 2)):
        x, y = np.array(columns)[:, ~np.isnan(sum(columns))]
        weights = "quadratic" if is_ordered else None
        kappa = cohen_kappa_score(x, y, labels=[1, 2, 3, 4, 5], weights=weights)
        agrees = (abs(x - y) <= 1) & ((x >= 4) == (y >= 4))
        assert pairs.n_items[index] == len(x)
        assert pairs.kappa[index] == pytest.approx(kappa, abs=1e-9)
        assert pairs.agreement[index] == pytest.approx(agrees.mean())
        assert pairs.mean_difference[index] == pytest.approx(np.mean(x - y))


@pytest.mark.parametrize("is_ordered", [True, False])
def test_a_pair_that_never_varies_has_no_kappa(is_ordered):
    pairs = compare_pairs(*ratings(np.full((7, 2), 0.1)), np.ones(14), is_ordered=is_ordered)

    assert pairs.agreement.tolist() == [1]
    assert np.isnan(pairs.kappa).all()


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 2**32))
def test_offsets_equal_a_regression_on_run_and_reviewer(seed):
    table = team(seed, [0, 0.3, -0.5, 0, 1], n_runs=40)
    items, reviewers, values = ratings(table)
    design = np.hstack([np.eye(5)[reviewers], np.eye(40)[items]])
    effects = np.linalg.lstsq(design, values)[0][:5]

    found = harshness(table)

    assert found.offset == pytest.approx(effects - np.median(effects), abs=1e-9)
    assert (np.abs(found.bias) <= np.abs(found.offset) + 1e-12).all()


def test_the_harsh_reviewer_is_named_and_the_one_with_the_hard_queue_is_not():
    table = team(0, [-0.6, 0, 0, 0, 0], n_runs=300)
    table[:100] -= 2
    table[100:, 1] = np.nan

    assert harshness(table).is_outlier.tolist() == [True, False, False, False, False]


def test_the_interval_of_a_harsh_reviewer_holds_the_truth():
    found = [harshness(team(seed, [-0.6, 0, 0, 0, 0])) for seed in range(150)]

    assert 0.9 < np.mean([each.low[0] < -0.6 < each.high[0] for each in found]) < 0.99


def test_one_reviewer_who_passes_everything_is_named():
    table = (team(0, [0, 0, 0, 0]) > 2.3) * 1.0
    table[:, 3] = 1

    assert harshness(table, margin=0.05).is_outlier.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(team(0, [0.1, 0, 0, 0], n_runs=20_000), id="significant but slight"),
        pytest.param(team(0, [-2, 0, 0, 0], n_runs=6), id="few runs"),
        pytest.param(team(0, [-2, 0]), id="only two reviewers"),
        pytest.param(np.ones((50, 4)), id="no variation"),
        pytest.param(np.array([[1.0, 5.0]]), id="one run"),
        pytest.param(np.where(np.eye(3), 1, np.nan), id="no shared run"),
        pytest.param(np.empty((0, 0)), id="no ratings"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_nobody_is_accused_without_grounds(table):
    assert not harshness(table).is_outlier.any()


def test_teams_that_share_no_run_are_not_compared():
    table = np.full((300, 6), np.nan)
    table[:150, :3], table[150:, 3:] = team(0, [0, 0, 0]), team(1, [2, 2, 3])

    assert harshness(table).is_outlier.tolist() == [False] * 5 + [True]


def test_more_keys_ask_for_more_evidence():
    table = team(0, [-0.6, 0, 0, 0])

    assert harshness(table, n_keys=3).p_value[0] == pytest.approx(3 * harshness(table).p_value[0])


@pytest.mark.parametrize(
    ("n_items", "limits", "verdict", "more", "reviewers"),
    [
        (200, (0.85, 0.9, 0.95), "reliable", 0, 1),
        (200, (0.5, 0.6, 0.7), "reliable", 0, 3),
        (200, (-0.1, 0.0, 0.1), "unclear_rubric", 0, 5),
        (30, (0.85, 0.9, 0.95), "too_few_runs", 20, 2),
        (30, (-0.1, 0.0, 0.1), "too_few_runs", 20, 2),
        (100, (0.29, 0.5, 0.7), "too_few_runs", 341, 4),
        (100, (0.3, 0.4, 0.5), "too_few_runs", None, 5),
        (100, (None, None, None), "too_few_runs", None, 2),
        (0, (None, None, None), "too_few_runs", 50, 2),
    ],
)
def test_verdicts(n_items, limits, verdict, more, reviewers):
    low, alpha, high = limits
    agreement = Agreement(n_items, alpha=alpha, alpha_low=low, alpha_high=high)

    assert rubric_verdict(agreement, 0.4, 50) == verdict
    assert more_runs_needed(agreement, 0.4, 50) == more
    assert recommended_reviewers(agreement, 0.8, 50) == reviewers
