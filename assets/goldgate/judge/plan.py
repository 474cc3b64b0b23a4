"""The writes that the next run would make to the judges' datasets."""

from goldgate.api.changes import Change
from goldgate.api.datasets import Datasets
from goldgate.judge.publishing import judge_dataset, wanted_examples
from goldgate.judge.roster import prompt_names
from goldgate.mirror.difference import Wanted, difference
from goldgate.mirror.listing import Listing
from goldgate.project import Project


def pending(project: Project) -> list[Change]:
    changes = []
    for prompt in prompt_names(project):
        with wanted_examples(project, prompt) as wanted:
            changes += _pending(project, prompt, wanted)
    return changes


def _pending(project: Project, prompt: str, wanted: Wanted) -> list[Change]:
    datasets, own = Datasets(project.api.client), judge_dataset(project, prompt)
    name, dataset_id = own.name, own.find(project)
    _, live = Listing(datasets, wanted.own_keys).latest(dataset_id)
    changes = difference(dataset_id, wanted.outlines, live)
    outlines = {
        "create": {key: wanted.outlines[key] for key in changes.create},
        "update": {id_: wanted.outlines[key] for id_, key in changes.update.items()},
        "remove": {id_: live[id_] for id_ in changes.remove},
    }
    return [
        Change(f"dataset {name}", action, each.run_id or id_, ", ".join(sorted(each.splits)))
        for action, examples in outlines.items()
        for id_, each in examples.items()
    ]
