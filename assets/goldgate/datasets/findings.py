"""Tells what went wrong in the dataset from the ordinary changes that reviews bring."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from goldgate.api.datasets import Example
from goldgate.datasets.golden import PROVENANCE, Observed, is_personal
from goldgate.lake.loading import store, store_snapshot, tombstone
from goldgate.mirror.difference import Difference, Outline, Wanted
from goldgate.mirror.identity import content_hash
from goldgate.project import Project

WITHDRAWN = "approval_withdrawn"


@dataclass(frozen=True)
class Finding:
    example_id: str
    kind: str
    dataset: str
    source_run_id: str | None
    action: Literal["restore", "quarantine"]
    is_repaired: bool = False
    needs_confirmation: bool = False


def find(
    project: Project, observed: Observed, wanted: Wanted, changes: Difference
) -> list[Finding]:
    name = project.policy.dataset.name_for(project.policy.project)
    missing = set(changes.create)
    findings = [
        Finding(id_, "removed_by_hand", name, row["source_run_id"], "restore")
        for id_, row in observed.published.items()
        if id_ not in observed.live and row["source_run_id"] in missing
    ]
    faults = {
        id_: list(_tampering(observed, id_, wanted.outlines[source]))
        for id_, source in changes.update.items()
    }
    sources = {id_: observed.source_of(id_) for id_ in changes.remove}
    inputs = _input_hashes(wanted) if None in sources.values() else set()
    for id_, live in observed.load([*faults, *sources]):
        if id_ in faults:
            kinds = [*faults[id_], *_leak(project, live)]
            findings += [Finding(id_, kind, name, changes.update[id_], "restore") for kind in kinds]
            continue
        source = sources[id_]
        if source in wanted.outlines or (source is None and content_hash(live.inputs) in inputs):
            kind = "duplicate"
        else:
            kind = WITHDRAWN if source else "added_by_hand"
        findings += [
            Finding(id_, each, name, source or observed.live[id_].run_id, "quarantine")
            for each in (kind, *_leak(project, live))
        ]
    return findings


def _input_hashes(wanted: Wanted) -> set[str]:
    return {content_hash(example.inputs) for _, example in wanted.load(wanted.outlines)}


def _tampering(observed: Observed, id_: str, approved: Outline) -> Iterator[str]:
    """An example that matches what we last wrote, or would write now, was not tampered with."""
    live, left = observed.live[id_], observed.published.get(id_, {})
    if live.digest not in (left.get("content_hash"), approved.digest):
        yield "edited_by_hand"
    if live.splits not in (frozenset(left.get("splits", ())), approved.splits):
        yield "wrong_split"


def _leak(project: Project, live: Example) -> list[str]:
    """Reviewers' own addresses belong in the metadata."""
    rest = {name: value for name, value in live.metadata.items() if name not in PROVENANCE}
    return ["personal_data"] if is_personal(project, [live.inputs, live.outputs, rest]) else []


def record(project: Project, findings: Iterable[Finding], *, is_audit: bool) -> None:
    """An audit replaces all findings. A publication adds its own, and drops those now settled."""
    rows = {f"{each.example_id}:{each.kind}": asdict(each) for each in findings}
    records = [row | {"id": id_} for id_, row in rows.items()]
    if is_audit:
        store_snapshot(project.tables, "raw_findings", records)
        return
    store(project.tables, "raw_findings", records)
    standing = project.tables.value(
        "select list(id) from live(raw_findings) "
        "where not is_repaired and kind != 'in_both_judge_sets'"
    )
    tombstone(project.tables, "raw_findings", sorted(set(standing or ()) - rows.keys()))
