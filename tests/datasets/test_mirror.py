"""Keeping a dataset equal to the wanted examples, through the real SDK."""

from dataclasses import replace
from itertools import count

import langsmith
import pytest
from urllib3.util import Retry

from goldgate.api.datasets import Datasets, Example
from goldgate.errors import GoldgateError, UsageError
from goldgate.mirror.writing import mirror
from goldgate.sandbox import Before, LostReply, Reply, Sandbox
from support.small_workspace import scenario, uid


@pytest.fixture
def sandbox():
    with Sandbox(scenario()) as running:
        yield running


@pytest.fixture
def client(sandbox):
    return langsmith.Client(
        api_url=sandbox.url, api_key="key", retry_config=Retry(0), auto_batch_tracing=False
    )


@pytest.fixture
def datasets(client):
    return Datasets(client)


def wanted(**answers):
    splits = frozenset({"regression", "critical"})
    return {
        key: Example({"q": key}, {"a": answer}, {"approver": None}, splits, uid(key))
        for key, answer in answers.items()
    }


def publish(datasets, examples, name="golden"):
    dataset_id = datasets.ensure_own(name, "app/regression", "")
    mirror(datasets, dataset_id, examples, "approved")
    return dataset_id


def contents(datasets, dataset_id, as_of=None):
    return sorted(datasets.examples(dataset_id, as_of).values(), key=lambda each: each.inputs["q"])


def test_an_example_is_updated_removed_and_brought_back(datasets, sandbox):
    dataset_id = publish(datasets, wanted(a=1, b=1))
    ids = set(datasets.examples(dataset_id))

    publish(datasets, wanted(a=2, b=1))
    assert set(datasets.examples(dataset_id)) == ids

    for examples in (wanted(b=1), wanted(a=3, b=1), {}, wanted(a=4, b=4, c=4)):
        publish(datasets, examples)
        assert contents(datasets, dataset_id, "approved") == list(examples.values())
        sandbox.requests.clear()
        publish(datasets, examples)
        assert {request.method for request in sandbox.requests} == {"GET"}


def test_more_than_a_page(datasets):
    examples = wanted(**{f"{number:03}": number for number in range(201)})
    assert contents(datasets, publish(datasets, examples)) == list(examples.values())


def test_a_publish_cut_off_at_any_request_ends_the_same(datasets, sandbox):
    before, after = wanted(a=1, b=1), wanted(b=2, c=1, d=1)
    for survived in count():
        name = f"golden-{survived}"
        publish(datasets, before | wanted(c=0), name)
        dataset_id = publish(datasets, before, name)
        cut = sandbox.faults.add(LostReply(), after=survived, times=None)
        try:
            publish(datasets, after, name)
        except GoldgateError:
            assert cut.fired
        sandbox.faults.clear()
        assert contents(datasets, dataset_id, "approved") in (
            list(before.values()),
            list(after.values()),
        )
        publish(datasets, after, name)
        assert contents(datasets, dataset_id) == list(after.values())
        assert datasets.version(dataset_id) == datasets.version(dataset_id, "approved")
        if not cut.fired:
            break
    assert survived > 10


def test_the_tag_stays_when_someone_edits_meanwhile(datasets, client, sandbox):
    dataset_id = publish(datasets, wanted(a=1))
    stored = sandbox.workspace.datasets[dataset_id]
    (example,) = stored.examples(stored.version())
    meddle = Before(lambda _: stored.commit({example["id"]: example | {"outputs": {"a": 9}}}))
    sandbox.faults.add(meddle, "POST .*/examples")

    with pytest.raises(GoldgateError, match="was not moved"):
        publish(datasets, wanted(a=1, b=1))
    assert contents(datasets, dataset_id, "approved") == list(wanted(a=1).values())


def test_an_example_outlives_its_run(datasets, sandbox):
    sandbox.switches.source_run_required = True
    examples = wanted(a=1, expired=1)
    assert contents(datasets, publish(datasets, examples)) == [
        examples["a"],
        replace(examples["expired"], source_run_id=None),
    ]


def test_anyone_elses_dataset_is_refused(datasets, client):
    client.create_dataset("theirs")
    datasets.ensure_own("other-project", "other/regression", "")
    for name in ("theirs", "other-project"):
        with pytest.raises(UsageError, match=f"'{name}' exists"):
            publish(datasets, wanted(a=1), name)


def test_a_misspelt_split_is_an_error(datasets):
    dataset_id = publish(datasets, wanted(a=1))
    assert len(datasets.split(dataset_id, "critical")) == 1
    with pytest.raises(UsageError, match="Did you mean 'critical'"):
        datasets.split(dataset_id, "critcal")


def test_a_refusal_quotes_no_content(datasets, sandbox):
    sandbox.faults.add(Reply(422, {"detail": "bad input: my diary"}), "POST .*/examples")
    with pytest.raises(GoldgateError, match="Could not create examples") as refusal:
        publish(datasets, wanted(a=1))
    assert "diary" not in str(refusal.value)
