"""From reviews to the dataset in LangSmith."""

import hashlib
import json
import shutil
from itertools import count

import pytest

from goldgate.datasets.exports import write_exports
from goldgate.datasets.publication import publish
from goldgate.errors import GoldgateError, UsageError
from goldgate.graph import run_steps
from goldgate.queues.adjudication import send_to_leads
from goldgate.sandbox import LostReply
from goldgate.steps import Run
from support.golden import (
    NAME,
    answers_of,
    approved,
    decide,
    examples,
    follow,
    open_runs,
    writes,
    writing_story,
)
from support.openapi import violations


def marked(staged):
    rows = staged.workspace.feedback.rows.values()
    return sorted(row["run_id"] for row in rows if row["key"] == "goldgate.exported")


def test_an_example_follows_its_reviews(stage):
    story = writing_story()
    agreed = story.reviewed(inputs={"q": "I am mia@example.com"}, metadata={"category": "refund"})
    split, failed, withdrawn = story.reviewed(bob=0), story.reviewed(ann=0, bob=0), story.reviewed()
    staged = stage(story).ingest()
    project = staged.project

    summary = staged.goldgate("plan").output
    assert summary.startswith("Pending writes")
    assert "add      1 (see --ids)  disputed" in summary
    assert agreed["id"] not in summary
    plan = staged.goldgate("plan", "--ids").output
    assert plan.count(agreed["id"]) == 2  # The example and its mark.
    assert f"{split['id']}  disputed" in plan
    assert writes(staged) == []

    # Changed after the last read, so only the read before publishing can see it.
    staged.workspace.edit_feedback(answers_of(story, withdrawn)[0]["id"], score=0)
    publish(project)
    assert send_to_leads(project) == 3
    assert open_runs(staged, "Leads") == sorted(run["id"] for run in (split, failed, withdrawn))
    [(_, example)] = approved(staged).values()
    assert example.inputs["q"].endswith("@redacted.example.net")
    assert (example.source_run_id, example.splits) == (agreed["id"], {"regression"})
    assert example.metadata == {
        "source_run_id": agreed["id"],
        "thread_id": None,
        "category": "refund",
        "agent_version": None,
        "state": "agreed",
        "reviewers": ["ann@example.com", "bob@example.com"],
        "approver": None,
        "is_corrected": False,
        "trajectory": None,
        "policy_hash": project.policy.digest,
    }
    assert violations(staged.sandbox.requests) == []
    [mark] = [request.body for request in writes(staged) if request.path.endswith("feedback")]
    assert (mark["run_id"], mark["extend_trace_retention"]) == (agreed["id"], False)

    final = decide(staged, split, "correctness", score=1)
    follow(staged)
    first_id, example = approved(staged)[split["id"]]
    assert example.splits == {"regression", "edge-case"}

    decide(staged, split, "corrected_output", value="Better.")
    follow(staged)
    id_, example = approved(staged)[split["id"]]
    assert (id_, example.outputs["answer"]) == (first_id, "Better.")
    assert (example.metadata["approver"], example.metadata["is_corrected"]) == (
        "lead@example.com",
        True,
    )

    staged.workspace.delete_feedback(final["id"])
    follow(staged)
    assert list(approved(staged)) == marked(staged) == [agreed["id"]]

    decide(staged, split, "correctness", score=0)
    follow(staged)
    assert sorted(approved(staged)) == marked(staged) == sorted([agreed["id"], split["id"]])
    assert staged.rows("from audit_findings") == []
    assert staged.rows("select split, added, removed, size from dataset_growth") == [
        {"split": "edge-case", "added": 2, "removed": 1, "size": 1},
        {"split": "regression", "added": 3, "removed": 1, "size": 2},
    ]

    # Neither a repeat nor an unrelated edit of the policy writes anything.
    writes(staged)
    staged.use_policy(story.policy | {"min_reliability": 0.5})
    publish(staged.project)
    send_to_leads(staged.project)
    assert writes(staged) == []

    folder = write_exports(staged.project)
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["examples"], manifest["splits"]) == (2, {"edge-case": 1, "regression": 2})
    lines = (folder / "examples.jsonl").read_bytes()
    assert manifest["files"]["examples.jsonl"]["sha256"] == hashlib.sha256(lines).hexdigest()
    assert {json.loads(line)["source_run_id"] for line in lines.splitlines()} == {*approved(staged)}


def test_someone_elses_dataset_is_refused_by_name(stage):
    staged = stage(writing_story())
    staged.project.api.client.create_dataset(NAME)
    with pytest.raises(UsageError, match=f"'{NAME}' exists"):
        publish(staged.project)
    assert f"goldgate dataset adopt {NAME}" in staged.goldgate("doctor", exit_code=1).output


@pytest.mark.slow
def test_a_publication_cut_off_at_any_request_ends_the_same(stage):
    for survived in count():
        story = writing_story(ingest={"retry_seconds": 0, "concurrency": 1})
        edited, dropped = story.reviewed("edited"), story.reviewed("dropped")
        new = story.reviewed("new", bob=0)
        staged = stage(story).ingest()
        publish(staged.project)
        before = approved(staged)
        staged.project.api.client.create_example({"q": "by hand"}, dataset_name=NAME)
        decide(staged, edited, "corrected_output", value="Better.")
        decide(staged, dropped, "exclude", score=1)
        decide(staged, new, "correctness", score=1)
        staged.ingest()

        cut = staged.sandbox.faults.add(LostReply(), after=survived, times=None)
        try:
            publish(staged.project)
        except GoldgateError:
            assert cut.fired
        staged.sandbox.faults.clear()
        halfway = approved(staged)
        staged.reopen()
        publish(staged.project)

        after = approved(staged)
        assert halfway in (before, after)
        assert sorted(after) == marked(staged) == sorted([edited["id"], new["id"]])
        assert after[edited["id"]][1].outputs["answer"] == "Better."
        assert len(examples(staged)) == 2
        assert [e.inputs for e in examples(staged, f"{NAME}-quarantine").values()] == [
            {"q": "by hand"}
        ]
        staged.close()
        if not cut.fired:
            break
    assert survived > 15


def test_publishing_builds_the_examples_once(stage):
    story = writing_story(dataset={"holdout_share": 0.5})
    for _ in range(6):
        story.reviewed()
    staged, built = stage(story).ingest(), []
    tables = staged.project.tables
    tables.on_build = lambda table: built.append(table.name)
    publish(staged.project)
    carried = tables.rows("from examples")
    assert built.count("examples") == 1

    shutil.rmtree(tables.store.root / "examples")
    staged.reopen()
    assert staged.rows("from examples") == carried


def test_disputes_wait_for_a_queue_that_is_new_in_the_policy(stage):
    story = writing_story()
    split = story.reviewed(bob=0)
    queues = [queue for queue in story.policy["queues"] if queue["name"] != "Leads"]
    staged = stage(story.scenario, story.policy | {"queues": queues}).ingest()
    staged.use_policy(story.policy)

    def adjudicate():
        return run_steps(Run(staged.project), ["adjudication"])["adjudication"].metadata

    assert "new in the policy" in str(adjudicate())
    with pytest.raises(UsageError, match="'Leads' is new in the policy"):
        send_to_leads(staged.project)
    staged.ingest()
    assert adjudicate() == {"queued": 1}
    assert open_runs(staged, "Leads") == [split["id"]]
