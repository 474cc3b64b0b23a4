import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from goldgate.stats.association import _kappa, _spearman, cohen_kappa, spearman
from goldgate.stats.ceiling import Panel, alt_test, human_ceiling
from goldgate.stats.sample import Sample

seeded = settings(derandomize=True, deadline=None, max_examples=20)
seeds = st.integers(0, 2**32)


def scored(seed, n_runs=80, noise=(1, 1)):
    """A sample with whole weights, and a column of scores from 0 to 4 for each rater."""
    rng = np.random.default_rng(seed)
    table = rng.normal(2, 1, (n_runs, 1)) + rng.normal(0, noise, (n_runs, len(noise)))
    sample = Sample(rng.integers(1, 5, n_runs).astype(float), np.arange(n_runs))
    return sample, table.round().clip(0, 4)


@seeded
@given(seeds)
def test_weighted_figures_equal_the_libraries_on_repeated_rows(seed):
    sample, table = scored(seed)
    judge, human = table.T
    repeated = np.repeat(table, sample.weights.astype(int), axis=0).T

    kappa = cohen_kappa(sample, np.eye(6)[judge.astype(int)], np.eye(6)[human.astype(int)])
    correlation = spearman(sample, judge, human)

    assert kappa.value == pytest.approx(cohen_kappa_score(*repeated), abs=1e-9)
    assert correlation.value == pytest.approx(stats.spearmanr(*repeated).statistic, abs=1e-9)
    assert kappa.low < kappa.value < kappa.high
    assert correlation.low < correlation.value < correlation.high


@seeded
@given(seeds)
def test_equal_weights_give_the_wilson_and_t_intervals(seed):
    judge, human = scored(seed)[1].T
    sample = Sample(np.full(80, 50.0), np.arange(80))
    passed = human >= 2
    wilson = stats.binomtest(int(sum(judge[passed] >= 2)), int(sum(passed))).proportion_ci

    assert sample.share(judge >= 2, among=passed)[1:] == pytest.approx(
        wilson(method="wilson"), abs=1e-9
    )
    assert sample.mean(judge - human)[1:] == pytest.approx(
        stats.ttest_rel(judge, human).confidence_interval(), abs=1e-9
    )


def test_influences_are_derivatives():
    sample, table = scored(0, n_runs=20)
    for figure, columns in ((_spearman, table.T), (_kappa, np.eye(5)[table.T.astype(int)])):
        value, influence = figure(sample.weights, *columns)
        nudged = np.array(
            [figure(sample.weights + 1e-6 * step, *columns)[0] for step in np.eye(20)]
        )

        centred = (influence - sample.average(influence)) / sample.weights.sum()
        assert centred == pytest.approx((nudged - value) / 1e-6, abs=1e-6)


def test_copies_of_a_run_in_one_thread_add_no_certainty():
    hits = np.arange(100) % 4 == 0
    copied = Sample(np.ones(300), np.arange(300) // 3)

    assert copied.share(np.repeat(hits, 3)) == pytest.approx(Sample.simple(100).share(hits))


def test_a_judge_that_passes_everything_has_no_kappa_to_its_credit():
    human = (np.arange(100) >= 5) * 1
    sample, judge = Sample.simple(100), np.ones(100, dtype=int)

    assert sample.share(judge == human).value == 0.95
    assert cohen_kappa(sample, np.eye(2)[judge], np.eye(2)[human]).value == pytest.approx(0)
    assert spearman(sample, judge, human) is None
    assert cohen_kappa(sample, np.eye(2)[judge], np.eye(2)[judge]) is None
    assert sample.share(judge == 1, among=judge == 0) is None


def panel_of(table):
    """The last column is the judge's."""
    items, reviewers = np.indices(table[:, :-1].shape).reshape(2, -1)
    panel = Panel(Sample.simple(len(table)), items, reviewers)
    return panel, table[:, :-1].ravel(), table[items, -1]


@seeded
@given(seeds, st.booleans(), st.sampled_from([0.3, 0.9, 1.5]))
def test_the_alt_test_equals_its_definition(seed, is_ordered, judge_noise):
    table = scored(seed, noise=(0.4, 0.7, 1, 1.3, judge_noise))[1]

    def closeness(scores, others):
        gaps = scores[:, None] - others
        return -np.sqrt(np.mean(gaps**2, axis=1)) if is_ordered else np.mean(gaps == 0, axis=1)

    p_values, advantages = [], []
    for reviewer in range(4):
        others = np.delete(table[:, :4], reviewer, axis=1)
        human, judge = closeness(table[:, reviewer], others), closeness(table[:, 4], others)
        lead = (human >= judge) * 1 - (judge >= human)
        p_values.append(stats.ttest_1samp(lead, 0.15, alternative="less").pvalue)
        advantages.append(np.mean(judge >= human))

    found = alt_test(*panel_of(table), is_ordered=is_ordered, margin=0.15)

    assert found.winning_rate == np.mean(
        stats.false_discovery_control(p_values, method="by") < 0.05
    )
    assert found.advantage_probability == pytest.approx(np.mean(advantages), abs=1e-9)


@pytest.mark.parametrize(("n_runs", "n_reviewers"), [(29, 3), (100, 2)])
def test_the_alt_test_needs_three_reviewers_with_thirty_runs(n_runs, n_reviewers):
    table = scored(0, n_runs, noise=[1] * (n_reviewers + 1))[1]

    assert alt_test(*panel_of(table), is_ordered=True, margin=0.15) is None


def test_a_judge_as_noisy_as_the_reviewers_meets_the_ceiling():
    table = (scored(0, n_runs=4000, noise=(1, 1, 1, 1))[1] >= 2) * 1.0

    ceiling = human_ceiling(*panel_of(table))

    assert ceiling.human.value == pytest.approx(np.mean(table[:, :3] == table[:, [1, 2, 0]]))
    judge = np.mean(table[:, :3] == table[:, 3:])
    assert ceiling.gap.value == pytest.approx(judge - ceiling.human.value)
    assert ceiling.gap.low < 0 < ceiling.gap.high
