"""No API key or trace content reaches the terminal, a log or Dagster's event store."""

import logging

import langsmith
import pytest
from urllib3.util import Retry

from goldgate.definitions import build_definitions
from goldgate.errors.explaining import TRACEBACK_VARIABLE
from goldgate.graph import asset_key
from goldgate.orchestration.instance import open_instance
from goldgate.sandbox import Reply
from support.golden import writing_story
from support.stage import API_KEY

SECRET = "zebrafinch"
QUOTING = {"detail": f"Cannot process {SECRET} for {API_KEY}"}


def event_store(folder):
    files = filter(lambda path: path.is_file(), (folder / "data" / "dagster").rglob("*"))
    return b"".join(path.read_bytes() for path in files)


def test_the_demos_history_holds_no_trace(demo):
    stored = event_store(demo.folder)
    assert b"STEP_SUCCESS" in stored
    texts = demo.query(
        "select distinct left(atom ->> '$', 30) as text "
        "from examples, json_tree(json_array(inputs, reference_outputs)) "
        "where length(text) = 30 order by hash(text) limit 100"
    )
    assert len(texts) > 20
    assert [text for (text,) in [*texts, (API_KEY,)] if text.encode() in stored] == []


@pytest.mark.slow
def test_failing_steps_quote_nothing(stage, monkeypatch, caplog, capfd):
    """Each fails in a library whose own message holds the secret: both SDK clients, and DuckDB."""
    story = writing_story()
    story.reviewed(inputs={"question": SECRET}, outputs={"answer": SECRET})
    staged = stage(story).ingest()
    staged.sandbox.faults.add(Reply(403, QUOTING), on="POST .*/examples$", times=None)
    staged.sandbox.faults.add(Reply(400, QUOTING), on="GET .*/rules$", times=None)
    choking = "select (inputs ->> 'question')::int from raw_payloads"
    monkeypatch.setattr(
        "goldgate.judge.assets.export_sets", lambda project: project.tables.value(choking)
    )
    monkeypatch.delenv(TRACEBACK_VARIABLE)
    caplog.set_level(logging.INFO)

    project, steps = staged.project, ("golden_dataset", "raw_rules", "judge_exports")
    job = build_definitions(project.policy, project).resolve_job_def("goldgate_daily")
    with open_instance(project.policy) as instance:
        for step in steps:
            selection = [asset_key(step)]
            result = job.execute_in_process(
                instance=instance, asset_selection=selection, raise_on_error=False
            )
            assert not result.success
    stored, printed = event_store(staged.folder), "".join(capfd.readouterr()) + caplog.text
    for place in (stored, printed.encode()):
        for said in ("Could not create examples", "answered 400", "Unexpected ConversionException"):
            assert said.encode() in place
        assert SECRET.encode() not in place
        assert API_KEY.encode() not in place


def test_the_sdks_own_warnings_quote_no_reply(stage, caplog):
    staged = stage(writing_story(ingest={"retry_seconds": 0}))
    assert staged.project.api.client.info.version  # Read once, up front, with our retries.
    staged.sandbox.faults.add(Reply(429, QUOTING), on="/info", times=None)
    plain = langsmith.Client(
        staged.sandbox.url, api_key=API_KEY, retry_config=Retry(0, raise_on_status=False)
    )
    assert not plain.info.version
    assert "Failed to get info" in caplog.text
    assert SECRET not in caplog.text


@pytest.mark.slow
def test_a_forgotten_thread_is_not_named_in_the_history(stage):
    story = writing_story()
    story.reviewed(thread_id=f"{SECRET}@example.com")
    staged = stage(story).ingest()

    assert "Erased" in staged.goldgate("forget", f"{SECRET}@example.com").output
    assert SECRET in staged.goldgate("forget", f"{SECRET}-mistyped", exit_code=2).output

    stored = event_store(staged.folder)
    assert b"rows_erased" in stored
    assert b"The command failed" in stored
    assert SECRET.encode() not in stored
