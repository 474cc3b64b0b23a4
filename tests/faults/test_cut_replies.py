"""The SDK's handwritten client, which publishes datasets, outlasts a bad reply like the other."""

import pytest

from goldgate.api.datasets import Datasets, Example
from goldgate.mirror.writing import mirror
from goldgate.sandbox import LostReply, Truncate
from support.story import Story


@pytest.mark.parametrize("fault", [Truncate(), LostReply()], ids=["truncated", "lost"])
def test_a_publication_goes_on_when_each_kind_of_request_fails_once(stage, fault):
    staged, spoilt = stage(Story()), set()

    def is_first_of_its_kind(request):
        is_first = str(request) not in spoilt
        spoilt.add(str(request))
        return is_first

    staged.sandbox.faults.add(fault, on=is_first_of_its_kind, times=None)
    datasets = Datasets(staged.project.api.client)
    dataset_id = datasets.ensure_own("golden", "app/regression", "")
    for answers in ({"a": 1, "b": 1}, {"a": 2}):
        wanted = {key: Example({"q": key}, {"a": answer}) for key, answer in answers.items()}
        mirror(datasets, dataset_id, wanted, "approved")
        tagged = datasets.examples(dataset_id, "approved").values()
        assert sorted((e.inputs["q"], e.outputs["a"]) for e in tagged) == list(answers.items())
    assert {kind.split()[0] for kind in spoilt} == {"GET", "POST", "PUT", "PATCH", "DELETE"}
