"""The predictor, the corrected rates and their comparison, on seeded simulated runs."""

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.linear_model import LinearRegression

from goldgate.stats.changes import compare, likeliest_start
from goldgate.stats.pass_rate import Rates, overall_rate, rates, tally
from goldgate.stats.predictor import Encoding, fit
from goldgate.stats.sample import Sample

seeds = pytest.mark.parametrize("seed", range(3))


def judged(seed, n_runs):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(n_runs, 2))
    return rng, features, 1.0 * (features[:, 0] + rng.normal(0, 0.4, n_runs) > -0.8)


def alone(passes, cells=None, sample=None):
    """Tallies with no predictor, for cells of a million runs."""
    sample = sample or Sample.simple(len(passes))
    cells = np.zeros(len(passes), int) if cells is None else cells
    predictor, n_cells = fit(sample, np.empty((len(passes), 0)), passes), cells.max() + 1
    return tally(sample, passes, predictor, cells, np.full(n_cells, 1e6), np.empty((n_cells, 0)))


def measured(rate, n_reviews):
    return Rates(*np.array([[rate], [n_reviews], [n_reviews], [1e6]], float))


@seeds
def test_with_many_reviews_the_rate_is_the_regression_estimate(seed):
    rng, features, passes = judged(seed, 3000)
    sample = Sample(rng.choice([1.0, 3.0], 3000), np.arange(3000))
    line = LinearRegression().fit(features, passes, sample_weight=sample.weights)

    rate = overall_rate(sample, passes, fit(sample, features, passes), 1e6, np.array([2e5, -1e5]))

    assert rate.value == pytest.approx(line.predict([[0.2, -0.1]])[0], abs=0.002)


def test_with_no_predictor_it_is_the_share_with_jeffreys_limits():
    found = rates(alone(np.repeat([1.0, 0.0], [45, 5])))

    assert np.ravel([found.value, *found.limits()]) == pytest.approx(
        [0.9, *beta.ppf([0.025, 0.975], 45.5, 5.5)]
    )


@seeds
def test_noise_is_not_mistaken_for_a_good_predictor(seed):
    rng = np.random.default_rng(seed)
    features, passes = rng.normal(size=(80, 60)), 1.0 * (rng.random(80) < 0.7)
    predictor = fit(Sample.simple(80), features, passes)

    assert np.var(passes - predictor.out_of_fold) > 0.8 * passes.var()


@seeds
def test_copies_of_a_run_in_its_thread_add_no_precision(seed):
    _, _, passes = judged(seed, 100)
    threads = np.repeat(np.arange(100), 5)

    found = rates(alone(passes[threads], sample=Sample(np.ones(500), threads)))

    assert found.effective_size == pytest.approx([100], rel=0.01)


@seeds
def test_tallies_add_up_and_an_unreviewed_slice_has_no_rate(seed):
    rng, _, passes = judged(seed, 200)
    tallies = alone(passes, rng.choice([0, 2], 200))

    assert np.isnan(rates(tallies).value).tolist() == [False, True, False]
    assert rates(tallies.sum(axis=0, keepdims=True)).value == pytest.approx([passes.mean()])


def test_features_of_totals_are_totals_of_features():
    rng = np.random.default_rng(0)
    signals = np.dstack([np.ones((50, 3)), rng.random((50, 3)), rng.random((50, 3)) < 0.5])
    signals *= rng.random((50, 3, 1)) < 0.7
    encode = Encoding.of(signals, np.array([True, False, True]))

    assert encode(signals.sum(axis=0)[None])[0] == pytest.approx(encode(signals).sum(axis=0))


def test_the_reviews_that_an_unclear_change_asks_for_about_settle_it():
    unclear = compare(measured(0.8, 60), measured(0.9, 60), 0.01)
    each = 60 + unclear.more_reviews_needed(0.01)[0] / 2

    def verdict(n):
        return compare(measured(0.8, n), measured(0.9, n), 0.01).verdicts[0]

    assert [verdict(n) for n in (60, 0.8 * each, 1.1 * each)] == ["unclear", "unclear", "worse"]


@pytest.mark.parametrize("rate", [0.86, 0.88, 0.89, 0.9, 0.92])
def test_no_more_reviews_are_needed_only_once_a_change_is_sure_or_within_five_points(rate):
    for n_reviews in (100, 300, 600, 1200, 5000):
        change = compare(measured(rate, n_reviews), measured(0.9, n_reviews), 0.05)
        is_small = max(change.high[0], -change.low[0]) <= 0.05
        is_settled = is_small or change.verdicts[0] != "unclear"

        assert (change.more_reviews_needed(0.05)[0] == 0) == is_settled


def test_a_handful_of_reviews_gets_no_verdict_however_bad():
    assert compare(measured(0, 9), measured(0.95, 500), 0.05).verdicts == ["unclear"]


def test_the_start_of_a_fall_is_found():
    days = np.repeat(np.arange(50), 20)
    passes = 1.0 * (np.arange(1000) % 10 >= np.where(days < 41, 1, 4))

    assert likeliest_start(np.arange(50), alone(passes, days), 0.001) == 41
