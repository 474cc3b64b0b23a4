import numpy as np
import pytest
from scipy import stats

from goldgate.stats.drift import agreement_evidence, baseline_length, cusum, shift_evidence


def test_evidence_is_the_binomial_log_likelihood_ratio():
    n_runs, n_agreed = np.array([98.0, 30, 12]), np.array([84.0, 21, 12])

    evidence = agreement_evidence(n_runs, n_agreed, np.array([True, False, False]), 0.15)

    ratio = stats.binom.logpmf(n_agreed, n_runs, 0.7) - stats.binom.logpmf(n_agreed, n_runs, 0.85)
    assert evidence == pytest.approx([0, *ratio[1:]], abs=1e-9)


def test_the_sum_resets_at_an_alarm_and_drift_lasts_until_recovery():
    chart = cusum(np.array([-3, 4, 4, 2, -4, -4, 1]), threshold=7)

    assert chart.evidence.tolist() == [0, 4, 8, 2, 0, 0, 1]
    assert np.flatnonzero(chart.is_alarm).tolist() == [2]
    assert np.flatnonzero(chart.is_drifting).tolist() == [2, 3, 4]


@pytest.mark.parametrize(("shift", "first_alarms"), [(-0.1, [30]), (0.1, [])])
def test_a_shift_is_seen_only_in_its_own_direction(shift, first_alarms):
    n_runs, is_baseline = np.full(40, 30.0), np.arange(40) < 28
    means = np.where(np.arange(40) < 30, 0.3, 0.1)

    evidence = shift_evidence(n_runs, 30 * means, 30 * means**2, is_baseline, shift)

    assert np.flatnonzero(cusum(evidence, 7).is_alarm)[:1].tolist() == first_alarms


@pytest.mark.parametrize("n_agreed", [0, 30])
def test_a_baseline_of_all_or_nothing_raises_no_alarm_by_itself(n_agreed):
    evidence = agreement_evidence(np.full(60, 30), np.full(60, n_agreed), np.arange(60) < 28, 0.15)

    assert np.isfinite(evidence).all()
    assert not cusum(evidence, 7).is_alarm.any()


@pytest.mark.parametrize(
    ("days", "runs_a_day", "length"),
    [(range(60), 30, 28), (range(60), 5, 40), (range(0, 60, 2), 30, 14), (range(9), 30, 9)],
)
def test_the_baseline_needs_both_its_days_and_its_runs(days, runs_a_day, length):
    assert baseline_length(np.array(days), np.full(len(days), runs_a_day), 28, 200) == length
