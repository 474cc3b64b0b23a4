"""Compares every live example with freshly read feedback, and repairs what differs."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from goldgate.api.datasets import Datasets, ForeignDatasetError
from goldgate.datasets.adoption import read_adopted
from goldgate.datasets.findings import Finding, record
from goldgate.datasets.publication import Outcome, publish
from goldgate.judge.publishing import judge_dataset, publish_sets
from goldgate.judge.roster import prompt_names
from goldgate.judge.sides import FEW_SHOT, HELD_OUT
from goldgate.lake.loading import store
from goldgate.mirror.custody import require_custody
from goldgate.mirror.difference import named_run
from goldgate.project import Project
from goldgate.reviews.rereading import read_all_reviews


def audit(project: Project, *, is_confirmed: bool = False) -> Outcome:
    require_custody(project)
    read_all_reviews(project)
    read_adopted(project)
    outcome = publish(project, is_audit=True, is_confirmed=is_confirmed)
    overlaps = _in_both_judge_sets(project)
    if overlaps and project.policy.write:
        publish_sets(project)
        left = {finding.example_id for finding in _in_both_judge_sets(project)}
        overlaps = [replace(each, is_repaired=each.example_id not in left) for each in overlaps]
    findings = [*outcome.findings, *overlaps]
    record(project, findings, is_audit=True)
    ended = {"id": datetime.now(UTC).isoformat(), "n_findings": len(findings)}
    store(project.tables, "raw_audits", [ended])
    return replace(outcome, findings=findings)


def _in_both_judge_sets(project: Project) -> list[Finding]:
    return [each for prompt in prompt_names(project) for each in _in_both_sets(project, prompt)]


def _in_both_sets(project: Project, prompt: str) -> list[Finding]:
    """A run that the judge is both shown and tested on, as one example or as two."""
    name, live = judge_dataset(project, prompt).name, {}
    with suppress(ForeignDatasetError):
        if dataset_id := judge_dataset(project, prompt).find(project):
            live = Datasets(project.api.client).examples(dataset_id)
    splits: dict[str, set[str]] = {}
    for id_, example in live.items():
        splits.setdefault(named_run(example) or id_, set()).update(example.splits)
    return [
        Finding(id_, "in_both_judge_sets", name, named_run(example), "restore")
        for id_, example in live.items()
        if splits[named_run(example) or id_] >= {FEW_SHOT, HELD_OUT}
    ]
