"""Publishes what the gate lets through, and undoes whatever else happened to the dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from goldgate.api.datasets import Datasets, Example, Examples
from goldgate.datasets import mirror
from goldgate.datasets.difference import Difference, difference
from goldgate.datasets.erasure import erase_from_langsmith
from goldgate.datasets.findings import WITHDRAWN, Finding, find, record
from goldgate.datasets.golden import (
    Observed,
    observe,
    published_hash,
    quarantine_dataset,
    regression_dataset,
    wanted_examples,
)
from goldgate.datasets.listing import RememberedDatasets
from goldgate.datasets.marks import sync_marks
from goldgate.datasets.rereading import reread_reviews
from goldgate.lake.loading import store, tombstone
from goldgate.project import Project
from goldgate.tables.session import Row

LOCK = "datasets_writes"

# More removals than both of these are likelier a mistaken policy than a decision.
_SAFE_REMOVALS, _SAFE_SHARE = 5, 0.1


@dataclass(frozen=True)
class Survey:
    observed: Observed
    wanted: dict[str, Example]
    changes: Difference
    findings: list[Finding]
    unasked_removals: int
    """Not counting those that `rereview` or `forget` asked for."""

    @property
    def needs_confirmation(self) -> bool:
        return self.unasked_removals > max(_SAFE_REMOVALS, _SAFE_SHARE * len(self.observed.live))

    def runs_to_write(self) -> set[str]:
        return {*self.changes.create, *(str(e.source_run_id) for e in self.changes.update.values())}


@dataclass(frozen=True)
class Outcome:
    survey: Survey
    findings: list[Finding]
    is_written: bool

    @property
    def halt(self) -> str | None:
        """Why a publication stopped, and what to do."""
        if not any(finding.needs_confirmation for finding in self.findings):
            return None
        return (
            f"{self.survey.unasked_removals} of {len(self.survey.observed.live)} examples would be "
            "removed at once, so the dataset was left as it is. See why with `goldgate plan`, then "
            "mend the policy or confirm with `goldgate audit --yes`."
        )


def survey(project: Project, observed: Observed) -> Survey:
    wanted = wanted_examples(project, observed)
    changes = difference(observed.dataset_id, wanted, observed.live)
    asked = _asked_to_go(project) if changes.remove else set()
    expected = {id_ for id_ in changes.remove if observed.source_of(id_) in asked}
    findings = [f for f in find(project, observed, wanted, changes) if f.example_id not in expected]
    return Survey(observed, wanted, changes, findings, len(changes.remove) - len(expected))


def _asked_to_go(project: Project) -> set[str]:
    asked = project.tables.value(
        "select list(id) from (select id from raw_forgotten union all select id from raw_rereviews "
        "semi join (from review_states where state = 'pending') on run_id = id)"
    )
    return set(asked or ())


def publish(project: Project, *, is_audit: bool = False, is_confirmed: bool = False) -> Outcome:
    """Under `write: false`, only looks. An audit has just read all feedback itself."""
    datasets = RememberedDatasets(project.api.client, project.tables.store, is_trusted=not is_audit)
    may_write = project.policy.write
    with project.exclusive(LOCK):
        project.lake.refresh()
        if may_write:
            erase_from_langsmith(project, datasets)
        observed = observe(project, datasets)
        found = survey(project, observed) if is_audit else _survey_afresh(project, observed)
        is_halted = may_write and found.needs_confirmation and not is_confirmed
        is_written = may_write and not is_halted
        findings = [
            replace(each, is_repaired=is_written, needs_confirmation=is_halted)
            for each in found.findings
            # Between audits, following a withdrawn approval is the pipeline's ordinary work.
            if is_audit or is_halted or each.kind != WITHDRAWN
        ]
        if is_written:
            _write(project, datasets, found, findings)
        record(project, findings, is_audit=is_audit)
        if is_written:
            sync_marks(project)
    return Outcome(found, findings, is_written)


def _survey_afresh(project: Project, observed: Observed) -> Survey:
    """Nothing is written on the strength of feedback that was read earlier.

    A run that drops out can let another in, such as its duplicate, which is then read in turn.
    """
    found, fresh = survey(project, observed), set[str]()
    while stale := found.runs_to_write() - fresh:
        version = project.tables.version("examples")
        reread_reviews(project, stale)
        fresh |= stale
        if project.tables.version("examples") != version:
            found = survey(project, observed)
    return found


def _write(project: Project, datasets: Datasets, found: Survey, findings: list[Finding]) -> None:
    observed = found.observed
    if not (observed.dataset_id or found.wanted):
        return
    dataset_id = observed.dataset_id or regression_dataset(project.policy).ensure(datasets)
    live = observed.live
    if found.changes:
        _quarantine(project, datasets, live, findings)
        mirror.apply(datasets, dataset_id, found.changes)
        live = mirror.verify_and_tag(datasets, dataset_id, found.wanted, mirror.APPROVED_TAG)
    else:
        mirror.move_tag(datasets, dataset_id, mirror.APPROVED_TAG, observed.version)
    _remember(project, dataset_id, live, observed.published)


def _quarantine(
    project: Project, datasets: Datasets, live: Examples, findings: Iterable[Finding]
) -> None:
    copies: Examples = {}
    for finding in findings:
        if finding.action == "quarantine":
            example = live[finding.example_id]
            note = {"quarantined_as": finding.kind, "quarantined_example": finding.example_id}
            copies.setdefault(
                finding.example_id, replace(example, metadata=example.metadata | note)
            )
    if copies:
        mirror.add(datasets, quarantine_dataset(project.policy).ensure(datasets), copies)


def _remember(project: Project, dataset_id: str, live: Examples, known: dict[str, Row]) -> None:
    rows = (
        {
            "id": id_,
            "dataset_id": dataset_id,
            "source_run_id": example.metadata.get("source_run_id"),
            "content_hash": published_hash(example),
            "splits": sorted(example.splits),
            "policy_hash": example.metadata.get("policy_hash"),
        }
        for id_, example in live.items()
    )
    changed = (row for row in rows if row != known.get(str(row["id"])))
    store(project.tables, "raw_publications", changed)
    stored = project.tables.value("select list(id) from live(raw_publications)")
    tombstone(project.tables, "raw_publications", sorted(set(stored or ()) - live.keys()))
