"""The quality tables, and all that tells of a fall, on a simulated bad release."""

import re
from statistics import fmean

import pytest

from support.releases import Releases
from support.stage import Stage
from support.story import Story, days_ago
from support.webhook import serve_webhook


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with serve_webhook() as webhook:
        story = Releases(alerts={"to": [webhook.url]})
        with Stage(tmp_path_factory.mktemp("released"), story.scenario, story.policy) as staged:
            staged.ingest().steps("alerts", "warehouse", "report")
            staged.story, staged.webhook = story, webhook
            yield staged


def by_slice(staged, table, dimension, key="grounded"):
    query = f"from {table} where key = $key and dimension = $dimension"
    return {row["slice"]: row for row in staged.rows(query, key=key, dimension=dimension)}


def test_each_version_gets_its_true_rate_though_the_judge_misses_the_fall(released):
    versions = by_slice(released, "quality", "version")

    for name, truths in released.story.truths.items():
        row = versions[name]
        assert (row["n_runs"], row["n_reviewed"]) == (len(truths), len(truths) / 3)
        assert row["rate_low"] < fmean(truths) < row["rate_high"] < row["rate_low"] + 0.16
    assert versions["v2"]["judge_rate"] > versions["v2"]["rate_high"]


def test_every_dimension_that_runs_have_accounts_for_all_of_them(released):
    counts = released.rows(
        "select dimension, sum(n_runs) as n from quality where key = 'polite' group by all"
    )
    unjudged = by_slice(released, "quality", "all", "polite")["all"]

    assert dict(map(dict.values, counts)) == dict.fromkeys(["all", "week", "version", "tier"], 1200)
    assert (unjudged["judge_rate"], unjudged["rate"], unjudged["rate_high"]) == (None, 1, 1)


def test_the_fall_is_named_with_where_it_is_and_runs_that_show_it(released):
    fall = by_slice(released, "quality_changes", "version")["v2"]
    [since] = by_slice(released, "quality_changes", "since").values()

    assert (fall["baseline"], fall["verdict"], fall["concentrated_in"]) == (
        "v1",
        "worse",
        "tier free",
    )
    assert len(released.story.failed.intersection(fall["failing_run_ids"])) == 3
    assert (fall["rate_there"], fall["baseline_rate_there"]) == pytest.approx((0.35, 0.92), abs=0.1)
    assert since["verdict"] == "worse"
    assert str(days_ago(10).date()) <= since["slice"] <= str(days_ago(6).date())
    free, paid = map(by_slice(released, "quality_changes", "tier").get, ["free", "paid"])
    assert (free["verdict"], free["repeats_headline"], paid["repeats_headline"]) == (
        "worse",
        True,
        False,
    )
    assert released.column("select distinct verdict from quality_changes where key = 'polite'") == [
        "unclear"
    ]


def test_the_fall_comes_first_in_status_the_report_and_the_alerts(released):
    fall = by_slice(released, "quality_changes", "version")["v2"]
    status = released.goldgate("status").output
    report = (released.folder / "data" / "report.html").read_text("utf-8")
    alert = released.webhook.messages[0]

    assert status.split("Needs attention")[1].strip().startswith(fall["reading"])
    assert re.search("<h1>(.*?)</h1>", report)[1] == "Quality is down on grounded"
    assert re.search('id="attention".*?<b>(.*?)</b>', report, re.DOTALL)[1] == fall["reading"]
    assert "quality drop (grounded)" in alert["title"]
    for text in (status, report, alert["message"], released.goldgate("quality").output):
        assert fall["failing_run_ids"][0] in text


def test_a_comparison_gates_a_rollout(released):
    def compared(*arguments, exit_code):
        return released.goldgate("quality", "--compare", *arguments, exit_code=exit_code).output

    assert "it is worse on grounded" in compared("v1", "v2", exit_code=1)
    assert "Most of the fall is in tier free" in compared("v1", "v2", exit_code=1)
    assert "needs two versions" in compared("v2", "v2", exit_code=2)
    assert "not a number" in compared("v2", "v1", "--margin", "nan", exit_code=2)
    assert "v1 passes" in compared("v2", "v1", exit_code=0)
    assert "not ruled out on polite" in compared("v2", "v1", "--margin", "0.001", exit_code=1)
    assert "No run has the version 'v3'" in compared("v1", "v3", exit_code=2)
    assert "paid" in released.goldgate("quality", "--by", "tier").output


@pytest.mark.slow
def test_what_was_never_reviewed_moves_no_rate_and_rare_values_are_pooled(stage):
    story = Story(segments=["user"])
    story.queue("Sample", role="calibration")
    for number in range(60):
        run = story.run(age=3, metadata={"agent_version": "v1"})
        story.feedback(run, "correctness", int(number % 4 > 0), source="model")
        story.feedback(run, "correctness", int(number % 4 > 0), by="ann")
        story.item(run, ["ann"], "Sample")
    for number in range(300):  # The judge breaks, and yesterday's sample is still open.
        run = story.run(age=1, metadata={"agent_version": "v2", "user": f"u{number}"})
        story.feedback(run, "correctness", 0, source="model")
        if number < 30:
            story.item(run, [], "Sample")
    expired = story.reviewed(queue="Sample", age=3)
    story.scenario.runs.remove(expired)
    staged = stage(story).ingest()

    overall = by_slice(staged, "quality", "all", "correctness")["all"]
    assert (overall["rate"], overall["covered_share"]) == pytest.approx((0.75, 1 / 6), abs=0.01)
    assert by_slice(staged, "quality", "version", "correctness")["v2"]["rate"] is None
    change = by_slice(staged, "quality_changes", "version", "correctness")["v2"]
    assert (change["verdict"], change["more_reviews_needed"] > 0) == ("unclear", True)
    users = by_slice(staged, "quality", "user", "correctness")
    assert (len(users), users["(other)"]["n_runs"]) == (201, 101)
    assert users["unknown"]["n_reviewed"] == 61


@pytest.mark.slow
def test_with_no_sample_the_commands_say_what_is_missing(stage):
    story = Story()
    for version in ("v1", "v2"):
        story.reviewed(metadata={"agent_version": version})
    staged = stage(story).ingest()
    staged.steps("warehouse")

    shown = staged.goldgate("quality").output
    assert "unknown on correctness, helpfulness. No run is in the random sample" in shown
    assert "reviewers would pass" not in shown
    assert (
        "role: calibration"
        in staged.goldgate("quality", "--compare", "v1", "v2", exit_code=2).output
    )
    assert "No check has been answered" in staged.goldgate("queue", "checks").output
