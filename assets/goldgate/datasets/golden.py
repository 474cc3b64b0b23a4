"""The regression dataset as it is in LangSmith, and as the gate says it should be."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from goldgate.api.datasets import Datasets, Example
from goldgate.api.runs import readable
from goldgate.jsontext import loads
from goldgate.mirror.difference import Outline, Outlines, Wanted
from goldgate.mirror.identity import example_id, stem
from goldgate.mirror.listing import Listing
from goldgate.mirror.owned import regression_dataset
from goldgate.project import Project
from goldgate.tables.session import Row
from goldgate.trajectories.reference import METADATA_KEY

PROVENANCE = (
    *("source_run_id", "thread_id", "category", "agent_version"),
    *("state", "reviewers", "approver", "is_corrected"),
)
ADOPTED = ("curated", "synthetic")
"""The states of examples that come from another dataset, and not from a run."""
METADATA = (*PROVENANCE, METADATA_KEY)


@dataclass(frozen=True)
class Observed:
    datasets: Datasets
    dataset_id: str | None
    version: str | None
    live: Outlines
    published: dict[str, Row]
    """What Goldgate last wrote there, by example id."""

    def source_of(self, id_: str) -> str | None:
        """The run that Goldgate made this example from. None for anyone else's example."""
        if id_ in self.published:
            return str(self.published[id_]["source_run_id"])
        source = self.live[id_].run_id
        is_ours = source and stem(id_) == stem(example_id(str(self.dataset_id), source))
        return source if is_ours else None

    def load(self, ids: Collection[str]) -> Iterator[tuple[str, Example]]:
        return self.datasets.by_id(str(self.dataset_id), sorted(ids), str(self.version))


def regression_listing(project: Project, *, is_trusted: bool = True) -> Listing:
    datasets = Datasets(project.api.client)
    return Listing(datasets, METADATA, project.tables.store, is_trusted=is_trusted)


def observe(project: Project, listing: Listing) -> Observed:
    with project.tables.building(["examples"]), ThreadPoolExecutor(1) as pool:
        dataset_id = regression_dataset(project.policy).find(project)
        answer = pool.submit(listing.latest, dataset_id)
        project.tables.ensure("examples")  # Needed next, and built while LangSmith answers.
    version, live = answer.result()
    rows = project.tables.rows(
        "select * exclude (observed_at, is_deleted) from live(raw_publications) "
        "where dataset_id = $id",
        id=dataset_id,
    )
    return Observed(listing.datasets, dataset_id, version, live, {row["id"]: row for row in rows})


def wanted_examples(project: Project, observed: Observed) -> Wanted:
    """By source run."""
    stamp = {"policy_hash": project.policy.digest}
    approved = project.tables.value("select list(source_run_id) from examples") or []
    outlines = {
        run_id: Outline.of(example, METADATA)
        for run_id, example in _approved(project, dict.fromkeys(approved, stamp))
    }
    unknown: Outlines = {}
    for id_, live in observed.live.items():
        if (source := observed.source_of(id_)) in outlines:
            outlines[source] = _as_published(project, outlines[source], live)
        elif source and id_ not in observed.published and not project.policy.write:
            unknown[source] = live

    def load(run_ids: Collection[str]) -> Iterator[tuple[str, Example]]:
        return _approved(project, {run_id: outlines[run_id].other_metadata for run_id in run_ids})

    return Wanted(METADATA, outlines | _past_checking(project, unknown), load)


def _approved(project: Project, added: dict[str, Row]) -> Iterator[tuple[str, Example]]:
    """The examples of those runs, each with that metadata added."""
    columns = ("inputs", "reference_outputs", "splits", *METADATA)
    for row in project.tables.scan("examples", columns, "source_run_id", added):
        run_id = row["source_run_id"]
        for name in ("inputs", "reference_outputs", METADATA_KEY):
            row[name] = loads(row[name] or "null")
        metadata = {name: row[name] for name in METADATA} | added[run_id]
        splits = frozenset(row["splits"])
        if row["state"] in ADOPTED:
            metadata |= {"source_run_id": None, "source_example_id": run_id}
        source = metadata["source_run_id"]
        yield run_id, Example(row["inputs"], row["reference_outputs"], metadata, splits, source)


def _as_published(project: Project, wanted: Outline, live: Outline) -> Outline:
    theirs, ours = live.other_metadata, wanted.other_metadata
    if theirs == ours:
        return wanted
    blanked = {k: None for k in theirs.keys() - ours.keys() if is_personal(project, {k: theirs[k]})}
    # A policy edit that leaves an example as it is does not rewrite it.
    earlier = {"policy_hash": theirs.get("policy_hash") or ours["policy_hash"]}
    unchanged = replace(wanted, other_metadata=blanked | ours | earlier)
    return (
        unchanged if live.satisfies(unchanged) else replace(wanted, other_metadata=blanked | ours)
    )


def is_personal(project: Project, content: Any) -> bool:
    return bool(project.redactor.scan(content))


def _past_checking(project: Project, unknown: Outlines) -> Outlines:
    """Examples older than this lake, whose traces have expired. A mere reader lets them be."""
    if not unknown:
        return {}
    decided = project.tables.value(
        "select list(run_id) from (select run_id from review_states semi join cases using (run_id) "
        "union all select id from raw_forgotten)"
    )
    undecided = unknown.keys() - set(decided or ())
    alive = readable(project.api, project.id, dict.fromkeys(undecided))
    return {source: unknown[source] for source in undecided - alive}
