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


def passes(comparison):
    return {"passed": True, "blocked": False}[comparison.outcome]


def with_unjudged(name, key, n_runs):
    made = experiment(name)
    for result in made.results[:n_runs]:
        result.scores[key] = Score.unjudged("is worded differently")
    return made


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
    assert passes(comparison) == passed
    assert [(finding.example_id, finding.key) for finding in comparison.flaky] == [("0", key)]


def test_a_critical_failure_blocks_even_if_the_baseline_shares_it():
    assert not passes(compared([(0, "replay", 5)], before=[(0, "replay", 5)]))


@pytest.mark.parametrize("side", ["both", "baseline", "candidate"])
def test_an_app_that_never_ran_neither_passes_nor_is_a_baseline(side):
    crashes = [(example, "completed", 5) for example in range(10)]
    with pytest.raises(GoldgateError, match=r"No run of .* completed"):
        compared(crashes * (side != "baseline"), before=crashes * (side != "candidate"))


def test_an_example_that_always_breaks_is_a_confirmed_drop_unless_tolerated():
    assert not passes(compared([(3, "answer", 5)]))
    assert passes(compared([(3, "answer", 5)], tolerance=0.15))
    assert passes(compared([], before=[(3, "answer", 5)]))


def test_a_worse_path_is_listed_apart_when_the_answer_held():
    comparison = compared([(1, "path", 1), (2, "path", 1), (2, "answer", 1)])
    assert [finding.example_id for finding in comparison.worse_paths] == ["1"]
    assert [(f.example_id, f.key) for f in comparison.worse] == [("2", "path"), ("2", "answer")]


def test_unjudged_answers_are_reported_neither_as_a_pass_nor_as_a_regression():
    comparison = compare(experiment("old"), with_unjudged("new", "answer", 10), ALL, Evaluation())
    text = markdown(comparison)
    assert comparison.worse == []
    assert text.startswith("## Regression gate: inconclusive")
    assert "answer is unjudged on 10 of 50 runs, which is more than in the baseline" in text
    assert "| Runs that pass everything | 100% | 80% |" in text
    assert "| Runs that fail nothing, but are unjudged |  | 20% |" in text
    assert "| answer | 8 | 1.000 | 1.000 |" in text
    assert "| 0 | answer | 5/5 | 5 unjudged | is worded differently |" in text
    assert not comparison.is_accepted(Evaluation())
    assert comparison.is_accepted(Evaluation(allow_inconclusive=True))
    assert not compared([(0, "replay", 1)]).is_accepted(Evaluation(allow_inconclusive=True))


@pytest.mark.parametrize(
    ("key", "before", "after", "outcome"),
    [
        ("answer", 0, 1, "passed"),
        ("answer", 25, 25, "passed"),
        ("answer", 26, 26, "inconclusive"),
        ("answer", 50, 50, "inconclusive"),
        ("answer", 50, 0, "passed"),
        ("assertion.fee", 1, 1, "inconclusive"),
    ],
)
def test_a_pass_needs_most_answers_and_every_critical_check_judged(key, before, after, outcome):
    old, new = with_unjudged("old", key, before), with_unjudged("new", key, after)
    assert compare(old, new, ALL, Evaluation()).outcome == outcome


@pytest.mark.parametrize(
    ("key", "verdict", "n_unjudged", "outcome"),
    [
        ("rubric.tone", "unmeasured", 50, "passed"),
        ("rubric.tone", "reliable", 50, "inconclusive"),
        ("assertion.polite", "unmeasured", 1, "inconclusive"),
    ],
)
def test_only_a_judge_that_could_block_is_missed(key, verdict, n_unjudged, outcome):
    judge = dict.fromkeys(("judge", "prompt", "commit", "model"), "j")
    judges = {key: judge | {"verdict": verdict, "tpr": None, "tnr": None}}
    old, new = experiment("old"), with_unjudged("new", key, n_unjudged)
    new = replace(new, setup=replace(new.setup, judges=judges))
    comparison = compare(old, new, ALL, Evaluation())
    assert comparison.outcome == outcome
    gone = markdown(compare(new, old, ALL, Evaluation()))
    assert (f"only the baseline has them: {key}" in gone) == key.startswith("rubric")


def test_a_changed_example_is_held_to_hard_rules_alone():
    for key, passed in (("answer", True), ("replay", False)):
        new = experiment("new", [(3, key, 5)])
        assert passes(compare(experiment("old"), new, ALL - {"3"}, Evaluation())) == passed


def test_the_summary_has_categories_improvements_and_spending():
    old, new = experiment("old", [(0, "answer", 5)]), experiment("new", [(9, "path", 5)])
    runs = [replace(r, category="ab"[r.example_id > "4"], seconds=2) for r in new.results]
    comparison = compare(old, replace(new, results=runs), ALL, Evaluation())
    text = markdown(comparison, [Spending(900, 0.002), Spending(1200, 0.003)])
    assert "| b | 5 | 100% | 80% | 0% |\n| a | 5 | 80% | 100% | 0% |" in text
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
