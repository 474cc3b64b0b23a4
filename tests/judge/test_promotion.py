import runpy
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import recall_score

from goldgate.judge.promotion import ERROR_RATE, Graded, decide, level, sign_flip_p, trial_number
from support.judging import CORRECT, graded, question

ROOT = Path(__file__).parents[2]
HANNA = ROOT.parent / "shared/data/hanna/ratings.csv"


def verdict_on(runs, trial=1, questions=(CORRECT,)):
    return decide(runs, questions, trial=trial, max_rate_drop=0.05)


def counted(*cells):
    """Runs from (count, human, production, candidate) cells."""
    return graded(*zip(*(cell[1:] for cell in cells for _ in range(cell[0])), strict=True))


def test_a_judge_that_catches_more_failures_is_promoted():
    decision = verdict_on(counted((80, 1, 1, 1), (8, 0, 0, 0), (12, 0, 1, 0)))
    assert decision.verdict == "promote"
    assert decision.gain == pytest.approx(0.12)
    assert decision.p_value == 0.5**13
    assert (decision.production[0].tnr, decision.candidate[0].tnr) == (0.4, 1)


@pytest.mark.parametrize("caught", [0, 16])
def test_always_passing_is_not_promoted_on_mostly_passing_runs(caught):
    cells = (320, 1, 1, 1), (60, 1, 0, 1), (caught, 0, 0, 1), (20 - caught, 0, 1, 1)
    decision = verdict_on(counted(*cells))
    assert decision.p_value < 1e-6
    assert decision.verdict == "keep"


def test_one_run_better_out_of_thirty_asks_for_labels_that_would_settle_it():
    cells = (16, 1, 1, 1), (9, 0, 0, 0), (1, 0, 1, 0), (4, 1, 0, 0)
    decision = verdict_on(counted(*cells))
    assert decision.verdict == "not enough labels"
    times = -(-(30 + decision.labels_needed) // 30)
    assert verdict_on(counted(*((n * times, *rest) for n, *rest in cells))).verdict == "promote"


def test_no_promotion_without_failing_runs_to_check_the_tnr_on():
    decision = verdict_on(counted((78, 1, 1, 1), (20, 1, 0, 1), (2, 0, 0, 0)))
    assert (decision.verdict, decision.labels_needed) == ("not enough labels", 400)


def test_a_negligible_gain_on_many_runs_is_a_keep():
    cells = (800, 1, 1, 1), (189, 0, 0, 0), (6, 1, 0, 1), (5, 1, 1, 0)
    assert verdict_on(counted(*cells)).verdict == "keep"


def test_an_unreadable_reply_counts_against_its_judge():
    decision = verdict_on(counted((40, 1, 1, 1), (10, 0, 0, 0), (10, 0, 0, None)))
    assert decision.verdict == "keep"
    assert (decision.candidate[0].n_unreadable, decision.candidate[0].tnr) == (10, 0.5)


def test_twelve_runs_of_one_thread_are_one_piece_of_evidence():
    human, old = [0] * 20 + [1] * 80, [1] * 12 + [0] * 8 + [1] * 80
    decision = verdict_on(graded(human, old, human, groups=[0] * 12 + list(range(12, 100))))
    assert (decision.verdict, decision.p_value) == ("not enough labels", 0.25)


def test_a_gain_on_one_key_does_not_excuse_a_loss_on_another():
    tone = question("tone", "categorical", categories=("curt", "warm"))
    runs = [
        Graded(
            str(i),
            {"correct": float(i % 2), "tone": "warm"},
            {"correct": 1.0, "tone": "warm"},
            {"correct": float(i % 2), "tone": "curt" if i < 10 else "warm"},
        )
        for i in range(100)
    ]
    decision = verdict_on(runs, questions=[CORRECT, tone])
    assert decision.verdict == "keep"
    assert "closeness on tone falls from 100% to 90%" in decision.reason


def test_trials_on_one_set_share_one_error_rate():
    assert sum(map(level, range(1, 10_000))) < ERROR_RATE
    runs = counted((80, 1, 1, 1), (15, 0, 0, 0), (5, 0, 1, 0))
    assert [verdict_on(runs, k).verdict for k in (1, 2)] == ["promote", "not enough labels"]


def test_a_few_new_labels_do_not_make_a_new_set():
    used = [set(map(str, range(100)))]
    assert [trial_number(set(map(str, range(n))), used) for n in (100, 200, 201)] == [2, 2, 1]


def test_simulated_error_rate_and_power():
    promotions = runpy.run_path(str(ROOT / "benchmarks/promotion.py"))["promotions"]
    equal, higher_wins = promotions(400, 200, 0.85, 1)
    assert equal <= 0.05 * 400 < 0.4 * 400 < higher_wins
    assert promotions(300, 500, 0.90, 1)[0] >= 0.8 * 300


def test_unequal_differences_match_a_full_permutation_test():
    differences = np.array([0.25, 0.5, -0.25, 1, 0.75, 0.25, -0.5, 0.5, 0, 0.25])
    full = stats.permutation_test((differences,), np.sum, permutation_type="samples")
    expected = np.mean(np.sign(full.null_distribution - full.statistic) + 1) / 2
    assert sign_flip_p(differences) == pytest.approx(expected)


@pytest.fixture(scope="module")
def hanna():
    if not HANNA.exists():
        pytest.skip("the HANNA ratings are not in ../shared")
    ratings = pd.read_csv(HANNA)
    ratings.loc[ratings.rater_kind == "human", "rater"] = "human"
    return ratings.pivot_table("score", ["key", "item_id"], "rater")


def prompt_pairs(scores):
    for old, new in permutations([f"chatgpt_p{n}" for n in range(1, 5)], 2):
        yield scores[["human", old, new]].dropna().to_numpy().T


def passes_guards(human, old, new):
    before, after = (recall_score(human, judge, average=None) for judge in (old, new))
    return max(before - after) <= 0.05 and sum(after) > 1


HANNA_KEYS = ["coherence", "complexity", "empathy", "engagement", "relevance", "surprise"]


@pytest.mark.parametrize("key", HANNA_KEYS)
def test_hanna_prompt_versions_as_scores_match_scipy(hanna, key):
    asked = question(key, "ordinal", min=1, max=5, pass_at=2)
    for human, old, new in prompt_pairs(hanna.loc[key]):
        rows = np.column_stack([human, old, new]).tolist()
        runs = [Graded(str(i), *({key: v} for v in row)) for i, row in enumerate(rows)]
        decision = verdict_on(runs, questions=[asked])
        expected = stats.ttest_rel(abs(old - human), abs(new - human), alternative="greater").pvalue
        is_safe = passes_guards(human >= 2, old >= 2, new >= 2)
        assert decision.p_value == pytest.approx(expected, rel=0.05, abs=0.002)
        assert (decision.verdict == "promote") == (expected <= level(1) and is_safe)


@pytest.mark.parametrize("key", HANNA_KEYS)
def test_hanna_prompt_versions_as_pass_or_fail_match_scipy(hanna, key):
    for scores in prompt_pairs(hanna.loc[key]):
        human, old, new = scores >= 3
        wins, n = sum((new == human) & (old != new)), sum(old != new)
        mid_p = stats.binom.sf(wins, n, 0.5) + stats.binom.pmf(wins, n, 0.5) / 2
        is_safe = passes_guards(human, old, new)
        decision = verdict_on(graded(human, old, new))
        assert decision.p_value == pytest.approx(mid_p)
        assert (decision.verdict == "promote") == (mid_p <= level(1) and is_safe)
