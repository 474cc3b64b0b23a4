"""Ratings files through the lake and the review rules, alone and beside LangSmith."""

import os
from contextlib import contextmanager

import duckdb
import pytest
from click.testing import CliRunner

from goldgate.cli import main
from goldgate.datasets.publication import publish
from goldgate.graph import GATE, ancestors, run_steps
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
        assert reason.startswith("labels.csv, row 4: the rating under bob is not on the binary")
        assert query("select count(*) from feedback_history where change = 'edited'") == [(1,)]
        stored = query("select count(*) from raw_ratings")
    with read(tmp_path) as query:
        assert query("select count(*) from raw_ratings") == stored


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
    assert "has 37 ratings" in goldgate(tmp_path, "doctor")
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
    golden.writes(staged)
    publish(staged.ingest().project)
    assert golden.writes(staged) == []
