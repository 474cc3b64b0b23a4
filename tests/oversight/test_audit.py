"""Whatever happens to the dataset behind Goldgate's back is found and undone."""

import pytest

from goldgate.api.datasets import Datasets, Example
from goldgate.datasets.publication import publish
from goldgate.mirror.writing import add
from goldgate.oversight.audit import audit
from support.golden import (
    NAME,
    answers_of,
    approved,
    decide,
    examples,
    follow,
    writes,
    writing_story,
)
from support.story import days_ago


def kinds(outcome):
    return sorted((each.kind, each.example_id, each.is_repaired) for each in outcome.findings)


@pytest.mark.slow
def test_each_kind_is_found_and_then_repaired(stage):
    story = writing_story()
    names = ("edited", "moved", "deleted", "withdrawn", "copied")
    runs = {name: story.reviewed(name) for name in names} | {"old": story.reviewed(age=4)}
    staged = stage(story).ingest()
    publish(staged.project)
    client, before = staged.project.api.client, approved(staged)
    ids = {name: before[run["id"]][0] for name, run in runs.items()}

    client.update_example(ids["edited"], outputs={"answer": "Call (415) 555-2671"})
    client.update_example(
        ids["moved"], metadata=before[runs["moved"]["id"]][1].metadata, split="holdout"
    )
    client.delete_example(ids["deleted"])
    stray = str(client.create_example({"q": "by hand"}, dataset_name=NAME).id)
    copy = str(client.create_example(runs["copied"]["inputs"], dataset_name=NAME).id)
    staged.workspace.delete_feedback(answers_of(story, runs["withdrawn"])[0]["id"])
    staged.workspace.expire(days_ago(3))
    datasets = Datasets(client)
    judge = datasets.ensure_own(staged.project.policy.judge.dataset_name("app"), "app/judge", "")
    add(datasets, judge, [("both", Example({}, {}, splits=frozenset({"few-shot", "held-out"})))])
    expected = [
        ("added_by_hand", stray),
        ("approval_withdrawn", ids["withdrawn"]),
        ("duplicate", copy),
        ("edited_by_hand", ids["edited"]),
        ("in_both_judge_sets", *datasets.examples(judge)),
        ("personal_data", ids["edited"]),
        ("removed_by_hand", ids["deleted"]),
        ("wrong_split", ids["moved"]),
    ]

    writes(staged)
    staged.use_policy(story.policy | {"write": False})
    assert kinds(audit(staged.project)) == [(*each, False) for each in expected]
    assert writes(staged) == []

    staged.use_policy(story.policy)
    assert kinds(audit(staged.project)) == [(*each, True) for each in expected]
    found = staged.rows(
        "select kind, example_id from audit_findings where is_repaired order by all"
    )
    assert [tuple(row.values()) for row in found] == expected
    del before[runs["withdrawn"]["id"]]
    assert {run: e for run, (_, e) in approved(staged).items()} == {
        run: e for run, (_, e) in before.items()
    }
    quarantined = examples(staged, f"{NAME}-quarantine").values()
    assert {e.metadata["quarantined_example"] for e in quarantined} == {
        stray,
        copy,
        ids["withdrawn"],
    }

    assert audit(staged.project).findings == staged.rows("from audit_findings") == []

    # With the lake lost, an example whose trace has expired is all that is left of its review.
    staged.use_policy(story.policy | {"data_dir": "new", "write": False})
    assert audit(staged.project).findings == []
    assert approved(staged).keys() == before.keys()


@pytest.mark.slow
def test_a_large_removal_waits_for_confirmation(stage):
    story = writing_story()
    runs = [story.reviewed() for _ in range(12)]
    staged = stage(story).ingest()
    publish(staged.project)

    for run in runs[:5]:
        decide(staged, run, "exclude", score=1)
    assert follow(staged).halt is None
    assert len(approved(staged)) == 7

    for run in runs[5:11]:
        decide(staged, run, "exclude", score=1)
    writes(staged)
    assert "6 of 7 examples would be removed" in follow(staged).halt
    assert "goldgate audit --yes" in audit(staged.project).halt
    assert staged.column("select count(*) from audit_findings where needs_confirmation") == [6]
    assert writes(staged) == []

    assert audit(staged.project, is_confirmed=True).halt is None
    assert (len(approved(staged)), len(examples(staged, f"{NAME}-quarantine"))) == (1, 6)


@pytest.mark.slow
def test_an_audit_says_how_much_it_checked(stage):
    story = writing_story()
    story.reviewed()
    staged = stage(story)
    staged.use_policy(story.policy | {"write": False})
    assert "nothing to audit" in staged.ingest().goldgate("audit").output

    staged.use_policy(story.policy)
    publish(staged.project)
    assert "Examples checked: 1. No findings." in staged.goldgate("audit").output
