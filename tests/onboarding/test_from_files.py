"""Ratings files through the lake and the review rules, alone and beside LangSmith."""

import os
from contextlib import contextmanager
from unittest.mock import Mock

import duckdb
import pandas as pd
import pytest
from click.testing import CliRunner

from goldgate.cli import main
from goldgate.datasets.publication import publish
from goldgate.errors import UsageError
from goldgate.graph import GATE, ancestors, run_steps
from goldgate.ingest.files import ahead
from goldgate.ingest.files.loading import read_files
from goldgate.ingest.files.ratings import read_ratings
from goldgate.onboarding.effects import unused_feedback
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.steps import Run
from support import golden

HEADER = "id,question,answer,version,comment,Ann,Bob,gpt-judge\n"
LINES = [
    f"t{n},Ask {n},Reply {n},v{n % 2},{'Too curt' * (n == 0)},{a},{b},{int(n % 4 > 0)}\n"
    for n in range(12)
    for a, b in [("no", "no") if n % 4 == 0 else ("yes", "no" if n == 1 else "yes")]
]


def goldgate(folder, *arguments):
    """With no address and no key."""
    environment = {name: None for name in os.environ if name.startswith("LANGSMITH_")}
    environment["GOLDGATE_POLICY"] = str(folder / "goldgate.yaml")
    result = CliRunner().invoke(main, arguments, env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@contextmanager
def read(folder):
    with Project(load_policy(folder / "goldgate.yaml")) as project:
        run_steps(Run(project), ancestors(GATE))
        yield lambda sql: project.tables.query(sql).fetchall()


@pytest.mark.slow
def test_a_file_and_its_edits_go_through_the_same_rules(tmp_path):
    file = tmp_path / "labels.csv"
    file.write_text(HEADER + "".join(LINES))
    goldgate(tmp_path, "init", "--from", str(file))
    states = "select run_id, coalesce(hold_reason, 'example') from review_states"
    with read(tmp_path) as query:
        held = dict(query(states))
        assert [held[f"t{n}"] for n in range(3)] == ["needs_correction", "disputed", "example"]
        assert query("select run_id, note from notes") == [("t0", "Too curt")]
        assert query("select count(*) from calibration_sample") == [(0,)]
        [(cause,)] = query("select cause from unmeasured_judges")
        assert "random sample" in cause

    policy = tmp_path / "goldgate.yaml"
    policy.write_text(policy.read_text().replace("random_sample: false", "random_sample: true"))
    edited = [LINES[0], LINES[1].replace("no", "yes"), LINES[3].replace("yes,1", "5,1"), *LINES[4:]]
    file.write_text(HEADER + "".join(edited))
    with read(tmp_path) as query:
        held = dict(query(states))
        assert [held.get(f"t{n}") for n in (1, 2, 3)] == ["example", None, "run_incomplete"]
        assert query("select alpha from reviewer_agreement") == [(1,)]
        assert query("select judge_version, n_items, agreement from judge_agreement") == [
            ("gpt-judge", 11, 1)
        ]
        [(reason,)] = query("select reason from rejected_records")
        assert reason.startswith("labels.csv, row 4: the rating under Bob is not on the binary")
        assert query("select count(*) from feedback_history where change = 'edited'") == [(1,)]
        stored = query("select count(*) from raw_ratings")
    with read(tmp_path) as query:
        assert query("select count(*) from raw_ratings") == stored


def drafted(folder, text, *options):
    (file := folder / "labels.csv").write_text(text)
    goldgate(folder, "init", "--from", str(file), *options)
    policy = load_policy(folder / "goldgate.yaml")
    found = read_ratings(policy.files[0], folder, policy.rubric)
    assert found.faults.empty
    return policy, {(r.key, r.rater, r.kind) for r in found.ratings.itertuples()}


@pytest.mark.parametrize(
    "header",
    [
        "ann_is_right,bob_is_right,ann_tone,bob_tone",
        "Is right: Ann,Is right: Bob,Tone: Ann,Tone: Bob",
    ],
)
def test_init_tells_raters_from_keys_in_one_header(tmp_path, header):
    policy, said = drafted(tmp_path, f"id,{header}\n1,1,1,4,5\n2,0,1,3,3\n3,0,0,2,2\n")
    assert {key: rules.scale for key, rules in policy.rubric.items()} == {
        "is_right": "binary",
        "tone": "ordinal",
    }
    assert {rater for _, rater, _ in said} == {"ann", "bob"}


@pytest.mark.parametrize(
    ("header", "raters"),
    [
        ("ann_tone,bob_tone,avg_tone,ann_fit,bob_fit,avg_fit", {"ann", "bob"}),
        ("Tone (Ann),Tone (Bob),Tone (final),Fit (Ann),Fit (Bob),Fit (final)", {"ann", "bob"}),
        ("tone_ann,tone_bob,tone_avg", {"tone_ann", "tone_bob"}),
        ("ann_draft,bob_draft,cy_draft,ann_final,bob_final,cy_final", {"ann", "bob", "cy"}),
    ],
)
def test_init_takes_no_key_s_average_for_a_reviewer(tmp_path, header, raters):
    rows = ["1,5,5,5,1,1,1", "2,2,4,3,5,5,5", "3,1,1,1,3,3,3"]
    cut = [row[: 2 * len(header.split(",")) + 1] for row in rows]
    _, said = drafted(tmp_path, "\n".join([f"id,{header}", *cut]))
    assert {rater for _, rater, _ in said} == raters


def test_init_finds_a_judge_s_column_beside_each_key_s(tmp_path):
    text = "id,right,tone,right_judge,tone_judge\n1,1,4,1,5\n2,0,3,1,3\n3,0,2,0,2\n"
    assert drafted(tmp_path, text)[1] == {
        (key, *rater)
        for key in ("right", "tone")
        for rater in (("unnamed", "reviewer"), ("judge", "judge"))
    }


@pytest.mark.parametrize(
    ("columns", "judged"),
    [
        ("ok,gpt_judge", {("ok", "gpt_judge")}),
        ("ok,tone,Tone (LLM)", {("tone", "LLM")}),
        ("ok,tone,gpt-4o", {("gpt-4o", "gpt-4o")}),
        ("ok,llm_was_polite", set()),
    ],
)
def test_init_finds_a_judge_s_column_on_reviewers_rows(tmp_path, columns, judged):
    rows = [f"{n},{who}" + f",{n % 2}" * len(columns.split(",")) for n in range(6) for who in "AB"]
    _, found = drafted(tmp_path, "\n".join([f"id,reviewer,{columns}", *rows]))
    assert {(key, rater) for key, rater, kind in found if kind == "judge"} == judged


def test_init_takes_no_measurement_prose_or_average_for_a_rater(tmp_path):
    text = (
        "id,ann,bob,Average,judge_score,judge_reasoning,latency_ms\n"
        "1,1,1,1,yes,It is right,120\n2,0,1,0.5,no,It is wrong,340\n"
    )
    policy, said = drafted(tmp_path, text)
    assert policy.files[0].ignore == ("Average", "judge_reasoning", "latency_ms")
    assert policy.rubric["score"].scale == "binary"
    assert said == {
        ("score", "ann", "reviewer"),
        ("score", "bob", "reviewer"),
        ("score", "judge", "judge"),
    }


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("id,reviewer,Clinic,ok", ["{n},ann,{place},{ok}", "{n},bob,{place},{ok}"]),
        ("id,reviewer,Clinic,key,score", ["{n},ann,{place},ok,{ok}"]),
        ("id,Clinic,ann,bob", ["{n},{place},{ok},{ok}"]),
    ],
)
def test_init_takes_a_column_that_describes_the_items_for_a_segment(tmp_path, header, rows):
    items = [
        {"n": n, "place": ("north", "south")[n % 2], "ok": "yes" if n % 3 else "no"}
        for n in range(30)
    ]
    (file := tmp_path / "labels.csv").write_text(
        "\n".join([header, *(row.format_map(item) for item in items for row in rows)])
    )
    goldgate(tmp_path, "init", "--from", str(file))
    policy = load_policy(tmp_path / "goldgate.yaml")
    assert (policy.segments, len(policy.rubric), policy.files[0].ignore) == (("Clinic",), 1, ())


@pytest.mark.slow
def test_a_column_that_has_become_a_segment_is_no_longer_offered_to_the_rubric(tmp_path):
    (tmp_path / "labels.csv").write_text("id,reviewer,Clinic,ok\n1,ann,north,yes\n")
    policy = "files: [{path: labels.csv}]\nrubric: {ok: {scale: binary}}\n"
    (tmp_path / "goldgate.yaml").write_text(policy)
    with read(tmp_path), Project(load_policy(tmp_path / "goldgate.yaml")) as project:
        assert "'Clinic'" in unused_feedback(project)[0]
    (tmp_path / "goldgate.yaml").write_text(policy + "segments: [clinic]")
    with Project(load_policy(tmp_path / "goldgate.yaml")) as project:
        assert unused_feedback(project) == []


def test_the_lake_stores_only_what_changed_in_the_files(tmp_path):
    def load(rows, policy="files: [{path: labels.csv}]"):
        (tmp_path / "labels.csv").write_text("id,ann\n" + rows)
        (tmp_path / "goldgate.yaml").write_text(policy + "\nrubric: {ok: {scale: binary}}")
        with Project(load_policy(tmp_path / "goldgate.yaml")) as project:
            counts = read_files(project)
            live = "select run_id, score, is_edited from live(raw_ratings) order by all"
            return counts.stored, counts.deleted, project.tables.query(live).fetchall()

    assert load("a,1\nb,1\n") == (2, 0, [("a", 1, False), ("b", 1, False)])
    assert load("b,1\na,1\n") == (0, 0, [("a", 1, False), ("b", 1, False)])
    assert load("a,0\nc,1\n") == (2, 1, [("a", 0, True), ("c", 1, False)])
    assert load("", "project: app\nstart_date: 2026-01-01") == (0, 2, [])


@pytest.mark.slow
def test_init_and_the_doctor_each_read_the_file_once(tmp_path, monkeypatch):
    (file := tmp_path / "labels.csv").write_text("id,reviewer,ok,gpt_judge,cost\n1,ann,yes,1,2\n")
    monkeypatch.setattr("pandas.read_csv", read_csv := Mock(wraps=pd.read_csv))
    goldgate(tmp_path, "init", "--from", str(file))
    assert read_csv.call_count == 1
    file.write_text("id,reviewer,ok,Clinic\n1,ann,yes,north\n")
    goldgate(tmp_path, "run")
    read_csv.reset_mock()
    assert "'Clinic'" in goldgate(tmp_path, "doctor")
    assert read_csv.call_count == 1


def test_labels_that_one_reviewer_gives_are_no_segment(tmp_path):
    rows = "".join(f"{n},ann,{('curt', 'warm')[n % 2]}\n" for n in range(30))
    policy, _ = drafted(tmp_path, "id,reviewer,style\n" + rows)
    assert (policy.segments, list(policy.rubric)) == ((), ["style"])


def test_one_slip_of_the_finger_does_not_set_the_scale(tmp_path):
    rows = "".join(f"{n},{1 + n % 5}\n" for n in range(120))
    (file := tmp_path / "labels.csv").write_text(f"id,ann\n{rows}120,44\n")
    goldgate(tmp_path, "init", "--from", str(file))
    assert load_policy(tmp_path / "goldgate.yaml").rubric["score"].max == 5
    assert "row 122" in goldgate(tmp_path, "doctor")


def test_init_can_be_told_what_it_would_otherwise_stop_for(tmp_path):
    text = "Date,Who,Case,Helpful\n01/02/2026,ann,a,5 - Great\n01/02/2026,bob,a,1 - Bad\n"
    options = ("--column", "item=Case", "--column", "rater=Who", "--day-first")
    policy, said = drafted(tmp_path, text, *options)
    assert (policy.rubric["Helpful"].max, policy.files[0].day_first, len(said)) == (5, True, 2)


@pytest.mark.slow
def test_a_lead_settles_a_dispute_in_a_file(tmp_path):
    rows = ["ann,ok,1", "bob,ok,0", "lead@example.com,OK.final,yes"]
    drafted(tmp_path, "id,output,rater,key,score\n" + "".join(f"1,Hi,{row}\n" for row in rows))
    with (tmp_path / "goldgate.yaml").open("a") as policy:
        policy.write("leads: [lead@example.com]\n")
    with read(tmp_path) as query:
        assert query("select state, hold_reason from review_states") == [("adjudicated", None)]
        assert query("select reviewer from reviews order by all") == [("ann",), ("bob",)]


@pytest.mark.parametrize("key_column", ["", "key,"])
def test_a_lead_has_a_column_in_a_wide_file_and_is_no_reviewer(tmp_path, key_column):
    key, file = "ok," * bool(key_column), tmp_path / "labels.csv"
    finals = "ok.final Kim@example.com,kim@example.com: Corrected Output (final)"
    rows = f"1,Hi,{key}yes,no,yes,\n2,Go away,{key}no,no,,Welcome back.\n"
    file.write_text(f"id,output,{key_column}Ann,Bob,{finals}\n{rows}")
    (tmp_path / "goldgate.yaml").write_text(
        "files: [{path: labels.csv}]\nrubric: {ok: {scale: binary}}\nleads: [kim@example.com]\n"
    )
    with read(tmp_path) as query:
        assert query("select distinct reviewer from reviews order by all") == [("ann",), ("bob",)]
        assert query("select is_corrected, 'Welcome' in reference_outputs::text from examples") == [
            (False, False),
            (True, True),
        ]

    policy = load_policy(tmp_path / "goldgate.yaml")
    for nameless in ("ok.final", "OK (final)", "correct.final kim@example.com"):
        file.write_text(f"id,{key_column}Ann,{nameless}\n1,{key}yes,no\n")
        with pytest.raises(UsageError, match=r"as in `ok\.final lead@example\.com`"):
            read_ratings(policy.files[0], tmp_path, policy.rubric)


def test_a_numbered_version_is_no_question_and_a_numbered_fact_is_doubted(tmp_path):
    rows = [
        f"{n},{who},1.{9 + n % 2},2,{n % 5 + 1},{n % len(who)}\n"
        for n in range(30)
        for who in ("al", "bo")
    ]
    rows[0] = rows[0].replace(",0\n", ",1\n")
    header = "id,reviewer,Prompt version,rubric_version,turn,ok\n"
    policy, _ = drafted(tmp_path, header + "".join(rows))

    items = read_ratings(policy.files[0], tmp_path, policy.rubric).items
    lines = (tmp_path / "goldgate.yaml").read_text().splitlines()
    assert (set(items["version"]), set(policy.rubric)) == ({"1.9", "1.10"}, {"turn", "ok"})
    assert [line.split()[0] for line in lines if "never differ" in line] == ["turn:"]


def test_a_file_that_changes_after_it_was_parsed_ahead_is_read_again(tmp_path):
    file = tmp_path / "labels.csv"
    file.write_text("id,ann\n1,1\n")
    (tmp_path / "goldgate.yaml").write_text(
        "files: [{path: labels.csv}]\nrubric: {ok: {scale: binary}}\n"
    )
    with Project(load_policy(tmp_path / "goldgate.yaml")) as project:
        ahead.begin_reading(project)
        ahead._begun[project][1].result()
        file.write_text("id,ann\n1,0\n")

        read_files(project)

        assert project.tables.value("select list(score) from raw_ratings") == [0]


def test_a_slip_is_not_blamed_on_the_policy(tmp_path):
    (tmp_path / "labels.csv").write_text("id,reviewer,ok,tone\n1,ann,yes,44\n")
    (tmp_path / "goldgate.yaml").write_text(
        "files: [{path: labels.csv}]\n"
        "rubric:\n  ok: {scale: binary}\n"
        "  tone: {scale: ordinal, min: 1, max: 5, pass_at: 4, tolerance: 1}\n"
    )
    with read(tmp_path) as query:
        assert query("select key, outcome, policy_line from feedback_usage order by key") == [
            ("ok", "beside_unreadable", None),
            ("tone", "set_aside", None),
        ]


def test_ctrl_c_in_a_step_is_no_failure_of_the_job(tmp_path, monkeypatch):
    (tmp_path / "labels.csv").write_text("id,ann\n1,1\n")
    (tmp_path / "goldgate.yaml").write_text(
        "files: [{path: labels.csv}]\nrubric: {ok: {scale: binary}}\n"
    )
    interrupted = Mock(side_effect=RuntimeError("Query interrupted"))
    monkeypatch.setattr("goldgate.ingest.files.loading.ratings_by_file", interrupted)

    with pytest.raises(AssertionError, match=r"^\s*Aborted!"):
        goldgate(tmp_path, "run")


@pytest.mark.slow
def test_an_audit_says_what_left_the_exports(tmp_path):
    file, rows = tmp_path / "labels.csv", [f"{n},Ask {n},Reply {n},yes\n" for n in range(40)]
    file.write_text("id,question,answer,ann\n" + "".join(rows))
    (tmp_path / "goldgate.yaml").write_text(
        "files: [{path: labels.csv}]\nrubric: {ok: {scale: binary}}\n"
    )
    goldgate(tmp_path, "run")
    file.write_text("id,question,answer,ann\n" + "".join(rows[:10]))
    with read(tmp_path):
        assert goldgate(tmp_path, "audit", "--yes").endswith("removed from the exports: 30.\n")


def test_a_failure_mode_needs_no_text_beside_it(tmp_path):
    (tmp_path / "labels.csv").write_text("id,reviewer,ok,mode\n1,Ann,no,made_up\n2,Ann,no,Zoltan\n")
    (tmp_path / "goldgate.yaml").write_text(
        "files: [{path: labels.csv}]\nrubric: {ok: {scale: binary}}\n"
        "failure_modes: {made_up: It invents a fact.}\n"
    )
    with read(tmp_path) as rows:
        assert rows("select run_id, modes from failures order by all") == [
            ("1", ["made_up"]),
            ("2", []),
        ]
        assert rows("from feedback where value ilike '%zoltan%'") == []
        assert rows("select distinct status, latency_seconds from runs") == [(None, None)]


@pytest.mark.slow
def test_versions_in_no_known_order_are_compared_and_raise_no_alarm(tmp_path):
    lines = [f"{n},{'blue' if n < 40 else 'green'},{int(n < 45)},{int(n < 50)}" for n in range(80)]
    drafted(tmp_path, "\n".join(["id,version,Ann,judge", *lines]), "--random-sample")
    assert "It is not known which version is the latest" in goldgate(tmp_path, "run")
    assert "worse" in goldgate(tmp_path, "quality")


def test_an_id_that_is_personal_is_replaced(tmp_path):
    (file := tmp_path / "labels.csv").write_text("id,ann\nmia@example.org,1\nQuestion 2,0\n")
    goldgate(tmp_path, "init", "--from", str(file))
    with read(tmp_path) as query:
        [(plain,), (hidden,)] = query("select run_id from runs order by run_id")
    assert (plain, hidden[:5]) == ("Question 2", "item-")


@pytest.mark.slow
def test_three_lines_give_the_tables_the_report_and_the_exports(tmp_path):
    (file := tmp_path / "labels.csv").write_text(HEADER + "".join(LINES))
    goldgate(tmp_path, "init", "--from", str(file), "--random-sample")
    assert "8 approved as examples" in goldgate(tmp_path, "run")
    assert "has 36 ratings, by ann, bob." in goldgate(tmp_path, "doctor")
    assert "keeps all 8 examples" in goldgate(tmp_path, "plan")

    data = tmp_path / "data"
    assert "gpt-judge" in (data / "report.html").read_text()
    assert "Reply 2" in (data / "exports" / "examples.jsonl").read_text()
    with duckdb.connect(data / "warehouse.duckdb", read_only=True) as warehouse:
        assert warehouse.sql("select n_items from judge_agreement").fetchall() == [(12,)]

    goldgate(tmp_path, "forget", "t2")
    assert "7 approved as examples" in goldgate(tmp_path, "run")


@pytest.mark.slow
def test_beside_langsmith_a_file_adds_examples_and_reviews_of_real_runs(stage):
    story = golden.writing_story(files=[{"path": "old.csv", "key": "correctness", "reviewers": 2}])
    queued, traced = story.reviewed(), story.run()
    staged = stage(story)
    rows = f"id,input,output,ann,bob\nold-1,Hi,Hello,1,1\nold-2,Hm,No,1,0\n{traced['id']},,,1,1\n"
    (staged.folder / "old.csv").write_text(rows)

    staged.goldgate("run")
    published = golden.approved(staged).values()
    sources = {example.metadata["source_run_id"] for _, example in published}
    assert sources == {queued["id"], traced["id"], "old-1"}
    [(step,)] = staged.warehouse("select next_step from attention where kind = 'adjudication'")
    assert "a failed run needs `corrected_output.final`" in step
    golden.writes(staged)
    publish(staged.ingest().project)
    assert golden.writes(staged) == []
