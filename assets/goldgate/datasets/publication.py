"""Publishes what the gate lets through, and undoes whatever else happened to the dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from goldgate.datasets.erasure import awaiting_erasure, erase_from_langsmith
from goldgate.datasets.findings import WITHDRAWN, Finding, find, record
from goldgate.datasets.golden import (
    Observed,
    observe,
    regression_listing,
    wanted_examples,
)
from goldgate.datasets.guard import APPLIED, departures, objection, remember_policy
from goldgate.datasets.marks import sync_marks
from goldgate.datasets.refusals import hold_refused, retry_refused
from goldgate.lake.keys import require_same_key
from goldgate.lake.loading import store, tombstone
from goldgate.mirror import writing
from goldgate.mirror.custody import Custody
from goldgate.mirror.difference import Difference, Outlines, Wanted, difference
from goldgate.mirror.listing import Listing
from goldgate.mirror.owned import FOLLOWED, quarantine_dataset, regression_dataset
from goldgate.project import Project
from goldgate.reviews.rereading import reread_reviews
from goldgate.tables.session import Row

LOCK = "datasets_writes"

WRITTEN_BY_PUBLISHING = (
    "raw_publications",
    "raw_findings",
    "raw_export_marks",
    "raw_forgotten",
    "raw_refusals",
    "raw_journal_entries",
    "raw_journaled",
    FOLLOWED,
    APPLIED,
)


@dataclass(frozen=True)
class Comparison:
    """The dataset as LangSmith has it, beside what the gate wants in it."""

    observed: Observed
    wanted: Wanted
    changes: Difference
    findings: list[Finding]
    objection: str | None
    """Why the removals need confirming."""


@dataclass(frozen=True)
class Outcome:
    comparison: Comparison
    findings: list[Finding]
    is_written: bool

    def counts(self) -> dict[str, int]:
        changes = self.comparison.changes
        written = {"added": changes.create, "updated": changes.update, "removed": changes.remove}
        return {
            "findings": len(self.findings),
            **{name: len(examples) if self.is_written else 0 for name, examples in written.items()},
        }

    @property
    def halt(self) -> str | None:
        """Why a publication stopped, and what to do."""
        is_halted = any(finding.needs_confirmation for finding in self.findings)
        return self.comparison.objection if is_halted else None


def compare(project: Project, observed: Observed) -> Comparison:
    wanted = wanted_examples(project, observed)
    changes = difference(observed.dataset_id, wanted.outlines, observed.live)
    sources = {id_: observed.source_of(id_) for id_ in changes.remove}
    why = departures(project, {*filter(None, sources.values())} - wanted.outlines.keys())
    expected = {id_ for id_, run in sources.items() if run in why and why[run]["is_asked"]}
    reasons = [
        why[run]["reason"] if run in why else "not Goldgate's own"
        for id_, run in sources.items()
        if id_ not in expected
    ]
    findings = [f for f in find(project, observed, wanted, changes) if f.example_id not in expected]
    halt = objection(project, "dataset", reasons, len(observed.live))
    return Comparison(observed, wanted, changes, findings, halt)


def publish(project: Project, *, is_audit: bool = False, is_confirmed: bool = False) -> Outcome:
    """Under `write: false`, only looks. An audit has just read all feedback itself."""
    may_write = project.policy.write
    with project.exclusive(LOCK), regression_listing(project, is_trusted=not is_audit) as listing:
        project.lake.refresh()
        custody = _take_custody(project) if may_write else None
        require_same_key(project.lake.storage)
        if custody:
            if awaiting_erasure(project):
                custody.record()  # Before the erasure, so that no backup of the lake can undo it.
            erase_from_langsmith(project, listing.datasets)
            retry_refused(project)
        repaired: list[Finding] = []
        while True:
            observed = observe(project, listing)
            found = compare(project, observed) if is_audit else _compare_afresh(project, observed)
            is_halted = may_write and bool(found.objection) and not is_confirmed
            is_written = may_write and not is_halted
            findings = [
                replace(each, is_repaired=is_written, needs_confirmation=is_halted)
                for each in found.findings
                # Between audits, following a withdrawn approval is the pipeline's ordinary work.
                if is_audit or is_halted or each.kind != WITHDRAWN
            ]
            if not (custody and is_written) or _write(custody, listing, found, findings):
                break
            repaired += findings
        record(project, [*repaired, *findings], is_audit=is_audit)
        if custody and is_written:
            custody.record()
            remember_policy(project, "dataset")
            sync_marks(project)
    return Outcome(found, [*repaired, *findings], is_written)


def _take_custody(project: Project) -> Custody:
    with project.tables.building(["examples"]):  # As far as they get while LangSmith answers.
        return Custody.of(project).require()


def _compare_afresh(project: Project, observed: Observed) -> Comparison:
    """Reads the feedback of each run to be written again, so that no write rests on old data.

    A run that drops out can let another in, such as its duplicate, which is then read in turn.
    """
    found, fresh = compare(project, observed), set[str]()
    while stale := found.changes.keys_to_write - fresh:
        version = project.tables.version("examples")
        reread_reviews(project, stale)
        fresh |= stale
        if project.tables.version("examples") != version:
            found = compare(project, observed)
    return found


def _write(custody: Custody, listing: Listing, found: Comparison, findings: list[Finding]) -> bool:
    """False if LangSmith refused examples. They are now held, which calls for another look."""
    project, observed, datasets = custody.project, found.observed, listing.datasets
    if not (observed.dataset_id or found.wanted.outlines):
        return True
    dataset_id = regression_dataset(project.policy).ensure(project, observed.dataset_id)
    written = writing.Written(observed.version, observed.live, {}, set())
    if found.changes:
        changing = map(observed.source_of, (*found.changes.update, *found.changes.remove))
        approved = datasets.version(dataset_id, writing.APPROVED_TAG)
        custody.advance(dataset_id, approved, {*filter(None, changing)})
        _quarantine(project, observed, findings)
        written = writing.write(listing, dataset_id, found.wanted, found.changes)
    if written.refused or written.altered:
        hold_refused(project, written)
        return False
    writing.verify_and_tag(datasets, dataset_id, found.wanted, written, writing.APPROVED_TAG)
    # This pins each example to the side of the holdout that it is on already.
    with project.tables.unchanged("examples", by="raw_publications"):
        remember(project, dataset_id, written.live, observed.published)
    return True


def _quarantine(project: Project, observed: Observed, findings: Iterable[Finding]) -> None:
    kinds: dict[str, str] = {}
    for finding in findings:
        if finding.action == "quarantine":
            kinds.setdefault(finding.example_id, finding.kind)
    if not kinds:
        return
    copies = (
        (
            id_,
            replace(
                each,
                metadata=each.metadata | {"quarantined_as": kinds[id_], "quarantined_example": id_},
            ),
        )
        for id_, each in observed.load(kinds)
    )
    quarantine = quarantine_dataset(project.policy).ensure(project)
    # Without its copy, an example must not be removed.
    for refusal in writing.add(observed.datasets, quarantine, copies).values():
        raise refusal


def remember(project: Project, dataset_id: str, live: Outlines, known: dict[str, Row]) -> None:
    rows = (
        {
            "id": id_,
            "dataset_id": dataset_id,
            "source_run_id": example.run_id,
            "content_hash": example.digest,
            "splits": sorted(example.splits),
            "policy_hash": example.other_metadata.get("policy_hash"),
        }
        for id_, example in live.items()
    )
    changed = (row for row in rows if row != known.get(str(row["id"])))
    store(project.tables, "raw_publications", changed)
    stored = project.tables.value("select list(id) from live(raw_publications)")
    tombstone(project.tables, "raw_publications", sorted(set(stored or ()) - live.keys()))
