"""The regression dataset as it is in LangSmith, and as the gate says it should be."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from goldgate.api.datasets import Datasets, Example, Examples
from goldgate.api.runs import readable
from goldgate.datasets.difference import matches
from goldgate.datasets.identity import content_hash, example_id, is_run_id, stem
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.session import Row
from goldgate.trajectories.reference import METADATA_KEY

PROVENANCE = (
    *("source_run_id", "thread_id", "category", "agent_version"),
    *("state", "reviewers", "approver", "is_corrected"),
)
METADATA = (*PROVENANCE, METADATA_KEY)


@dataclass(frozen=True)
class OwnDataset:
    name: str
    owner: str
    description: str = ""

    def find(self, datasets: Datasets) -> str | None:
        return datasets.find_own(self.name, self.owner)

    def ensure(self, datasets: Datasets) -> str:
        return datasets.ensure_own(self.name, self.owner, self.description)


def regression_dataset(policy: Policy) -> OwnDataset:
    return OwnDataset(
        policy.dataset.name_for(policy.project),
        f"{policy.project}/regression",
        "Approved examples, kept by Goldgate. Read the tag latest-approved. Edits are undone.",
    )


def quarantine_dataset(policy: Policy) -> OwnDataset:
    name = regression_dataset(policy).name
    return OwnDataset(
        f"{name}-quarantine",
        f"{policy.project}/quarantine",
        f"Examples that Goldgate removed from {name}, as they had no approval.",
    )


@dataclass(frozen=True)
class Observed:
    dataset_id: str | None
    version: str | None
    live: Examples
    published: dict[str, Row]
    """What Goldgate last wrote there, by example id."""

    def source_of(self, id_: str) -> str | None:
        """The run that Goldgate made this example from. None for anyone else's example."""
        if id_ in self.published:
            return str(self.published[id_]["source_run_id"])
        source = named_run(self.live[id_])
        is_ours = source and stem(id_) == stem(example_id(str(self.dataset_id), source))
        return source if is_ours else None


def named_run(example: Example) -> str | None:
    named = example.source_run_id or example.metadata.get("source_run_id")
    return named if is_run_id(named) else None


def published_hash(example: Example) -> str:
    ours = {name: example.metadata.get(name) for name in METADATA}
    return content_hash(example.inputs, example.outputs, ours)


def observe(project: Project, datasets: Datasets) -> Observed:
    with ThreadPoolExecutor(1) as pool:
        listing = pool.submit(_listing, project.policy, datasets)
        project.tables.ensure("examples")  # Needed next, and built while LangSmith answers.
    dataset_id, version, live = listing.result()
    published = project.tables.rows(
        "select * exclude (observed_at, is_deleted) from live(raw_publications) "
        "where dataset_id = $id",
        id=dataset_id,
    )
    return Observed(dataset_id, version, live, {row["id"]: row for row in published})


def _listing(policy: Policy, datasets: Datasets) -> tuple[str | None, str | None, Examples]:
    if not (dataset_id := regression_dataset(policy).find(datasets)):
        return None, None, {}
    version = datasets.version(dataset_id)
    return dataset_id, version, datasets.examples(dataset_id, version) if version else {}


def wanted_examples(project: Project, observed: Observed) -> dict[str, Example]:
    """By source run."""
    policy_hash = project.policy.digest
    wanted = {
        row["source_run_id"]: Example(
            row["inputs"],
            row["reference_outputs"],
            {name: row[name] for name in METADATA} | {"policy_hash": policy_hash},
            frozenset(row["splits"]),
            row["source_run_id"],
        )
        for row in project.tables.rows("from examples")
    }
    unknown: dict[str, Example] = {}
    for id_, live in observed.live.items():
        if (source := observed.source_of(id_)) is None:
            continue
        if source not in wanted:
            if id_ not in observed.published:
                unknown[source] = live
        elif live.metadata != wanted[source].metadata:
            wanted[source] = _as_published(project, wanted[source], live)
    return wanted | _past_checking(project, unknown)


def _as_published(project: Project, wanted: Example, live: Example) -> Example:
    added = live.metadata.keys() - wanted.metadata.keys()
    blanked: dict[str, Any] = {
        k: None for k in added if is_personal(project, {k: live.metadata[k]})
    }
    wanted = replace(wanted, metadata=wanted.metadata | blanked)
    # A policy edit that leaves an example as it is does not rewrite it.
    earlier = {"policy_hash": live.metadata.get("policy_hash") or wanted.metadata["policy_hash"]}
    unchanged = replace(wanted, metadata=wanted.metadata | earlier)
    return unchanged if matches(live, unchanged) else wanted


def is_personal(project: Project, content: Any) -> bool:
    return bool(project.redactor.scan(json.dumps(content)))


def _past_checking(project: Project, unknown: dict[str, Example]) -> dict[str, Example]:
    """Examples from before this lake, whose traces have expired: they are all that is left."""
    if not unknown:
        return {}
    decided = project.tables.value(
        "select list(run_id) from (select run_id from review_states semi join cases using (run_id) "
        "union all select id from raw_forgotten)"
    )
    undecided = unknown.keys() - set(decided or ())
    alive = readable(project.api, project.id, dict.fromkeys(undecided))
    return {source: unknown[source] for source in undecided - alive}
