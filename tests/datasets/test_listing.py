import pytest

from goldgate.api.datasets import Datasets, Example
from goldgate.mirror import listing, writing
from goldgate.mirror.listing import Listing
from support.story import Story


@pytest.fixture
def large(stage, monkeypatch):
    """A dataset of three pages that has been listed once, and a way to list it in a later job."""
    monkeypatch.setattr(listing, "LARGE", 100)
    staged = stage(Story())
    client, store = staged.project.api.client, staged.project.tables.store
    datasets = Datasets(client)
    dataset_id = datasets.ensure_own("golden", "tests", "")
    writing.add(
        datasets, dataset_id, {str(n): Example({"n": n}, {"ok": True}) for n in range(250)}.items()
    )

    def list_later(is_trusted=True):
        before = len(staged.sandbox.requests)
        with Listing(datasets, ["by"], store, is_trusted=is_trusted) as kept:
            found = kept.latest(dataset_id)
        paths = [request.path for request in list(staged.sandbox.requests)[before:]]
        assert found == Listing(datasets, ["by"]).latest(dataset_id)
        return sum(path.endswith("/examples") for path in paths)

    assert list_later() == 3
    return datasets, dataset_id, list_later


def test_only_what_changed_is_read_again(large):
    datasets, dataset_id, list_later = large
    first, second, *_ = datasets.examples(dataset_id)
    assert list_later() == 0

    datasets.delete([first])
    datasets.update(dataset_id, {second: Example({"n": -1}, {}, {"by": "hand"}, frozenset({"x"}))})
    writing.add(datasets, dataset_id, [("new", Example({"n": 250}, {}))])

    assert [list_later(), list_later(), list_later(is_trusted=False)] == [1, 0, 3]


def test_another_release_s_listing_is_not_used(large, monkeypatch):
    *_, list_later = large
    monkeypatch.setattr(listing, "code_digest", lambda: "newer")
    assert [list_later(), list_later()] == [3, 0]


def test_a_removal_that_the_diff_leaves_out_is_noticed(large, monkeypatch):
    datasets, dataset_id, list_later = large
    datasets.erase([next(iter(datasets.examples(dataset_id)))])

    monkeypatch.setattr(Datasets, "changed_ids", lambda *_: set())

    assert list_later() == 3
