import copy
import json

import pytest

from goldgate.errors import GoldgateError
from goldgate.sandbox import Scenario
from support.small_workspace import ITEM, PROJECT, START, Served, at, feedback, run, scenario, uid


def test_a_scenario_survives_its_files(tmp_path):
    original = scenario(runs=[run("a", inputs={"text": "\ud83d \u2028 é", "n": 2**70})])
    original.write(tmp_path)
    assert Scenario.read(tmp_path) == original


def test_windows_files_blank_lines_and_missing_files(tmp_path):
    (tmp_path / "projects.jsonl").write_bytes(b'\xef\xbb\xbf{"name": "a"}\r\n\r\n{"name": "b"}')
    assert Scenario.read(tmp_path) == Scenario(projects=[{"name": "a"}, {"name": "b"}])


@pytest.mark.parametrize(
    "line",
    [
        b'{"name": ',
        b"[1]",
        b'{"id": "x"}',
        b'{"name": "a", "id": []}',
        b'{"name": "a", "commits": [1]}',
        b'{"name": "\xff"}',
    ],
)
def test_a_malformed_line_is_named(tmp_path, line):
    (tmp_path / "projects.jsonl").write_bytes(b'{"name": "a"}\n' + line)
    with pytest.raises(GoldgateError, match=r"projects\.jsonl, line 2: "):
        Scenario.read(tmp_path)


def test_a_wrong_folder_or_file_name_is_named(tmp_path):
    with pytest.raises(GoldgateError, match="not a scenario"):
        Scenario.read(tmp_path / "absent")
    for name in ("projects", "feedbacks"):
        (tmp_path / f"{name}.jsonl").touch()
    with pytest.raises(GoldgateError, match=r"Did you mean 'feedback\.jsonl'"):
        Scenario.read(tmp_path)


def test_malformed_rows_are_served_as_given(serve):
    runs = [run("a", start_time="yesterday", inputs="\ud83d" + "x" * 2**20, metadata=[1])]
    odd = {"created_at": "13/13/13", "score": "high", "feedback_source": "app", "key": None}
    sandbox = serve(runs=runs, feedback=[feedback(1, "a") | odd], is_well_formed=False)
    selects = [
        "START_TIME",
        "INPUTS",
        "METADATA",
        "LATENCY_SECONDS",
        "DOTTED_ORDER",
        "FEEDBACK_STATS",
    ]
    reply = sandbox.api.runs.with_raw_response.query(
        project_ids=[PROJECT], min_start_time=START, selects=selects
    )
    (served,) = json.loads(reply.read())["items"]
    assert all(served[field] == runs[0][field] for field in ("start_time", "inputs", "metadata"))
    (row,) = sandbox.feedback(min_created_at=START.isoformat(), include_user_names=True)
    assert {field: row[field] for field in odd} == odd


def test_serving_never_changes_the_scenario():
    served = scenario()
    original = copy.deepcopy(served)
    with Served(served) as sandbox:
        sandbox.workspace.edit_feedback(uid("feedback", 1), score=0)
        sandbox.workspace.set_final(ITEM, "correct", score=1)
        sandbox.workspace.complete_item(ITEM, "lead@example.com")
        sandbox.workspace.expire(at(100))
    assert served == original
