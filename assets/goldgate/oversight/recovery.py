"""Brings a lost, restored or second lake level with the dataset, and lets it write again.

Only the last step, an entry in the journal, ends the refusal to write. So it is safe to interrupt.
"""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from goldgate.api.runs import readable
from goldgate.datasets import publication
from goldgate.datasets.exports import exported_file, exported_runs
from goldgate.datasets.golden import (
    METADATA,
    Observed,
    observe,
    regression_listing,
    wanted_examples,
)
from goldgate.datasets.guard import departures
from goldgate.datasets.keeping import KEPT, from_dataset, from_file, keep
from goldgate.errors import GoldgateError
from goldgate.graph import GATE, ancestors, run_steps
from goldgate.ingest.ledger import days_between, today
from goldgate.ingest.workspace import read_project
from goldgate.lake.forgotten import FORGOTTEN
from goldgate.lake.keys import accept_key, changed_key, require_same_key
from goldgate.lake.loading import store
from goldgate.mirror.custody import Custody
from goldgate.mirror.difference import Outline, Outlines
from goldgate.mirror.writing import APPROVED_TAG
from goldgate.oversight.forgetting import erase_from_files, erase_from_lake
from goldgate.project import Project
from goldgate.reviews.rereading import read_all_reviews
from goldgate.steps import Run

_VOUCHING = Path(__file__).with_name("queries") / "vouching.sql"


class _Published(NamedTuple):
    id: str
    version: str
    outline: Outline


def recover(
    project: Project, *, is_new_key: bool = False, say: Callable[[str], object] = print
) -> Counter[str]:
    """Counts the `examples` and the `removals` that were taken back."""
    project.lake.storage.require_home()
    with project.exclusive(publication.LOCK):
        project.lake.refresh()
        custody = Custody.of(project) if project.policy.langsmith else Custody(project, None, None)
        _settle_key(custody, is_new_key)
        if custody.cause:
            custody.take_rows()
        has_forgotten = bool(project.lake.version(FORGOTTEN))
        if has_forgotten:
            erase_from_lake(project)
        _read_sources(project, say)
        taken = _take_from_dataset(custody) if project.policy.langsmith else Counter[str]()
        taken += _take_from_exports(project)
        if has_forgotten:
            erase_from_files(project)
        if project.policy.write and (custody.cause or custody.has_other_key):
            custody.advance()
    return taken


def _settle_key(custody: Custody, is_new_key: bool) -> None:
    storage = custody.project.lake.storage
    if custody.has_other_key and not is_new_key:
        raise GoldgateError(changed_key("the dataset"))
    if is_new_key or custody.journal:
        accept_key(storage)
    require_same_key(storage)


def _read_sources(project: Project, say: Callable[[str], object]) -> None:
    if project.policy.langsmith:
        read_project(project)
    days = frozenset(days_between(project.policy.start_date, today()))
    run_steps(Run(project, say, days), ancestors(GATE) - {"raw_projects"})
    if project.policy.langsmith:
        read_all_reviews(project)


def _take_from_dataset(custody: Custody) -> Counter[str]:
    project = custody.project
    with regression_listing(project, is_trusted=False) as listing:
        observed = observe(project, listing)
    if not (observed.dataset_id and observed.version):
        return Counter()
    approved = observed.datasets.version(observed.dataset_id, APPROVED_TAG)
    as_of = datetime.fromisoformat(approved or observed.version)
    published = _last_published(custody, observed, approved)
    taken, removed = _unknown(project, published), set[str]()
    if custody.cause:
        differing, removed = _past_vouching(project, observed, published)
        taken |= differing
        store(
            project.tables,
            KEPT,
            ({"id": run, "as_of": as_of, "is_removed": True} for run in removed),
        )
        live = {each.id: each.outline for each in published.values()}
        publication.remember(project, observed.dataset_id, live, observed.published)
    for version in {published[run].version for run in taken}:
        runs = {published[run].id: run for run in taken if published[run].version == version}
        examples = observed.datasets.by_id(observed.dataset_id, sorted(runs), version)
        keep(project, (from_dataset(runs[id_], example) for id_, example in examples), as_of)
    return Counter(examples=len(taken), removals=len(removed))


def _last_published(
    custody: Custody, observed: Observed, approved: str | None
) -> dict[str, _Published]:
    """By run. The tagged version has no edits by hand, but lacks what was cut off since."""

    def own(version: str, outlines: Outlines) -> dict[str, _Published]:
        sources = {id_: replace(observed, live=outlines).source_of(id_) for id_ in outlines}
        return {run: _Published(id_, version, outlines[id_]) for id_, run in sources.items() if run}

    latest = own(str(observed.version), observed.live)
    if approved is None or approved == observed.version:
        return latest
    dataset_id = str(observed.dataset_id)
    examples = observed.datasets.stream(dataset_id, approved)
    tagged = own(
        approved,
        {id_: Outline.of_live(dataset_id, id_, example, METADATA) for id_, example in examples},
    )
    entries = custody.journal.entries() if custody.journal else []
    changing = {run for entry in entries if entry.approved == approved for run in entry.changing}
    return latest | {run: each for run, each in tagged.items() if run not in changing}


def _unknown(project: Project, run_ids: Collection[str]) -> set[str]:
    """Those that the gate would drop with no evidence against them."""
    wanted = project.tables.value("select list(source_run_id) from examples") or ()
    why = departures(project, set(run_ids).difference(wanted))
    return {run for run, row in why.items() if not (row["reason"] or row["is_asked"])}


def _past_vouching(
    project: Project, observed: Observed, published: dict[str, _Published]
) -> tuple[set[str], set[str]]:
    """The examples and the removals on which the lake differs, and no trace can settle it."""
    wanted = wanted_examples(project, replace(observed, live={})).outlines
    known = {row["run_id"]: row for row in project.tables.rows(_VOUCHING)}
    same = {
        run
        for run in wanted.keys() & published
        if wanted[run].digest == published[run].outline.digest
    }
    differing = (known.keys() & published) - same
    absent = {run for run in known.keys() - published if known[run]["is_approved"]}
    starts = {run: known[run]["start_time"] for run in differing | absent}
    alive = readable(project.api, project.id, starts)
    lacking = {run for run in differing if known[run]["lacks_records"]}
    return (differing - alive) | lacking, absent - alive


def _take_from_exports(project: Project) -> Counter[str]:
    """Under `write: false`, the files may be all that is left."""
    if not (unknown := _unknown(project, exported_runs(project))):
        return Counter()
    return Counter(
        examples=keep(project, from_file(exported_file(project), unknown), datetime.now(UTC))
    )
