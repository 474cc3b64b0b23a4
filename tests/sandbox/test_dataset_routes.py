import pytest
from langsmith.utils import LangSmithConflictError, LangSmithNotFoundError

from support.small_workspace import uid


@pytest.fixture
def client(sandbox):
    return sandbox.client


@pytest.fixture
def dataset(client):
    dataset = client.create_dataset("golden", metadata={"owner": "tests"})
    first = example(1, split=["regression", "holdout"], metadata={"k": 1}, source_run_id=uid("a"))
    client.create_examples(dataset_id=dataset.id, examples=[first, example(2)])
    return dataset.id


def example(n, **fields):
    return {"id": uid(n), "inputs": {"n": n}, "reference_outputs": {"n": -n}, **fields}


def numbers(client, dataset, **query):
    return sorted(each.inputs["n"] for each in client.list_examples(dataset, **query))


def test_examples_read_back_by_split_metadata_and_id(client, dataset):
    assert client.read_dataset(dataset_name="golden").metadata["owner"] == "tests"
    assert client.list_dataset_splits(dataset_id=dataset) == ["base", "holdout", "regression"]
    assert numbers(client, dataset, splits=["holdout"]) == [1]
    assert numbers(client, dataset, splits=["misspelt"]) == []
    assert numbers(client, dataset, metadata={"k": 1}) == [1]
    assert numbers(client, dataset, example_ids=[uid(2)]) == [2]
    stored = client.read_example(uid(1))
    assert (stored.outputs, str(stored.source_run_id)) == ({"n": -1}, uid("a"))


def test_a_large_dataset_pages_completely(client, dataset):
    client.create_examples(dataset_id=dataset, examples=[example(n) for n in range(3, 220)])
    assert numbers(client, dataset) == list(range(1, 220))


def test_a_tag_keeps_showing_its_version(client, dataset):
    first = client.read_dataset_version(dataset_id=dataset, tag="latest").as_of
    client.update_dataset_tag(dataset_id=dataset, as_of=first, tag="approved")
    client.update_example(uid(1), inputs={"n": 10})
    client.delete_examples([uid(2)])
    client.create_examples(dataset_id=dataset, examples=[example(3)])
    assert numbers(client, dataset) == [3, 10]
    assert (
        numbers(client, dataset, as_of="approved")
        == numbers(client, dataset, as_of=first)
        == [1, 2]
    )
    tags = [version.tags for version in client.list_dataset_versions(dataset_id=dataset)]
    assert tags == [["latest"], [], [], ["approved"]]
    diff = client.diff_dataset_versions(dataset, from_version="approved", to_version="latest")
    changed = [*diff.examples_modified, *diff.examples_removed, *diff.examples_added]
    assert list(map(str, changed)) == [uid(1), uid(2), uid(3)]
    with pytest.raises(LangSmithNotFoundError):
        numbers(client, dataset, as_of="misspelt")


@pytest.mark.parametrize("hard_delete", [False, True])
def test_a_deleted_id_stays_taken_in_every_dataset(client, dataset, hard_delete):
    before = client.read_dataset_version(dataset_id=dataset, tag="latest").as_of
    client.delete_examples([uid(1)], hard_delete=hard_delete)
    assert numbers(client, dataset) == [2]
    assert client.read_example(uid(1), as_of=before).inputs == ({} if hard_delete else {"n": 1})
    for target in (dataset, client.create_dataset("other").id):
        with pytest.raises(LangSmithConflictError):
            client.create_examples(dataset_id=target, examples=[example(3), example(1)])
        assert 3 not in numbers(client, target)


def test_conflicts_and_unknown_ids(client, dataset):
    with pytest.raises(LangSmithConflictError):
        client.create_dataset("golden")
    with pytest.raises(LangSmithNotFoundError):
        client.update_example(uid(9), dataset_id=dataset, inputs={})
    with pytest.raises(LangSmithConflictError):
        client.update_example(uid(1), dataset_id=client.create_dataset("other").id, inputs={})


@pytest.mark.parametrize(("merges", "kept"), [(False, {}), (True, {"k": 1})])
def test_an_update_replaces_or_merges_metadata(sandbox, client, dataset, merges, kept):
    sandbox.switches.example_metadata_merges = merges
    client.update_example(uid(1), metadata={"new": 2}, split="critical")
    assert client.read_example(uid(1)).metadata == kept | {"new": 2, "dataset_split": ["critical"]}


def test_adding_a_split_leaves_the_others(sandbox, client, dataset):
    client.update_dataset_splits(dataset_id=dataset, split_name="few-shot", example_ids=[uid(1)])
    removal = {"key": "dataset_split", "operation": "ARRAY_REMOVE", "values": ["regression"]}
    reply = sandbox.api.datasets.examples.update_metadata(
        str(dataset), example_ids=[uid(1), uid(9)], operations=[removal]
    )
    assert [each.status for each in reply.statuses] == ["UPDATED", "NOT_FOUND"]
    assert client.read_example(uid(1)).metadata["dataset_split"] == ["holdout", "few-shot"]


def test_an_expired_source_run_may_be_refused(sandbox, client, dataset):
    sandbox.switches.source_run_required = True
    with pytest.raises(LangSmithNotFoundError):
        client.create_examples(dataset_id=dataset, examples=[example(3, source_run_id=uid("gone"))])
