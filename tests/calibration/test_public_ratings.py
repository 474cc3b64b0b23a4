"""Public ratings, served as LangSmith feedback, against values from independent libraries."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from goldgate.graph import GATE, ancestors, run_steps
from goldgate.onboarding.from_file import draft_from_file
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.sandbox import Scenario
from goldgate.steps import Run

SHARED = Path(__file__).parents[3] / "shared"
GOLDGATE = [sys.executable, "-m", "goldgate.cli"]

pytestmark = pytest.mark.skipif(not SHARED.exists(), reason="no public ratings in ../shared")


def write_scenario(name, folder):
    script = SHARED / "tools" / "scenario.py"
    subprocess.run([sys.executable, script, SHARED / "data" / name, folder], check=True)


def assert_reference_values(name, rows):
    """`rows` runs a query, and gives dicts."""
    expected = json.loads((SHARED / "data" / name / "expected.json").read_text())["computed"]
    reviewers = {row["key"]: row for row in rows("from reviewer_agreement")}
    judges = {(row["key"], row["judge_version"]): row for row in rows("from judge_agreement")}

    assert reviewers.keys() == expected.keys()
    for key, reference in expected.items():
        alpha = reference.get("alpha_ordinal", reference.get("alpha_nominal"))
        assert reviewers[key]["n_items"] == reference["n_items_2plus"]
        assert reviewers[key]["alpha"] == pytest.approx(alpha, abs=1e-9)
        assert (reviewers[key]["undefined_reason"] is None) == (alpha is not None)
        # Gwet lets a run with one answer into AC1's chance term. The table holds none.
        if reference["n_items"] == reference["n_items_2plus"]:
            ac1 = reference["irrCAC"]["ac1"]["value"]
            assert reviewers[key]["ac1"] == pytest.approx(ac1, abs=1e-8)
        for version, figures in reference.get("judge_vs_human_mean", {}).items():
            found = judges.pop((key, version))
            assert (found["n_items"], found["spearman"], found["mean_difference"]) == pytest.approx(
                (figures["n"], figures["spearman"], figures["mean_judge_minus_human"]), abs=1e-8
            )
    assert not judges

    # Where people reviewed every run, no predictor may move a rate from their own.
    shares = rows(
        "select key, avg(human_passes) as share "
        "from (select distinct run_id, key, human_passes from judge_comparisons) group by key"
    )
    rates = {row["key"]: row for row in rows("from quality where dimension = 'all'")}
    for row in shares:
        found = rates[row["key"]]
        # A fifth of this key's runs have only the judge's score, which rightly moves its rate.
        slack = 0.025 if (name, row["key"]) == ("llm_rubric_synth", "Q4") else 0.015
        is_whole = found["n_reviewed"] == found["n_runs"]
        assert found["rate"] == pytest.approx(row["share"], abs=0.005 if is_whole else slack)

    if name == "llm_rubric_synth":
        verdicts = {key: row["verdict"] for key, row in reviewers.items()}
        assert verdicts == dict.fromkeys(expected, "unclear_rubric") | {"Q3": "too_few_runs"}
        lenient = rows(
            "select reviewer from reviewer_bias where key = 'Q0' and leaning = 'lenient'"
        )
        assert "h08" in [row["reviewer"].partition("@")[0] for row in lenient]


@pytest.mark.parametrize("name", ["textbook", "hanna_explanations", "llm_rubric_real"])
def test_the_tables_give_the_reference_values(name, stage, tmp_path):
    write_scenario(name, tmp_path)
    staged = stage(Scenario.read(tmp_path / "scenario"), (tmp_path / "goldgate.yaml").read_text())

    assert_reference_values(name, staged.ingest().rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["textbook", "hanna", "hanna_explanations", "llm_rubric_real", "llm_rubric_synth"]
)
def test_the_commands_give_the_reference_values(name, tmp_path):
    write_scenario(name, tmp_path)
    serve = [*GOLDGATE, "sandbox", "scenario", "--port", "0"]
    with subprocess.Popen(serve, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as sandbox:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", sandbox.stdout.readline())[0]
            environment = os.environ | {"LANGSMITH_ENDPOINT": address, "LANGSMITH_API_KEY": "any"}
            subprocess.run([*GOLDGATE, "run"], cwd=tmp_path, env=environment, check=True)
        finally:
            sandbox.terminate()

    with duckdb.connect(tmp_path / "data" / "warehouse.duckdb", read_only=True) as warehouse:
        assert_reference_values(name, lambda sql: warehouse.sql(sql).to_arrow_table().to_pylist())


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["textbook", "hanna", "hanna_explanations", "llm_rubric_real", "llm_rubric_synth"]
)
def test_the_ratings_file_gives_the_reference_values(name, tmp_path):
    entry = {"path": str(SHARED / "data" / name / "ratings.csv"), "random_sample": True}
    (tmp_path / "goldgate.yaml").write_text(draft_from_file(entry, tmp_path))
    with Project(load_policy(tmp_path / "goldgate.yaml")) as project:
        run_steps(Run(project), ancestors(GATE))
        assert_reference_values(name, project.tables.rows)
