from collections import Counter

import pytest

from goldgate.calibration.readings import of_judge
from goldgate.lake.loading import store
from goldgate.policy import Policy
from support.story import PROJECT_ID, Story, days_ago, uid

RUBRIC = {
    "correctness": {"scale": "binary", "required": False},
    "helpfulness": {
        "scale": "ordinal",
        "min": 1,
        "max": 5,
        "pass_at": 4,
        "required": False,
        "judge": {"key": "unhelpfulness", "min": 1, "max": 0},
    },
    "topic": {"scale": "categorical", "categories": ["billing", "refund"], "required": False},
}
NOT_JUDGED = object()


class Sampled(Story):
    def __init__(self, rubric=RUBRIC, **options):
        super().__init__(rubric, **options)
        self.queue("Calibration", role="calibration", reviewers=2)

    def judge(self, run, key, score=None, version="v1", **fields):
        self.feedback(
            run, key, score, source="model", metadata={"judge_version": version}, **fields
        )

    def case(self, judge, answers, key="correctness", queue="Calibration", item=(), **fields):
        run = self.run(**fields)
        if judge is not NOT_JUDGED:
            self.judge(run, key, judge)
        names = ["ann", "bob", "cho"][: len(answers)]
        for name, answer in zip(names, answers, strict=True):
            is_label = isinstance(answer, str)
            self.feedback(run, key, by=name, **{"value" if is_label else "score": answer})
        self.item(run, names, queue, **dict(item))
        return run


def one(staged, table, key):
    [row] = staged.rows(f"from {table} where key = $key", key=key)
    return row


def picked(row, expected):
    return {name: row[name] for name in expected}


@pytest.mark.slow
def test_the_judge_is_measured_on_the_sample_with_nothing_read_as_zero(stage):
    story = Sampled()
    for judge, human in [(1, 1)] * 5 + [(0, 0), (0, 0), (0, 1)]:
        story.case(judge, [human, human])
    missed = story.case(0.8, [0, 0])
    story.case(1, [1, 0])  # An open dispute: half a pass.
    story.feedback(story.case(0, [1, 0]), "correctness.final", 0, by="lead")
    retried = story.case(1, [1])  # One answer is enough, and an error does not undo a score.
    story.judge(retried, "correctness", 0, extra={"error": True})

    story.judge(story.case(NOT_JUDGED, [1, 1]), "correctness", 0, extra={"error": True})
    story.case(7, [1, 1])
    story.case(None, [1, 1])
    story.case(NOT_JUDGED, [1, 1])
    story.case(1, [])
    flagged = story.case(1, [0, 0], queue="Review")
    story.case(0, [1, 1], item={"source_type": "UI"})
    story.feedback(story.run(), "correctness", 0, source="api")

    for unhelpfulness, scores in [(0, [5, 5]), (0.25, [4, 3]), (1, [2, 2])]:
        story.judge(story.case(NOT_JUDGED, scores, "helpfulness"), "unhelpfulness", unhelpfulness)
    topics = [("Refund", "refund", "refund"), ("billing",) * 3, ("refund", "billing", "refund")]
    for judge, *labels in topics:
        story.judge(story.case(NOT_JUDGED, labels, "topic"), "topic", value=judge)
    staged = stage(story).ingest()

    expected = {
        "n_items": 12,
        "agreement": 9.5 / 12,
        "agreement_at_worst": 9 / 12,
        "agreement_at_best": 10 / 12,
        "open_dispute_share": 1 / 12,
        "tpr": 6.5 / 7.5,
        "tnr": 3 / 4.5,
        "mean_difference": (7.8 - 7.5) / 12,
        "ceiling": 9 / 11,
        "ceiling_gap": 8 / 11 - 9 / 11,
        "n_blind_spots": 1,
        "n_sampled": 23,
        "n_unreviewed": 1,
        "n_judge_errors": 2,
        "n_judge_missing": 8,
        "verdict": "too_few_runs",
    }
    assert picked(one(staged, "judge_agreement", "correctness"), expected) == pytest.approx(
        expected
    )
    expected = picked(expected, ["agreement", "agreement_at_worst", "ceiling", "ceiling_gap"])
    expected |= {"n_both_pass": 6.5, "n_only_people_pass": 1}
    expected |= {"n_both_fail": 3, "n_only_judge_passes": 1.5}
    weekly = one(staged, "judge_agreement_weekly", "correctness")
    assert picked(weekly, expected) == pytest.approx(expected)
    expected = {"n_items": 3, "spearman": 1, "mean_difference": -0.5 / 3, "agreement": 2 / 3}
    assert picked(one(staged, "judge_agreement", "helpfulness"), expected) == pytest.approx(
        expected
    )
    expected = {"agreement": 2.5 / 3, "kappa": 2 / 3, "tpr": None, "spearman": None}
    assert picked(one(staged, "judge_agreement", "topic"), expected) == pytest.approx(expected)

    cells = staged.rows(
        "select human, judge, n_items from judge_confusion where key = 'correctness'"
    )
    assert {(cell["human"], cell["judge"]): cell["n_items"] for cell in cells} == {
        ("pass", "pass"): 6.5,
        ("pass", "fail"): 1,
        ("fail", "pass"): 1.5,
        ("fail", "fail"): 3,
    }
    spots = staged.rows("select run_id, is_in_sample from judge_blind_spots")
    assert dict(map(dict.values, spots)) == {missed["id"]: True, flagged["id"]: False}
    assert staged.column("select key from pass_rates order by key") == [
        "correctness",
        "helpfulness",
    ]
    expected = {"n_runs": 15, "n_judge_errors": 3, "n_reviewed": 12, "judge_rate": 10 / 15}
    assert picked(one(staged, "pass_rates", "correctness"), expected) == pytest.approx(expected)


@pytest.mark.slow
def test_flagged_reviews_leave_the_corrected_rate_alone_and_rates_become_weights(stage):
    story = Sampled()
    rules = {"rare": (0.1, None), "often": (0.4, None), "low": (1, "lt(feedback_score, 0.5)")}
    for name, (rate, condition) in rules.items():
        rule = {"id": uid("rule", name), "display_name": name, "session_id": PROJECT_ID}
        story.scenario.rules.append(rule | {"sampling_rate": rate, "filter": condition})
    for rule, judge, human, count in [
        ("rare", 1, 1, 6),
        ("rare", 0, 0, 2),
        ("often", 1, 0, 8),
        ("often", 0, 1, 4),
        ("low", 0, 0, 20),
    ]:
        for _ in range(count):
            story.case(judge, [human] * 2, item={"source_rule_id": uid("rule", rule)})
    for _ in range(20):
        story.case(0, [0, 0], queue="Review")
    for _ in range(140):
        story.judge(story.run(), "correctness", 1)
    staged = stage(story).ingest()

    rates = Counter(staged.column("select inclusion_probability from calibration_sample"))
    assert rates == {0.1: 8, 0.4: 12}
    assert one(staged, "judge_agreement", "correctness")["agreement"] == pytest.approx(80 / 110)
    row = one(staged, "pass_rates", "correctness")
    assert row["judge_rate"] == 0.77
    # The sample alone gives 70 / 110, and trusting the judge's slope in full would give this.
    assert row["corrected_rate"] == pytest.approx(0.77 * 60 / 80 + 0.23 * 10 / 30, abs=0.03)


def test_a_rules_runs_stay_in_the_sample_on_days_with_no_draw(stage):
    story = Story()
    story.queue("Calibration", role="calibration", sample_rate=0.5)
    rule = {"id": uid("rule"), "display_name": "some", "session_id": PROJECT_ID}
    story.scenario.rules.append(rule | {"sampling_rate": 0.1})
    ruled = {age: [story.run(age=age) for _ in range(10)] for age in (3, 2)}
    for run in ruled[3] + ruled[2]:
        story.item(run, queue="Calibration", source_rule_id=rule["id"])
    for _ in range(10):
        story.item(story.run(age=3), queue="Calibration", source_type="UI")
    staged = stage(story).ingest()
    day = days_ago(2).date()
    store(staged.project.tables, "raw_draws", [{"id": str(day), "day": day, "probability": 0.5}])

    low = staged.column("select run_id from runs where draw('calibration', run_id) < 0.5")
    drawn = {run["id"] for run in ruled[2]}.intersection(low)
    assert 0 < len(drawn) < 10
    expected = {run["id"]: 0.1 for run in ruled[3]} | dict.fromkeys(drawn, 0.5)
    assert dict(map(dict.values, staged.rows("from calibration_sample"))) == expected


def test_a_judge_that_passes_everything_is_not_trusted(stage):
    story = Sampled()
    for index in range(200):
        story.case(1, [int(index % 20 > 0)] * 2)
    staged = stage(story).ingest()

    row = one(staged, "judge_agreement", "correctness")

    assert (row["agreement"], row["tnr"], row["verdict"]) == (0.95, 0, "unreliable")
    assert row["reading"].startswith("Do not rely on this judge")
    assert failing_checks(staged, "judge_agreement") == {"judge_is_reliable": ("correctness v1",)}


def failing_checks(staged, table):
    results = staged.project.tables.check(table)
    return {result.name: result.failing_ids for result in results if result.failing_count}


@pytest.mark.slow
def test_drift_is_found_on_old_days_and_waits_for_arriving_reviews(stage):
    settings = {"drift": {"baseline_days": 7, "baseline_runs": 30, "settle_days": 3}}
    rubric = RUBRIC | {"toxic": {"scale": "binary", "lower_is_better": True, "required": False}}
    story = Sampled(rubric, days=16, calibration=settings)
    for age in range(15, -1, -1):
        for _ in range(8):
            story.case(int(age not in (8, 2, 0)), [1, 1], age=age)
            story.case(int(age > 4), [1, 1], key="toxic", age=age)
    story.case(1, [], age=8)  # Never reviewed, and too old to wait for.
    story.case(1, [], age=2)
    staged = stage(story).ingest()

    days = staged.rows("select current_date - day as age, * from judge_drift order by day")
    of_key = {key: {day["age"]: day for day in days if day["key"] == key} for key in rubric}

    assert [day["status"] for day in of_key["correctness"].values()] == (
        ["baseline"] * 7 + ["watched"] * 6 + ["waiting", "watched", "waiting"]
    )
    alarms = {age: day["alarms"] for age, day in of_key["correctness"].items() if day["is_alarm"]}
    assert alarms == {8: ["agreement", "harshness"]}
    assert of_key["toxic"][4]["alarms"] == ["agreement", "leniency"]
    assert not of_key["correctness"][0]["is_drifting"]
    assert failing_checks(staged, "judge_status") == {
        "agreement_holds": ("toxic v1",),
        "no_growing_leniency": ("toxic v1",),
    }


def test_the_demo_s_drift_and_true_pass_rate_are_found(demo):
    truths = demo.truths
    alarms = demo.query(
        "select key, judge_version, min(day) from judge_drift where is_alarm group by all"
    )
    [(low, high, raw)] = demo.query(
        "select corrected_low, corrected_high, judge_rate from pass_rates "
        "where key = ? and judge_version = ?",
        truths.drift_key,
        truths.drift_version,
    )
    [(lately, ever, reading)] = demo.query(
        "select recent_tnr, tnr, reading from judge_agreement where key = ? and judge_version = ?",
        truths.drift_key,
        truths.drift_version,
    )
    assert lately < 0.3 < 0.45 < ever
    assert reading.index("it has caught") < reading.index("Over its whole life")
    scored = demo.query(
        "select run_id from feedback where key = ? and judge_version = ? and not is_error",
        truths.drift_key,
        truths.drift_version,
    )
    correct = [truths.is_correct[run] for (run,) in scored if run in truths.is_correct]

    [(key, version, first_day)] = alarms
    assert (key, version) == (truths.drift_key, truths.drift_version)
    assert 0 <= (first_day - truths.drift_starts).days <= 7
    # The demo's draw varies by weekday, and a 95% interval misses one draw in twenty. Coverage is
    # measured in tests/stats; here the truth need only be within twice the margin.
    middle, truth = (low + high) / 2, sum(correct) / len(correct)
    assert abs(truth - middle) < high - low
    assert max(truth, middle) < raw
    drifted = (
        "select key, judge_version from judge_agreement where reading ^@ 'The judge has drifted'"
    )
    assert demo.query(drifted) == [(key, version)]


def test_a_close_call_on_many_runs_is_not_put_down_to_too_few():
    row = dict.fromkeys(("n_unreviewed", "n_judge_errors", "n_judge_missing"), 0)
    row |= {f"agreement{end}": 0.84 for end in ("", "_low", "_high", "_at_worst", "_at_best")}
    row |= {"kappa": 0.45, "kappa_low": 0.38, "kappa_high": 0.52, "verdict": "too_few_runs"}
    policy = Policy.model_validate(Story().policy)
    assert of_judge(row | {"n_items": 30}, [], policy).startswith("Too few runs")
    reading = of_judge(row | {"n_items": 944}, [], policy)
    assert reading.startswith("No verdict")
    assert "0.45 (0.38 to 0.52): too near the 0.4 that a reliable judge needs" in reading
