import numpy as np
import pytest

from goldgate.tables.catalog import catalog
from support.story import Story

OPTIONAL = {"required": False}
RUBRIC = {
    "correctness": {"scale": "binary", **OPTIONAL},
    "coin": {"scale": "binary", **OPTIONAL},
    "rare": {"scale": "binary", **OPTIONAL},
    "risk": {
        "scale": "continuous",
        "pass_at": 0.5,
        "tolerance": 0.2,
        "lower_is_better": True,
        **OPTIONAL,
    },
    "tone": {
        "scale": "categorical",
        "categories": ["curt", "warm", "odd"],
        "passing": ["warm"],
        **OPTIONAL,
    },
    "unasked": {"scale": "binary", **OPTIONAL},
}


def reviewed(story, name, answers, queue="Review", **fields):
    """`answers` gives, for each key, each reviewer's score or label."""
    run = story.run(name, **fields)
    for key, by_reviewer in answers.items():
        for reviewer, answer in by_reviewer.items():
            field = "value" if isinstance(answer, str) else "score"
            story.feedback(run, key, by=reviewer, **{field: answer})
    story.item(run, sorted({name for given in answers.values() for name in given}), queue)
    return run


def by(staged, column, query):
    return {row[column]: row for row in staged.rows(query)}


@pytest.mark.slow
def test_verdicts_slices_and_the_hold_on_lucky_agreement(stage):
    story = Story(RUBRIC, days=10)
    story.queue("Second look", reviewers=2)
    runs = []
    for index in range(100):
        is_refund, good = index < 30, index % 2
        answers = {
            "correctness": {"ann": good, "bob": 1 - good if index < 6 else good},
            "rare": {"ann": int(index != 0), "bob": int(index != 1)},
            "tone": {"ann": "warm", "bob": "curt" if index < 4 else "warm"},
        }
        if index < 80:
            answers["coin"] = {"ann": good, "bob": index // 2 % 2}
        metadata = {"category": "refund" if is_refund else "billing"}
        queue, age = ("Second look", 9) if is_refund else ("Review", 2)
        runs.append(reviewed(story, None, answers, queue, age=age, metadata=metadata))
    story.feedback(runs[2], "correctness.final", 0, by="lead")
    story.feedback(runs[3], "correctness.final", 0, by="lead")
    story.feedback(runs[4], "correctness.final", 0, by="lead")
    staged = stage(story).ingest()

    keys = by(staged, "key", "from reviewer_agreement")
    assert {key: row["verdict"] for key, row in keys.items() if key != "tone"} == {
        "correctness": "reliable",
        "coin": "unclear_rubric",
        "rare": "too_few_runs",
        "risk": "too_few_runs",
        "unasked": "too_few_runs",
    }
    assert keys["correctness"]["dispute_rate"] == 0.06
    assert keys["tone"]["class_shares"] == {"curt": 0.02, "odd": 0, "warm": 0.98}
    assert keys["rare"]["raw_agreement"] == pytest.approx(0.98)
    assert (
        "99% of answers are 1, which makes agreeing easy (AC1 is 0.98)" in keys["rare"]["reading"]
    )
    assert (keys["unasked"]["n_items"], keys["unasked"]["alpha"]) == (0, None)
    holds = dict(map(dict.values, staged.rows("select run_id, hold_reason from review_states")))
    assert (holds[runs[79]["id"]], holds[runs[83]["id"]]) == ("unreliable_rubric", None)

    slices = staged.rows("from reviewer_agreement_slices where key = 'correctness' order by slice")
    found = {(row["dimension"], row["n_items"]): row for row in slices}
    assert len(slices) == len(found) == 6
    assert (found["queue", 30]["slice"], found["category", 30]["slice"]) == (
        "Second look",
        "refund",
    )
    for dimension in ("week", "queue", "category"):
        few, many = found[dimension, 30], found[dimension, 70]
        assert (few["verdict"], few["dispute_rate"]) == ("too_few_runs", 0.2)
        assert few["more_runs_needed"] >= 20
        # In these runs they never disagree, so one reviewer would do.
        assert (many["verdict"], many["recommended_reviewers"]) == ("reliable", 1)

    disputes = by(staged, "key", "from recurring_disputes where category = 'refund'")
    assert disputes.keys() == {"correctness", "coin", "tone"}
    assert (disputes["tone"]["split"], disputes["tone"]["n_disputes"]) == ("curt vs warm", 4)
    row = disputes["correctness"]
    assert (row["share_of_runs"], row["n_open"], row["n_finals_failing"]) == (0.2, 3, 3)
    assert row["example_run_ids"] == [run["id"] for run in runs[5:0:-1]]

    pair = by(staged, "key", "from reviewer_pairs")["correctness"]
    assert (pair["reviewer"], pair["other_reviewer"]) == ("ann@example.com", "bob@example.com")
    assert (pair["agreement"], pair["kappa"]) == pytest.approx((0.94, 0.88))
    ann = by(staged, "reviewer", "from reviewer_bias where key = 'correctness'")["ann@example.com"]
    assert (ann["peer_agreement"], ann["final_agreement"]) == pytest.approx((0.94, 2 / 3))


def test_outliers_are_named_with_their_direction(stage):
    rng, story = np.random.default_rng(0), Story(RUBRIC)
    for index in range(60):
        names = ["ann", "bob", "cho", "dev"] + ["hard"] * (index % 3 == 0)
        risk, good = (0.2, 1) if index % 3 else (0.6, 0)
        answers = {
            "correctness": dict.fromkeys(names, good) | {"dev": 1},
            "tone": dict.fromkeys(names, "warm" if good else "odd") | {"cho": "curt"},
            "risk": {n: risk + 0.2 * (n == "ann") + rng.uniform(-0.1, 0.1) for n in names},
        }
        reviewed(story, None, answers)
    reviewed(story, None, {"correctness": {"solo": 0}})
    staged = stage(story).ingest()

    outliers = by(staged, "key", "from reviewer_bias where is_outlier")

    assert staged.column("select count(*) from reviewer_bias where is_outlier") == [3]
    assert {key: (row["reviewer"][:3], row["leaning"]) for key, row in outliers.items()} == {
        "correctness": ("dev", "lenient"),
        "tone": ("cho", "harsh"),
        "risk": ("ann", "harsh"),
    }
    assert outliers["risk"]["bias"] == pytest.approx(0.2, abs=0.03)
    assert outliers["correctness"]["reading"].startswith("Lenient: passes 32 more runs in 100")
    [solo] = staged.rows("from reviewer_bias where reviewer = 'solo@example.com'")
    assert (solo["n_shared"], solo["bias"], solo["is_outlier"]) == (0, None, False)


def test_users_are_compared_with_reviewers_and_counted_nowhere_else(stage):
    story = Story(calibration={"user_pass_at": {"stars": 4}})
    cases = {
        ("thumbs", 1, 0): "only_users_approve",
        ("thumbs", 0, 1): "only_reviewers_pass",
        ("thumbs", 1, 1): None,
        ("stars", 3, 1): "only_reviewers_pass",
        ("helpfulness", 1, 1): "only_reviewers_pass",
        ("correctness", 1, 0): "only_users_approve",
        ("seconds_read", 40, 0): None,
    }
    expected = {}
    for (key, score, verdict), difference in cases.items():
        run = story.reviewed(ann=verdict, bob=verdict)
        story.feedback(run, key, score, source="api")
        expected[run["id"]] = difference
    story.feedback(story.reviewed(ann=1, bob=0), "thumbs", 1, source="api")
    staged = stage(story).ingest()

    found = staged.rows("select run_id, difference from user_comparisons")

    assert dict(map(dict.values, found)) == expected
    assert staged.column("select sum(n_ratings) from reviewer_agreement") == [16]


@pytest.mark.slow
@pytest.mark.parametrize("n_reviewed", [0, 1])
def test_every_table_builds_on_next_to_nothing(stage, n_reviewed):
    story = Story()
    story.queue("Calibration", role="calibration", reviewers=2)
    for _ in range(n_reviewed):
        run = story.reviewed(queue="Calibration", ann=1, bob=0)
        story.feedback(run, "correctness", 1, source="model")
    staged = stage(story).ingest()

    names = [name for name, table in catalog().items() if table.subject == "calibration"]
    rows = {name: staged.rows(f"from {name}") for name in names}

    assert [row["alpha"] for row in rows["reviewer_agreement"]] == [None, None]
    assert [row["judge_version"] for row in rows["judge_agreement"]] == ["unknown"] * n_reviewed


def test_the_demo_s_harsh_reviewer_and_unclear_key_are_found(demo):
    truths = demo.truths

    outliers = demo.query("select key, reviewer, leaning from reviewer_bias where is_outlier")
    unclear = demo.query("select key from reviewer_agreement where verdict != 'reliable'")

    assert outliers == [(truths.harsh_key, truths.harsh_reviewer, "harsh")]
    assert unclear == [(truths.unreliable_key,)]
