"""A lake never overrules a dataset that knows more."""

import json
import re
import shutil

import pyarrow.parquet as pq
import pytest

from goldgate.api.datasets import Datasets
from goldgate.datasets.erasure import awaiting_erasure
from goldgate.datasets.exports import ExportsHeld, exported_runs, write_exports
from goldgate.datasets.publication import publish
from goldgate.errors import GoldgateError, UsageError
from goldgate.lake.loading import tombstone
from goldgate.mirror.custody import CustodyError
from goldgate.mirror.owned import regression_dataset
from goldgate.oversight.forgetting import forget
from goldgate.oversight.recovery import recover
from goldgate.project import Project
from goldgate.queues.rereview import request_rereview
from goldgate.sandbox import Reply
from support.golden import NAME, approved, decide, examples, follow, writes, writing_story
from support.story import PROJECT_ID, days_ago, uid

slow = pytest.mark.slow


def published(stage, story, **switches):
    staged = stage(story, **switches).ingest()
    publish(staged.project)
    return staged


def replace_lake(staged, backup=None):
    lake = staged.project.lake.root
    shutil.rmtree(lake)
    if backup:
        shutil.copytree(backup, lake)
    staged.reopen()


def refusal(staged):
    """What a run says, having written nothing."""
    writes(staged)
    for attempt in (staged.ingest, lambda: publish(staged.project)):
        with pytest.raises(CustodyError) as raised:
            attempt()
    assert writes(staged) == []
    return str(raised.value)


def everything_in_langsmith(staged):
    return str([dataset.history for dataset in staged.workspace.datasets.values()])


@pytest.mark.slow
def test_a_restored_backup_undoes_nothing_newer(stage, tmp_path):
    story = writing_story()
    forgotten = story.reviewed(age=4, inputs={"q": "SECRET"})
    kept, excluded, corrected = (story.reviewed(age=4) for _ in range(3))
    settled, sent_back, later = story.reviewed(age=4, bob=0), story.reviewed(), story.reviewed()
    staged = published(stage, story)
    backup = shutil.copytree(staged.project.lake.root, tmp_path / "backup")

    decide(staged, excluded, "exclude", score=1)
    decide(staged, corrected, "corrected_output", value="Better.")
    decide(staged, settled, "correctness", score=1)
    forget(staged.project, [forgotten["id"]])
    request_rereview(staged.project, [sent_back["id"]], "Review")
    follow(staged)
    before = approved(staged)
    assert before.keys() == {run["id"] for run in (kept, corrected, settled, later)}
    staged.workspace.expire(days_ago(3))
    decide(staged, later, "exclude", score=1)
    replace_lake(staged, backup)

    assert re.search("restored from a backup.*`goldgate recover`", refusal(staged))
    with pytest.raises(CustodyError):
        forget(staged.project, [kept["id"]])
    assert exported_runs(staged.project).isdisjoint([forgotten["id"]])
    assert recover(staged.project) == {"examples": 2, "removals": 1}
    assert publish(staged.project).findings == []
    del before[later["id"]]
    assert approved(staged) == before
    assert exported_runs(staged.project) == before.keys()
    assert excluded["id"] not in staged.column("select run_id from judge_labels")
    assert "SECRET" not in everything_in_langsmith(staged) + str(staged.rows("from raw_payloads"))


@slow
def test_a_lost_lake_loses_no_example(stage):
    story = writing_story(dataset={"holdout_share": 0.5})
    question = {"q": "Write to mia@example.com"}
    old = [story.reviewed(age=4, inputs=question), *(story.reviewed(age=4) for _ in range(4))]
    story.reviewed("repeat", inputs=question), story.reviewed("young")
    by_a_leaver = story.run()
    for name in ("ann", "leaver"):
        story.feedback(by_a_leaver, "correctness", 1, by=name)
    story.item(by_a_leaver, ["ann", "leaver"])
    staged = published(stage, story)
    before = approved(staged)
    assert len(before) == 7
    staged.workspace.expire(days_ago(3))
    staged.workspace.remove_member("leaver@example.com")
    staged.project.api.client.update_example(before[old[1]["id"]][0], outputs={"by": "hand"})
    replace_lake(staged)

    assert re.search("lake was lost.*`goldgate recover`", refusal(staged))
    recover(staged.project)
    for _ in range(2):
        assert publish(staged.ingest().project).halt is None
        assert approved(staged) == before
    counts = staged.rows("select n_examples, n_adopted, n_recovered from overview")
    assert counts == [{"n_examples": 1, "n_adopted": 0, "n_recovered": 6}]

    staged.use_policy(story.policy | {"redaction": {"patterns": {"code": "answer of run"}}})
    forget(staged.project, [old[2]["id"]])
    publish(staged.project)
    assert "answer of run" not in str(approved(staged)[old[0]["id"]])
    assert approved(staged).keys() == before.keys() - {old[2]["id"]}
    assert old[2]["inputs"]["question"] not in everything_in_langsmith(staged)


@slow
def test_a_kept_example_that_langsmith_refuses_is_held_alone(stage):
    story = writing_story()
    refused, other = story.reviewed(age=4, outputs={"a": "REFUSED"}), story.reviewed(age=4)
    staged = published(stage, story)
    before, held = approved(staged), "select hold_reason from review_states order by all"
    staged.workspace.expire(days_ago(3))
    replace_lake(staged)
    recover(staged.project)
    assert staged.column(held) == ["kept_as_published"] * 2

    Datasets(staged.project.api.client).delete([id_ for id_, _ in before.values()])
    staged.sandbox.faults.add(Reply(413), lambda sent: "REFUSED" in str(sent.body), times=None)
    assert publish(staged.project).halt is None
    assert approved(staged).keys() == {other["id"]}
    assert staged.column(held) == ["kept_as_published", "not_uploadable"]
    assert sum(each.failing_count for each in staged.project.tables.check("examples")) == 1

    staged.sandbox.faults.clear()
    tombstone(staged.project.tables, "raw_refusals", [refused["id"]])  # As the next day does.
    publish(staged.project)
    assert approved(staged)[refused["id"]][1] == before[refused["id"]][1]


@slow
def test_a_lake_in_a_bucket_is_restored_and_then_lost(stage, bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDGATE_PSEUDONYM_KEY", "kept elsewhere")
    story = writing_story()
    secret, corrected = story.reviewed(age=4, inputs={"q": "SECRET"}), story.reviewed(age=4)
    staged = stage(story)
    policy = staged.project.policy.model_copy(update={"lake_url": bucket.as_uri()})

    def reopen():
        staged.project = staged.enter_context(Project(policy, staged.project.api.connection))

    reopen()
    publish(staged.ingest().project)
    backup = shutil.copytree(bucket, tmp_path / "backup")
    decide(staged, corrected, "corrected_output", value="Better.")
    forget(staged.project, [secret["id"]])
    follow(staged)
    before = approved(staged)
    staged.workspace.expire(days_ago(3))

    for cause, source in (("restored", backup), ("lost", tmp_path / "nothing")):
        source.mkdir(exist_ok=True)
        shutil.rmtree(bucket)
        shutil.copytree(source, bucket)
        reopen()
        assert cause in refusal(staged)
        assert recover(staged.project) == {"examples": 1}
        publish(staged.project)
        assert approved(staged) == before
        assert "SECRET" not in str(
            [pq.read_table(f).to_pydict() for f in tmp_path.glob("bucket/**/*.parquet")]
        )


@slow
def test_a_removed_example_can_be_forgotten_after_the_lake_is_lost(stage):
    story = writing_story()
    run, _ = story.reviewed(age=4, inputs={"q": "SECRET"}), story.reviewed()
    staged = stage(story, items_expire=True).ingest()
    publish(staged.project)
    decide(staged, run, "exclude", score=1)
    follow(staged)
    staged.workspace.expire(days_ago(3))
    replace_lake(staged)
    recover(staged.project)

    with pytest.raises(UsageError, match="no run or thread"):
        forget(staged.project, [uid("never a run")])
    forget(staged.project, [run["id"]])
    publish(staged.project)
    assert "SECRET" not in everything_in_langsmith(staged)


@slow
def test_a_quarantined_example_that_skipped_a_generation_is_erased(stage):
    story = writing_story()
    returning, late = story.reviewed(), story.reviewed(bob=0, inputs={"q": "SECRET"})
    staged = published(stage, story)
    exclusion = decide(staged, returning, "exclude", score=1)
    follow(staged)
    staged.workspace.delete_feedback(exclusion["id"])
    decide(staged, late, "correctness", score=1)
    follow(staged)
    assert approved(staged)[late["id"]][0].endswith("0001")
    decide(staged, late, "exclude", score=1)
    staged.steps("dataset_audit")
    Datasets(staged.project.api.client).delete(list(examples(staged, f"{NAME}-quarantine")))

    forget(staged.project, [late["id"]])
    publish(staged.project)
    assert "SECRET" not in everything_in_langsmith(staged)


@slow
def test_a_second_deployment_is_told_and_may_take_over(stage, monkeypatch):
    monkeypatch.delenv("GOLDGATE_PSEUDONYM_KEY")
    story = writing_story()
    story.reviewed(inputs={"q": "I am mia@example.com"})
    staged = published(stage, story)
    before = approved(staged)

    staged.use_policy(story.policy | {"data_dir": "laptop"})
    assert re.search("another deployment.*`goldgate recover --new-key`", refusal(staged))
    with pytest.raises(GoldgateError, match="--new-key"):
        recover(staged.project)
    assert approved(staged) == before
    recover(staged.project, is_new_key=True)
    publish(staged.project)
    assert approved(staged) != before

    staged.use_policy(story.policy)
    assert "Another lake wrote" in refusal(staged)
    staged.use_policy(story.policy | {"data_dir": "own", "dataset": {"name": "afresh"}})
    publish(staged.ingest().project)
    assert len(examples(staged, "afresh")) == 1


@slow
def test_a_dataset_with_no_journal_is_noticed_and_gets_one(stage):
    story = writing_story()
    story.reviewed(age=4)
    staged = published(stage, story)
    before, client = approved(staged), staged.project.api.client
    [journal] = client.list_datasets(dataset_name_contains="journal")
    client.delete_dataset(dataset_id=journal.id)
    staged.workspace.expire(days_ago(3))
    replace_lake(staged)

    assert "goldgate recover" in refusal(staged)
    recover(staged.project)
    publish(staged.project)
    assert approved(staged) == before


@slow
def test_renames_are_followed_and_reported(stage):
    story = writing_story()
    secret, waiting = story.reviewed(inputs={"q": "SECRET"}), story.run()
    item = story.item(waiting)
    staged = published(stage, story)
    workspace, dataset_id = (
        staged.workspace,
        regression_dataset(staged.project.policy).find(staged.project),
    )
    workspace.projects[PROJECT_ID]["name"] = "shop"
    workspace.queues[uid("queue", "Review")]["name"] = "First line"
    workspace.datasets[dataset_id].settings["name"] = "ours"
    for person in ("ann@example.com", "bob@example.com"):
        workspace.add_feedback({"run_id": waiting["id"], "key": "correctness", "score": 1}, person)
        workspace.complete_item(item["id"], person)

    staged.reopen()
    staged.steps("queue_setup")
    publish(staged.ingest().project)
    assert (len(workspace.queues), len(examples(staged, "ours")), examples(staged)) == (2, 2, {})
    assert staged.column("select current_name from renames") == ["ours", "shop", "First line"]

    story.policy["queues"][0]["name"] = "First line"
    drawn = staged.column("select draw('calibration', 'a run')")
    staged.use_policy(story.policy | {"project": "shop"})
    assert staged.column("select draw('calibration', 'a run')") == drawn
    forget(staged.project, [secret["id"]])
    assert publish(staged.project).halt is None
    assert [each.source_run_id for each in examples(staged, "ours").values()] == [waiting["id"]]
    assert "SECRET" not in everything_in_langsmith(staged)

    staged.use_policy(story.policy | {"data_dir": "ci"})
    assert regression_dataset(staged.project.policy).find_to_read(staged.project) == dataset_id
    assert staged.project.id == PROJECT_ID
    assert "Another lake wrote" in refusal(staged)


@slow
def test_an_erasure_stays_due_until_it_is_read_back(stage):
    story = writing_story()
    run, _ = story.reviewed(inputs={"q": "SECRET"}), story.reviewed()
    staged, elsewhere = published(stage, story), stage(writing_story())
    elsewhere.workspace.projects.clear()
    decide(staged, run, "exclude", score=1)
    staged.steps("dataset_audit")
    [copy] = examples(staged, f"{NAME}-quarantine")
    Datasets(staged.project.api.client).delete([copy])

    wrong = staged.goldgate(
        "forget", run["id"], exit_code=2, LANGSMITH_ENDPOINT=elsewhere.sandbox.url
    )
    assert "every version" not in wrong.output
    staged.sandbox.faults.add(Reply(200, {}), "POST .*/examples/delete", times=None)
    staged.reopen()
    with pytest.raises(GoldgateError, match="still shows"):
        publish(staged.project)
    assert awaiting_erasure(staged.project) == [run["id"]]

    staged.sandbox.faults.clear()
    publish(staged.project)
    assert awaiting_erasure(staged.project) == []
    assert "SECRET" not in everything_in_langsmith(staged)


@slow
def test_an_unknown_run_is_no_reason_to_remove_its_example(stage):
    story = writing_story()
    story.queue("Extra", reviewers=2)
    story.reviewed(queue="Extra"), story.reviewed()
    staged = published(stage, story)
    before = approved(staged)

    staged.use_policy(story.policy | {"queues": story.policy["queues"][:2]})
    assert re.search("1 unknown.*queues.Extra removed", publish(staged.ingest().project).halt)
    recover(staged.project)
    assert publish(staged.project).halt is None
    assert approved(staged) == before


@slow
def test_the_exports_are_guarded_and_recovered_with_write_false(stage):
    story = writing_story(write=False)
    runs = [story.reviewed(age=4) for _ in range(8)]
    staged = stage(story)
    staged.use_policy(story.policy | {"queues": story.policy["queues"][:1]})
    lines = write_exports(staged.ingest().project) / "examples.jsonl"
    before = lines.read_text().splitlines()

    staged.use_policy(story.policy | {"queues": [{"name": "Review", "reviewers": 3}]})
    said = staged.goldgate("run", exit_code=1).output
    assert "8 pending" in said
    assert "queues.Review.reviewers from 2 to 3" in said
    assert lines.read_text().splitlines() == before
    forget(staged.project, [runs[0]["id"]])
    before = [line for line in before if runs[0]["id"] not in line]
    assert lines.read_text().splitlines() == before
    assert json.loads(lines.with_name("manifest.json").read_text())["examples"] == 7

    staged.workspace.expire(days_ago(3))
    staged.use_policy(story.policy | {"queues": story.policy["queues"][:1]})
    replace_lake(staged)
    with pytest.raises(ExportsHeld, match="goldgate recover"):
        write_exports(staged.ingest().project)
    recover(staged.project)
    write_exports(staged.project)
    assert lines.read_text().splitlines() == before


@slow
def test_a_files_examples_outlive_the_lake_and_go_with_their_rows(stage):
    staged = stage(writing_story(files=[{"path": "old.csv", "key": "correctness", "reviewers": 2}]))
    rows = ["id,input,output,ann,bob", "old-1,Hi,Hello,1,1", "old-2,Hm,No,1,1"]
    (staged.folder / "old.csv").write_text("\n".join(rows))
    publish(staged.ingest().project)
    replace_lake(staged)
    assert recover(staged.project) == {}

    (staged.folder / "old.csv").write_text("\n".join(rows[:2]))
    assert publish(staged.ingest().project).halt is None
    assert [each.metadata["source_run_id"] for each in examples(staged).values()] == ["old-1"]


def flip_a_bit(file, within):
    data = bytearray(file.read_bytes())
    data[data.index(within) + 2] ^= 1
    file.write_bytes(data)


@slow
def test_altered_files_and_keys_are_noticed(stage, monkeypatch):
    monkeypatch.delenv("GOLDGATE_PSEUDONYM_KEY")
    story = writing_story()
    story.reviewed(outputs={"answer": "Qzjxkvw"})
    staged = published(stage, story)
    lake, before = staged.project.lake.root, approved(staged)

    for table in ("cases", "examples"):
        flip_a_bit(staged.project.tables.files(table)[0], b"Qzjxkvw")
    staged.reopen()
    publish(staged.project)

    key = (lake / "pseudonym.key").read_text()
    for text, complaint in (("", "is empty"), ("another", "--new-key")):
        (lake / "pseudonym.key").write_text(text)
        staged.reopen()
        for write in (publish, write_exports):
            with pytest.raises(GoldgateError, match=complaint):
                write(staged.project)
    (lake / "pseudonym.key").write_text(key)

    flip_a_bit(staged.project.lake.files("raw_payloads")[0], b"Qzjxkvw")
    shutil.rmtree(lake / "tables")
    staged.reopen()
    with pytest.raises(GoldgateError, match=r"damaged at .*raw_payloads"):
        publish(staged.project)
    assert approved(staged) == before
