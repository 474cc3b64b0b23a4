"""Failed runs, their modes, and where the judge is wrong, on one simulated workspace."""

import pytest
from ruamel.yaml import YAML

from goldgate.policy import Policy
from goldgate.quality.suggestions import commonest_phrases
from support.chat import serve_chat
from support.stage import Stage
from support.story import Story, uid

MODES = {"invented_figure": "A number from nowhere.", "rude": "It insults the user."}
INVENTED = "The total is made up, says jane@example.org."


def scripted(messages):
    task, notes = (message["content"] for message in messages)
    if "Propose" in task:
        return "Here:\n1. **Too slow**: It takes: too long.\n2. rude: Known already."
    if "made up" in notes:
        return "It is not rude.\nInvented figure"
    return "none" if "waited" in notes else "I cannot say."


def workspace(url):
    """The judge passes every long answer, and scores the rest rightly but under its pass mark."""
    rubric = {"correctness": {"scale": "binary", "judge": {"key": "grade", "min": 0, "max": 10}}}
    story = Story(rubric, failure_modes=MODES, judge={"model": {"name": "any", "base_url": url}})
    story.queue("Sample", role="calibration")
    for number in range(180):
        is_new, length = number >= 90, number % 3
        fails = number // 3 % 2 if is_new else number // 3 % 10 == 0
        run = story.run(
            number + 1,
            age=2 if is_new else 4,
            metadata={"agent_version": "new" if is_new else "old"},
            outputs={"answer": "word " * (1 + 20 * length)},
        )
        grade = 10 if length == 2 else 1 if fails else 4
        story.feedback(run, "grade", grade, source="model", comment="Looks thorough.")
        story.feedback(
            run, "correctness", int(not fails), by="ann", comment=INVENTED if fails else None
        )
        story.item(run, ["ann"], "Sample")
    notes = {"labelled": INVENTED, "slow": "I waited far too long", "odd": "Spent far too long"}
    for name, note in notes.items():
        run = story.reviewed(name, ann=0, bob=0)
        story.feedback(run, "note", value=note, by="bob")
        if name == "labelled":
            story.feedback(run, "failure_mode", value="Rude", by="ann")
            story.feedback(run, "corrected_output.final", value="Sorry.", by="lead")
    return story


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    asked = []
    with serve_chat(lambda messages: asked.append(messages) or scripted(messages)) as url:
        story = workspace(url)
        with Stage(tmp_path_factory.mktemp("failures"), story.scenario, story.policy) as staged:
            staged.ingest().steps("failure_labels", "warehouse")
            staged.asked, staged.policy = asked, story.policy
            yield staged


def test_a_reviewer_s_label_comes_before_the_model_s(staged):
    failures = {row["run_id"]: row for row in staged.rows("from failures")}

    def labels(name):
        row = failures[uid("run", name)]
        return row["modes"], row["labelled_by"]

    assert len(failures) == 9 + 45 + 3
    assert labels("labelled") == (["rude"], "reviewer")
    assert labels(1) == (["invented_figure"], "model")
    assert (labels("slow"), labels("odd")) == (([], "model"), ([], None))
    assert "made up" in str(staged.asked)
    assert "jane@" not in str([failures, staged.asked])
    assert staged.steps("failure_labels")["failure_labels"].metadata == {"labelled": 0}


def test_a_mode_s_share_is_from_the_sample_and_an_untested_one_stands_out(staged):
    common, rude = staged.rows("from failure_modes order by mode")

    assert common["share_low"] < common["share"] == pytest.approx(54 / 180)
    assert [each["share"] for each in common["by_version"]] == pytest.approx([0.1, 0.5])
    assert (common["trend"], common["n_examples"]) == ("rising", 0)
    assert (rude["n_runs"], rude["share"], rude["n_examples"]) == (1, 0, 1)
    [finding] = staged.column("select finding from attention where kind = 'untested_failure'")
    assert finding.startswith("invented_figure is in 54 failed runs")
    assert staged.column("select is_used from feedback_usage where key = 'failure_mode'") == [True]
    listed = staged.goldgate("failures", "--mode", "rude").output
    assert "50.0% (39.9 to 60.1) in new" in listed
    assert (uid("run", "labelled") in listed, uid("run", "slow") in listed) == (True, False)


def test_suggestions_are_a_policy_to_paste_or_else_only_phrases(staged, tmp_path):
    proposed = YAML(typ="safe", pure=True).load(staged.goldgate("failures", "suggest").output)
    modelless = tmp_path / "goldgate.yaml"
    YAML(typ="safe", pure=True).dump(
        staged.policy | {"judge": None, "data_dir": str(staged.folder / "data")}, modelless
    )
    phrases = staged.goldgate("failures", "suggest", GOLDGATE_POLICY=str(modelless)).output

    accepted = Policy.model_validate(staged.policy | proposed)
    assert accepted.failure_modes == {"too_slow": "It takes: too long."}
    assert "only the commonest phrases" in phrases
    assert "far too long" in phrases


def test_a_common_phrase_is_whole_and_holds_no_stand_in():
    notes = ["Invented a date not in the sources. Told [NAME_bcdfghjkmn] [NAME_bcdfghjkmp]"] * 3
    notes += ["Wrong language, xbcdfghjkmn@redacted.example.net says", "In the wrong language"]

    assert commonest_phrases(notes) == [
        ("invented a date not in the sources", 3),
        ("wrong language", 2),
    ]


def test_a_judge_that_favours_long_answers_shows_and_a_worse_version_is_not_blamed(staged):
    verdicts = dict(map(dict.values, staged.rows("select slice, verdict from judge_slices")))

    assert (verdicts["long"], verdicts["short"]) == ("favoured", "penalised")
    assert (verdicts["old"], verdicts["new"]) == ("unclear", "unclear")


def test_a_better_cut_off_is_offered(staged):
    [judge] = staged.rows("from judge_agreement")

    assert (judge["cut_off"], judge["cut_off_agreement"]) == pytest.approx((0.4, 0.9))
    assert "cut-off at 0.4" in judge["reading"]


def test_disagreements_go_both_ways_with_their_text(staged):
    found = {row["run_id"]: row for row in staged.rows("from judge_disagreements")}
    missed, harsh = found[uid("run", 3)], found[uid("run", 4)]

    assert (missed["direction"], harsh["direction"]) == ("only_judge_passes", "only_people_pass")
    assert (missed["is_in_sample"], missed["judge_comment"]) == (True, "Looks thorough.")
    assert ("word word" in missed["outputs"], "made up" in missed["notes"][0]) == (True, True)


@pytest.mark.slow
def test_the_model_reads_the_notes_in_a_file_of_ratings(stage):
    with serve_chat(scripted) as url:
        policy = {
            "files": [{"path": "ratings.csv"}],
            "rubric": {"correctness": {"scale": "binary"}},
            "failure_modes": MODES,
            "judge": {"model": {"name": "any", "base_url": url}},
        }
        staged = stage(Story())
        rows = "item,rater,key,score,comment\n1,ann,correctness,0,The total is made up\n"
        (staged.folder / "ratings.csv").write_text(rows)
        staged.use_policy(policy)
        staged.ingest().steps("failure_labels")

    assert staged.column("select modes from failures") == [["invented_figure"]]
