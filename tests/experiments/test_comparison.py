from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from goldgate.errors import GoldgateError, UsageError
from goldgate.experiments.comparison import compare, drop_p_value
from goldgate.experiments.results import Experiment, Result, Score, Setup
from goldgate.experiments.spending import Spending
from goldgate.experiments.summary import markdown
from goldgate.policy.evaluation import Evaluation

ALL = set(map(str, range(10)))


def experiment(name, failing=(), critical=(), reason="it failed", repetitions=5):
    """Ten examples. `failing` gives (example, key, how many repetitions)."""
    results = []
    for example in range(10):
        for repetition in range(repetitions):
            scores = {
                key: Score.unless(
                    reason
                    if any((e, k) == (example, key) and repetition < n for e, k, n in failing)
                    else None
                )
                for key in (
                    "completed",
                    "replay",
                    "invariant.safe",
                    "assertion.fee",
                    "path",
                    "answer",
                )
            }
            run_id = f"{name}{example}{repetition}"
            results.append(Result(run_id, str(example), example in critical, scores, len(scores)))
    setup = Setup("dataset", "v1", "regression", 10, repetitions, "app:run")
    return Experiment(name, name, datetime.now(UTC), setup, results)


def compared(failing, before=(), critical=(), **settings):
    old, new = experiment("old", before, critical), experiment("new", failing, critical)
    return compare(old, new, ALL, Evaluation(**settings))


@pytest.mark.parametrize(
    ("key", "critical", "passed"),
    [
        ("invariant.safe", (), False),
        ("replay", (), False),
        ("assertion.fee", (), False),
        ("path", [0], False),
        ("completed", [0], False),
        ("path", (), True),
        ("completed", (), True),
        ("answer", [0], True),
    ],
)
def test_one_failure_in_five_blocks_only_a_critical_check(key, critical, passed):
    comparison = compared([(0, key, 1)], critical=critical)
    assert comparison.passed == passed
    assert [(finding.example_id, finding.key) for finding in comparison.flaky] == [("0", key)]


def test_a_critical_failure_blocks_even_if_the_baseline_shares_it():
    assert not compared([(0, "replay", 5)], before=[(0, "replay", 5)]).passed


@pytest.mark.parametrize("side", ["both", "baseline", "candidate"])
def test_an_app_that_never_ran_neither_passes_nor_is_a_baseline(side):
    crashes = [(example, "completed", 5) for example in range(10)]
    with pytest.raises(GoldgateError, match=r"No run of .* completed"):
        compared(crashes * (side != "baseline"), before=crashes * (side != "candidate"))


def test_an_example_that_always_breaks_is_a_confirmed_drop_unless_tolerated():
    assert not compared([(3, "answer", 5)]).passed
    assert compared([(3, "answer", 5)], tolerance=0.15).passed
    assert compared([], before=[(3, "answer", 5)]).passed


def test_a_worse_path_is_listed_apart_when_the_answer_held():
    comparison = compared([(1, "path", 1), (2, "path", 1), (2, "answer", 1)])
    assert [finding.example_id for finding in comparison.worse_paths] == ["1"]
    assert [(f.example_id, f.key) for f in comparison.worse] == [("2", "path"), ("2", "answer")]


def test_unjudged_answers_neither_pass_nor_block_but_keep_a_candidate_from_going_live():
    new = experiment("new")
    for result in new.results[:10]:
        result.scores["answer"] = Score.unjudged("is worded differently")
    comparison = compare(experiment("old"), new, ALL, Evaluation())
    assert (comparison.passed, comparison.worse) == (True, [])
    assert "more of its runs are unjudged" in comparison.doubt
    text = markdown(comparison)
    assert "2 of 10 examples are unjudged" in text
    assert "| Runs that pass everything | 100% | 80% |" in text
    assert "| answer | 8 | 1.000 | 1.000 |" in text
    assert "| 0 | answer | 5/5 | 5 unjudged | is worded differently |" in text
    assert compare(new, replace(new, id="again"), ALL, Evaluation()).doubt is None


def test_a_changed_example_is_held_to_hard_rules_alone():
    for key, passed in (("answer", True), ("replay", False)):
        new = experiment("new", [(3, key, 5)])
        assert compare(experiment("old"), new, ALL - {"3"}, Evaluation()).passed == passed


def test_the_summary_has_categories_improvements_and_spending():
    old, new = experiment("old", [(0, "answer", 5)]), experiment("new", [(9, "path", 5)])
    runs = [replace(r, category="ab"[r.example_id > "4"], seconds=2) for r in new.results]
    comparison = compare(old, replace(new, results=runs), ALL, Evaluation())
    text = markdown(comparison, [Spending(900, 0.002), Spending(1200, 0.003)])
    assert "| b | 5 | 100% | 80% |\n| a | 5 | 80% | 100% |" in text
    assert "| 0 | answer | 0/5 | 5/5 | it failed |" in text.partition("got better")[2]
    assert "| Tokens a run | 900 | 1,200 |\n| Dollars for 1,000 runs | 2.00 | 3.00 |" in text
    assert "| Seconds a run: median, slowest |  | 2.00, 2.00 |" in text


def test_the_p_value_is_that_of_the_exact_test():
    assert drop_p_value([([1] * 5, [0] * 5)]) == pytest.approx(1 / 252, abs=0.002)
    assert drop_p_value([([1], [0])] * 3 + [([1], [1])] * 50) == pytest.approx(1 / 8, abs=0.01)


def test_versions_that_are_equally_flaky_are_seldom_told_apart():
    random = np.random.default_rng(1)

    def p_value():
        runs = random.random((4, 2, 5)) < random.random((4, 1, 1))
        return drop_p_value([tuple(example) for example in runs.astype(float).tolist()])

    assert sum(p_value() <= 0.05 for _ in range(60)) <= 6


def test_experiments_that_cannot_be_compared_are_refused():
    old, new = experiment("old"), experiment("new")
    with pytest.raises(UsageError, match="its own baseline"):
        compare(old, old, ALL, Evaluation())
    del new.results[0].scores["invariant.safe"]
    with pytest.raises(GoldgateError, match="scores for 49 of its 50 runs"):
        compare(old, new, ALL, Evaluation())
    new.results[0].scores["invariant.safe"] = Score(None, "the scorer failed")
    with pytest.raises(GoldgateError, match="the scorer failed"):
        compare(old, new, ALL, Evaluation())


def test_a_models_words_stay_text_in_the_summary():
    reason = "step 1: a|b\n<img src=x> [c](http://d) @team is_not_emphasis"
    new = experiment("new", [(0, "replay", 1)], reason=reason)
    text = markdown(compare(experiment("old"), new, ALL, Evaluation()))
    assert text.startswith("## Regression gate: blocked")
    assert (
        "| 0 | replay | 5/5 | 4/5 | step 1: a\\|b \\<img src=x\\> "
        "\\[c\\](http:\u2060//d) @\u2060team is_not_emphasis |\n"
    ) in text
