"""Purging after the policy has become stricter."""

import pytest

from goldgate.api.datasets import Datasets
from goldgate.datasets.publication import publish
from goldgate.errors import GoldgateError
from goldgate.oversight.purging import purge
from goldgate.sandbox import Reply
from support import golden

MEMBER = "MBR-20481122"


@pytest.mark.slow
def test_a_purge_that_is_cut_off_leaves_the_newest_tags_whole(stage):
    story = golden.writing_story()
    member = story.reviewed("member", inputs={"question": f"Is {MEMBER} active?"})["id"]
    other = story.reviewed("other")["id"]
    staged = stage(story).ingest()
    publish(staged.project)
    datasets, before = Datasets(staged.project.api.client), golden.approved(staged)
    dataset_id = datasets.find(golden.NAME)
    datasets.tag(dataset_id, "v1", datasets.version(dataset_id))

    staged.use_policy(story.policy | {"redaction": {"patterns": {"member": r"MBR-\d{8}"}}})
    publish(staged.project)
    datasets = Datasets(staged.project.api.client)
    datasets.tag(dataset_id, "v2", datasets.version(dataset_id))
    assert f"would lose any that they hold: {golden.NAME}:v1." in staged.goldgate("purge").output

    def runs_at(tag):
        in_use = datasets.split(dataset_id, "regression", tag)
        return sorted(each.source_run_id for each in in_use.values())

    staged.sandbox.faults.add(Reply(403), on="POST .*/examples/delete")
    with pytest.raises(GoldgateError):
        purge(staged.project)
    assert set(runs_at("v2")) == set(runs_at("latest-approved")) == {member, other}

    assert "Record a new baseline" in staged.goldgate("purge", "--yes").output
    assert runs_at("v2") == runs_at("latest-approved") == sorted([member, other])
    assert runs_at("v1") == [other]
    after = golden.approved(staged)
    assert after[other] == before[other]
    assert after[member][0] != before[member][0]
    assert after[member][1].splits == before[member][1].splits
    assert MEMBER not in str(
        [datasets.examples(dataset_id, v) for v in datasets.versions(dataset_id)]
    )
    assert "No findings." in staged.goldgate("audit").output
