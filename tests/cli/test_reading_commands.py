"""The commands that only read the warehouse."""

import csv
import io
import json
import os
import signal
import time
from threading import Timer

import pytest
from click.testing import CliRunner

from goldgate.cli import main


@pytest.fixture
def goldgate(demo):
    def invoke(*arguments, exit_code=0):
        environment = {"GOLDGATE_POLICY": str(demo.folder / "goldgate.yaml")}
        result = CliRunner().invoke(main, arguments, env=environment, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return invoke


def test_sql_gives_json_with_nested_values(goldgate):
    query = """select 1.5 as n, 'nan'::double as nan, '{"a": [1]}'::json as j,
        date '2027-01-02' as day"""
    assert json.loads(goldgate("sql", "--format", "json", query)) == [
        {"n": 1.5, "nan": None, "j": {"a": [1]}, "day": "2027-01-02"}
    ]


@pytest.mark.parametrize("attempt", range(6))  # DuckDB sees some signals without help.
def test_ctrl_c_ends_a_query_at_once(goldgate, attempt):
    goldgate("sql", "select 1")
    Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    started = time.monotonic()

    output = goldgate("sql", "select sum(hash(range)) from range(20_000_000_000)", exit_code=1)

    assert output.strip() == "Aborted!"
    assert time.monotonic() - started < 10


def test_csv_cells_cannot_become_formulas(goldgate):
    query = """select '=1+1' as "@name", ' +cmd' as b, '-x' as c, -2 as number, 'a=b' as plain"""
    assert list(csv.reader(io.StringIO(goldgate("sql", "--format", "csv", query)))) == [
        ["'@name", "b", "c", "number", "plain"],
        ["'=1+1", "' +cmd", "'-x", "-2", "a=b"],
    ]


def test_a_table_shows_markup_and_escapes_as_text(goldgate):
    printed = goldgate("sql", "select '[bold]x[/bold] :smile: ' || chr(27) || '[2J' as cell")
    assert r"[bold]x[/bold] :smile: \x1b[2J" in printed


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("from runz", "runs"),
        ("delete from runs", "read-only"),
        ("selec 1", "syntax"),
        ("", "empty"),
        (" ; -- later", "empty"),
    ],
)
def test_a_mistaken_query_gets_one_line(goldgate, query, cause):
    [line] = goldgate("sql", query, exit_code=2).splitlines()
    assert cause in line


def test_status_counts_what_the_warehouse_holds(goldgate, demo):
    [(examples,)] = demo.query("select count(*) from examples")
    assert f"{examples:,} approved" in goldgate("status")


def test_explain_says_who_judged_and_who_decided(goldgate, demo):
    [(run_id, approver, reviewers)] = demo.query(
        "select run_id, approver, reviewers from review_states "
        "where is_corrected and hold_reason is null order by run_id limit 1"
    )
    printed = goldgate("explain", run_id[:13].upper())
    for expected in ("Model said", f"Corrected by {approver}", "Exported, in", *reviewers):
        assert expected in printed


def test_explain_says_why_each_kind_of_run_is_held(goldgate, demo):
    held = demo.query(
        "select hold_reason, min(run_id) from review_states "
        "where hold_reason is not null group by all"
    )
    assert len(held) >= 6
    for reason, run_id in held:
        assert f"Held as {reason}. " in goldgate("explain", run_id)


def test_explain_on_runs_outside_review(goldgate, demo):
    [(run_id,)] = demo.query("select min(run_id) from runs anti join review_states using (run_id)")
    assert "Not in any of the policy's queues" in goldgate("explain", run_id)
    assert "has no run 'nope'" in goldgate("explain", "nope", exit_code=1)
    assert "Several runs" in goldgate("explain", "a", exit_code=2)
