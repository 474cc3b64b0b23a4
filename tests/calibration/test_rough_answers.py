"""Judges that answer in words or on child runs, single reviews, and multi-select answers."""

import random

import krippendorff
import numpy as np
import pytest

from goldgate.judge.questions import Question
from support.stage import Stage
from support.story import Story, uid

FLAWS = ["typo", "long", "rude + curt", "vague"]
RUBRIC = {
    "correctness": {"scale": "binary"},
    "grounded": {
        "scale": "binary",
        "required": False,
        "judge": {"key": "made_up", "min": 1, "max": 0},
    },
    "flaws": {"scale": "categorical", "categories": FLAWS, "multi_select": True, "required": False},
}
WORDS = {
    ("correctness", "yes"): 1,
    ("correctness", "False"): 0,
    ("correctness", " No."): 0,
    ("correctness", "PASS"): 1,
    ("correctness", "maybe"): None,
    ("grounded", "Yes"): 0,
    ("grounded", "fail"): 0,
    ("grounded", "false"): 1,
}
_rng = random.Random(0)
CHOSEN = [
    [frozenset(_rng.sample(base, 2)) for _ in range(3)] for base in [FLAWS[:3], FLAWS[1:]] * 20
]


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    story = Story(RUBRIC)
    for key, word in WORDS:
        judge_key, source = ("made_up", "api") if key == "grounded" else (key, "model")
        story.feedback(story.run(key + word), judge_key, source=source, value=word)
    root = story.run("root")
    story.feedback(
        story.run(is_root=False, trace_id=root["id"]), "correctness", 0, source="auto_eval"
    )
    for number, answers in enumerate(CHOSEN):
        run = story.run()
        story.feedback(run, "correctness", int(number % 4 > 0), by="ann")
        for who, labels in zip(("ann", "bob", "cat"), answers, strict=True):
            story.feedback(run, "flaws", by=who, value=sorted(labels))
    with Stage(tmp_path_factory.mktemp("rough"), story.scenario, story.policy) as stage:
        yield stage.ingest()


@pytest.mark.parametrize(("key", "word"), WORDS)
def test_the_warehouse_and_a_trial_read_a_word_alike(staged, key, word):
    scores = staged.column(
        "select score from judge_scores where run_id = $id", id=uid("run", key + word)
    )
    in_trial = Question(key, staged.project.policy.rubric[key]).read(word)
    assert scores == [in_trial] == [WORDS[key, word]]


def test_a_score_on_a_child_run_is_about_its_trace(staged):
    assert staged.column(
        "select score from judge_scores where run_id = $id", id=uid("run", "root")
    ) == [0]


def test_single_reviews_give_a_pass_rate_and_the_overlap_that_is_needed(staged):
    [row] = staged.rows("from reviewer_agreement where key = 'correctness'")
    assert (row["n_reviewed"], row["overall_pass_share"], row["more_runs_needed"]) == (40, 0.75, 50)
    assert "A second review of about 50" in row["reading"]


def test_multi_select_alpha_is_the_library_s_under_jaccard_s_distance(staged):
    sets = sorted({labels for answers in CHOSEN for labels in answers}, key=sorted)
    distances = np.array([[1 - len(a & b) / len(a | b) for b in sets] for a in sets])
    counts = np.array([[answers.count(labels) for labels in sets] for answers in CHOSEN])
    expected = krippendorff.alpha(
        value_counts=counts, level_of_measurement=lambda v1, v2, i1, i2, **_: distances[i1, i2]
    )
    [row] = staged.rows("from reviewer_agreement where key = 'flaws'")
    assert row["alpha"] == pytest.approx(expected, abs=1e-12)
    assert row["alpha_low"] < row["alpha"] < row["alpha_high"]
    assert row["alpha"] > krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")


@pytest.mark.slow
def test_a_thread_can_be_reviewed_inline_and_is_never_in_the_sample(stage):
    story = Story(reviews={"export_inline": 1})
    story.run("opening", thread_id="chat")
    last = story.run("last", thread_id="chat")
    story.feedback(last, "correctness", 1, "ann", run_id=None, feedback_thread_id="chat")
    staged = stage(story).ingest()
    assert staged.column("select source_run_id from examples") == [last["id"]]
    assert staged.rows("from calibration_sample") == []
