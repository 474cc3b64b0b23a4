"""Compares every live example with freshly read feedback, and repairs what differs."""

from dataclasses import replace

from goldgate.api.datasets import Datasets
from goldgate.datasets.findings import Finding, record
from goldgate.datasets.golden import judge_dataset, named_run
from goldgate.datasets.publication import Outcome, publish
from goldgate.datasets.rereading import read_all_reviews
from goldgate.project import Project

_JUDGE_SETS = {"few-shot", "held-out"}


def audit(project: Project, *, is_confirmed: bool = False) -> Outcome:
    read_all_reviews(project)
    outcome = publish(project, is_audit=True, is_confirmed=is_confirmed)
    findings = [*outcome.findings, *_in_both_judge_sets(project)]
    record(project, findings, is_audit=True)
    return replace(outcome, findings=findings)


def _in_both_judge_sets(project: Project) -> list[Finding]:
    """A run that the judge is both shown and tested on, as one example or as two."""
    datasets, dataset = Datasets(project.api.client), judge_dataset(project.policy)
    dataset_id = dataset.find_unless_foreign(datasets)
    live = datasets.examples(dataset_id) if dataset_id else {}
    splits: dict[str, set[str]] = {}
    for id_, example in live.items():
        splits.setdefault(named_run(example) or id_, set()).update(example.splits)
    return [
        Finding(id_, "in_both_judge_sets", dataset.name, named_run(example), "restore")
        for id_, example in live.items()
        if splits[named_run(example) or id_] >= _JUDGE_SETS
    ]
