"""Forgetting on request, and letting go of payloads in time."""

import duckdb
import pyarrow.parquet as pq
import pytest

from goldgate.datasets.exports import write_exports
from goldgate.datasets.publication import publish
from goldgate.oversight.retention import expire_payloads
from goldgate.queues.enqueue import Entry, enqueue
from goldgate.tables.warehouse import write_warehouse
from support.golden import NAME, approved, decide, examples, follow, writing_story
from support.story import uid
from support.webhook import serve_webhook


def files_holding(staged, *words):
    """Reads every file of the data folder, through its compression."""

    def text_of(path):
        if path.suffix == ".parquet":
            return str(pq.read_table(path).to_pylist())
        if path.suffix == ".duckdb":
            with duckdb.connect(path, read_only=True) as database:
                names = database.execute("show tables").fetchall()
                return str([database.execute(f"from {name}").df().to_csv() for (name,) in names])
        return path.read_bytes().decode(errors="replace")

    texts = {p: text_of(p) for p in (staged.folder / "data").rglob("*") if p.is_file()}
    return [path for path, text in texts.items() if any(word in text for word in words)]


def test_a_forgotten_run_or_thread_is_gone_and_stays_gone(stage):
    story = writing_story()
    kept, run = story.reviewed(), story.reviewed(inputs={"q": "SECRET question"})
    child = {"trace_id": run["id"], "is_root": False, "parent_run_ids": [run["id"]]}
    story.run(run_type="TOOL", outputs={"found": "SECRET tool result"}, **child)
    story.feedback(story.run(run_type="LLM", **child), "note", by="ann", comment="SECRET note")
    first, last = (
        story.run(thread_id="SECRET-thread", inputs={"q": f"SECRET {n}"}) for n in (1, 2)
    )
    for person in ("ann", "bob"):
        story.feedback(
            last, "correctness", 1, person, run_id=None, feedback_thread_id="SECRET-thread"
        )
    story.item(last, ["ann", "bob"], item_type="THREAD", run_id=None, thread_id="SECRET-thread")
    story.run("unreviewed", thread_id="another SECRET")
    staged = stage(story).ingest()
    [pseudonym] = staged.column(
        "select thread_id from runs where run_id = $id", id=uid("run", "unreviewed")
    )
    enqueue(staged.project, "Leads", [Entry(last["id"], None, ["disputed"], "SECRET-thread")])
    publish(staged.project)
    write_warehouse(staged.project.tables)
    write_exports(staged.project)
    assert approved(staged).keys() == {kept["id"], run["id"], last["id"]}
    assert len(files_holding(staged, "SECRET")) > 5
    # Removed already, and so only in old versions of the dataset.
    decide(staged, run, "exclude", score=1)
    follow(staged)

    assert (
        "no run or thread 'typo'"
        in staged.goldgate("forget", run["id"], "typo", exit_code=2).output
    )
    output = staged.goldgate("forget", run["id"], first["id"], pseudonym).output
    assert "runs 5, threads 2" in output  # With the child run that has a note of its own.
    assert files_holding(staged, "SECRET") == []
    assert "SECRET" not in str([dataset.history for dataset in staged.workspace.datasets.values()])

    staged.reopen()
    staged.ingest()
    publish(staged.project)
    assert list(approved(staged)) == staged.column("select run_id from runs") == [kept["id"]]
    assert files_holding(staged, "SECRET") == []


@pytest.mark.slow
def test_an_example_added_by_hand_is_kept_whole_in_quarantine_and_nowhere_else(stage, capfd):
    content = {"question": "Is SECRET@example.com still a customer?"}
    with serve_webhook() as webhook:
        story = writing_story(alerts={"to": [webhook.url]})
        story.reviewed()
        staged = stage(story).ingest()
        publish(staged.project)
        staged.project.api.client.create_example(
            content, dataset_name=NAME, metadata={"source_run_id": "SECRET"}, split="SECRET"
        )
        said = [staged.goldgate(command).output for command in ("plan", "run", "status")]

    [copy] = examples(staged, f"{NAME}-quarantine").values()
    assert copy.inputs == content
    assert "personal data" in str(webhook.titles)
    assert "SECRET" not in str([said, webhook.messages, capfd.readouterr()])
    assert files_holding(staged, "SECRET") == []


@pytest.mark.slow
def test_payloads_that_nothing_rests_on_expire(stage):
    story = writing_story()
    example, excluded, waiting, dropped = (
        story.reviewed(),
        story.reviewed(),
        story.run(),
        story.run(),
    )
    exclusion = story.feedback(excluded, "exclude.final", 1, by="lead")
    story.item(waiting)
    item = story.item(dropped)
    staged = stage(story).ingest()
    staged.workspace.remove_item(item["id"])
    project = staged.ingest().project
    assert expire_payloads(project) == 0

    aged = project.tables.arrow(
        "select * replace (observed_at - interval 31 days as observed_at) from raw_payloads"
    )
    project.lake.erase("raw_payloads", aged["id"].to_pylist())
    project.lake.append("raw_payloads", aged)
    assert expire_payloads(project) == 2

    def stored():
        return set(staged.ingest().column("select id from raw_payloads where inputs is not null"))

    assert stored() == {example["id"], waiting["id"]}
    staged.workspace.delete_feedback(exclusion["id"])
    expire_payloads(staged.ingest().project)
    assert stored() == {example["id"], waiting["id"], excluded["id"]}
