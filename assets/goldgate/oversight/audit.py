"""Compares every live example with freshly read feedback, and repairs what differs."""

from dataclasses import replace

from goldgate.api.datasets import Datasets
from goldgate.datasets.findings import Finding, record
from goldgate.datasets.publication import Outcome, publish
from goldgate.judge.publishing import dataset_identity, publish_sets
from goldgate.judge.sides import FEW_SHOT, HELD_OUT
from goldgate.mirror.difference import named_run
from goldgate.project import Project
from goldgate.reviews.rereading import read_all_reviews


def audit(project: Project, *, is_confirmed: bool = False) -> Outcome:
    read_all_reviews(project)
    outcome = publish(project, is_audit=True, is_confirmed=is_confirmed)
    overlaps = _in_both_judge_sets(project)
    if overlaps and project.policy.write:
        publish_sets(project)
        left = {finding.example_id for finding in _in_both_judge_sets(project)}
        overlaps = [replace(each, is_repaired=each.example_id not in left) for each in overlaps]
    findings = [*outcome.findings, *overlaps]
    record(project, findings, is_audit=True)
    return replace(outcome, findings=findings)


def _in_both_judge_sets(project: Project) -> list[Finding]:
    """A run that the judge is both shown and tested on, as one example or as two."""
    datasets, (name, owner) = Datasets(project.api.client), dataset_identity(project)
    own = (id_ for id_, called in datasets.all_own(owner).items() if called == name)
    live = next(map(datasets.examples, own), {})
    splits: dict[str, set[str]] = {}
    for id_, example in live.items():
        splits.setdefault(named_run(example) or id_, set()).update(example.splits)
    return [
        Finding(id_, "in_both_judge_sets", name, named_run(example), "restore")
        for id_, example in live.items()
        if splits[named_run(example) or id_] >= {FEW_SHOT, HELD_OUT}
    ]
