"""The writes that a publication would make."""

from collections.abc import Iterator

from goldgate.api.datasets import Datasets
from goldgate.changes import Change
from goldgate.datasets.adjudication import adjudication_queue, waiting_for_leads
from goldgate.datasets.erasure import awaiting_erasure
from goldgate.datasets.golden import observe, quarantine_dataset, regression_dataset
from goldgate.datasets.marks import MARK_KEY, pending_marks
from goldgate.datasets.mirror import APPROVED_TAG
from goldgate.datasets.publication import Survey, survey
from goldgate.datasets.rereview import waiting_for_rereview
from goldgate.project import Project


def pending(project: Project) -> list[Change]:
    datasets = Datasets(project.api.client)
    found = survey(project, observe(project, datasets))
    return [*_dataset(project, datasets, found), *_marks(project, found), *_queueing(project)]


def _dataset(project: Project, datasets: Datasets, found: Survey) -> Iterator[Change]:
    name, observed, changes = regression_dataset(project.policy).name, found.observed, found.changes
    subject = f"dataset {name}"
    for run_id in awaiting_erasure(project):
        yield Change("all datasets", "erase", run_id, "forgotten")
    if changes and not observed.dataset_id:
        yield Change(subject, "create dataset", name)

    faults = {finding.example_id: finding.kind for finding in reversed(found.findings)}
    held = dict(project.tables.query("select run_id, hold_reason from review_states").fetchall())
    caveat = "; needs `goldgate audit --yes`" if found.needs_confirmation else ""
    for id_ in changes.remove:
        source, fault = observed.source_of(id_), faults.get(id_)
        if fault not in (None, "approval_withdrawn"):
            yield Change(
                f"dataset {quarantine_dataset(project.policy).name}", "copy", id_, str(fault)
            )
        reason = held.get(source) or fault or "forgotten"
        yield Change(subject, "remove", source or id_, reason + caveat)
    for id_, example in changes.update.items():
        yield Change(subject, "update", str(example.source_run_id), faults.get(id_, "out of date"))
    for run_id, example in changes.create.items():
        yield Change(subject, "add", run_id, example.metadata["state"])

    is_tag_behind = observed.dataset_id and (
        datasets.version(observed.dataset_id, APPROVED_TAG) != observed.version
    )
    if changes or is_tag_behind:
        yield Change(subject, "move tag", APPROVED_TAG)


def _marks(project: Project, found: Survey) -> Iterator[Change]:
    missing, stale = pending_marks(project)
    leaving = {found.observed.source_of(id_) for id_ in found.changes.remove} - {*found.wanted}
    to_mark = {run["run_id"] for run in missing.values()} | found.changes.create.keys()
    for action, runs in (("add", to_mark - leaving), ("remove", {*stale.values(), *leaving})):
        for run_id in sorted(filter(None, runs)):
            yield Change(f"feedback {MARK_KEY}", action, run_id)


def _queueing(project: Project) -> Iterator[Change]:
    waiting = waiting_for_rereview(project)
    if queue := adjudication_queue(project):
        waiting[queue] = waiting_for_leads(project, queue)
    for name, entries in waiting.items():
        for entry in entries:
            yield Change(f"queue {name}", "add", entry.run_id, ", ".join(entry.reasons))
