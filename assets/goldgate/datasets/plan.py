"""The writes that a publication would make."""

from collections.abc import Iterator

from goldgate.api.changes import Change
from goldgate.datasets.erasure import awaiting_erasure
from goldgate.datasets.golden import (
    observe,
    regression_listing,
)
from goldgate.datasets.marks import MARK_KEY, pending_marks
from goldgate.datasets.publication import Comparison, compare
from goldgate.mirror.custody import require_custody
from goldgate.mirror.owned import quarantine_dataset, regression_dataset
from goldgate.mirror.writing import APPROVED_TAG
from goldgate.project import Project


def pending(project: Project) -> list[Change]:
    require_custody(project)
    with regression_listing(project) as listing:
        found = compare(project, observe(project, listing))
    return [*_dataset(project, found), *_marks(project, found)]


def _dataset(project: Project, found: Comparison) -> Iterator[Change]:
    name, observed, changes = regression_dataset(project.policy).name, found.observed, found.changes
    subject = f"dataset {name}"
    for run_id in awaiting_erasure(project):
        yield Change("all datasets", "erase", run_id, "forgotten")
    if changes and not observed.dataset_id:
        yield Change(subject, "create dataset", name)

    faults = {finding.example_id: finding.kind for finding in reversed(found.findings)}
    held = dict(project.tables.query("select run_id, hold_reason from review_states").fetchall())
    caveat = "; needs `goldgate audit --yes`" if found.objection else ""
    for id_ in changes.remove:
        source, fault = observed.source_of(id_), faults.get(id_)
        if fault not in (None, "approval_withdrawn"):
            yield Change(
                f"dataset {quarantine_dataset(project.policy).name}", "copy", id_, str(fault)
            )
        reason = held.get(source) or fault or "forgotten"
        yield Change(subject, "remove", source or id_, reason + caveat)
    for id_, run_id in changes.update.items():
        yield Change(subject, "update", run_id, faults.get(id_, "out of date"))
    states = dict(project.tables.query("select source_run_id, state from examples").fetchall())
    for run_id in changes.create:
        yield Change(subject, "add", run_id, states[run_id])

    is_tag_behind = observed.dataset_id and (
        observed.datasets.version(observed.dataset_id, APPROVED_TAG) != observed.version
    )
    if changes or is_tag_behind:
        yield Change(subject, "move tag", APPROVED_TAG)


def _marks(project: Project, found: Comparison) -> Iterator[Change]:
    missing, stale = pending_marks(project)
    leaving = {found.observed.source_of(id_) for id_ in found.changes.remove} - {
        *found.wanted.outlines
    }
    to_mark = {run["run_id"] for run in missing.values()} | {*found.changes.create}
    to_mark -= set(project.tables.value("select list(id) from raw_curated") or ())
    for action, runs in (("add", to_mark - leaving), ("remove", {*stale.values(), *leaving})):
        for run_id in sorted(filter(None, runs)):
            yield Change(f"feedback {MARK_KEY}", action, run_id)
