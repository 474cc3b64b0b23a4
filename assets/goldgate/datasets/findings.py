"""Tells what went wrong in the dataset from the ordinary changes that reviews bring."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from goldgate.api.datasets import Example
from goldgate.datasets.difference import Difference, Wanted
from goldgate.datasets.golden import PROVENANCE, Observed, is_personal, named_run, published_hash
from goldgate.datasets.identity import content_hash
from goldgate.lake.loading import store, store_snapshot, tombstone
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
    findings = [
        Finding(id_, "removed_by_hand", name, row["source_run_id"], "restore")
        for id_, row in observed.published.items()
        if id_ not in observed.live and row["source_run_id"] in changes.create
    ]
    for id_, approved in changes.update.items():
        kinds = [*_tampering(observed, id_, approved), *_leak(project, observed.live[id_])]
        findings += [Finding(id_, kind, name, approved.source_run_id, "restore") for kind in kinds]

    inputs = {content_hash(example.inputs) for example in wanted.values() if changes.remove}
    for id_, live in changes.remove.items():
        source = observed.source_of(id_)
        if source in wanted or (source is None and content_hash(live.inputs) in inputs):
            kind = "duplicate"
        else:
            kind = WITHDRAWN if source else "added_by_hand"
        findings += [
            Finding(id_, each, name, source or named_run(live), "quarantine")
            for each in (kind, *_leak(project, live))
        ]
    return findings


def _tampering(observed: Observed, id_: str, approved: Example) -> Iterator[str]:
    """An example that is as we left it, or as we now want it, is nobody else's doing."""
    live, left = observed.live[id_], observed.published.get(id_, {})
    if published_hash(live) not in (left.get("content_hash"), published_hash(approved)):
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
