"""The writes that the next run would make to the judge's dataset."""

from goldgate.api.datasets import Datasets
from goldgate.changes import Change
from goldgate.datasets.difference import difference
from goldgate.judge.publishing import dataset_identity, wanted_examples
from goldgate.project import Project


def pending(project: Project) -> list[Change]:
    datasets, wanted = Datasets(project.api.client), wanted_examples(project)
    name, owner = dataset_identity(project)
    dataset_id = datasets.find_own(name, owner)
    changes = difference(dataset_id, wanted, datasets.examples(dataset_id) if dataset_id else {})
    return [
        Change(f"dataset {name}", action, each.source_run_id or id_, ", ".join(sorted(each.splits)))
        for action, examples in vars(changes).items()
        for id_, each in examples.items()
    ]
