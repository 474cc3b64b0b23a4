"""Putting each judge's sets in a LangSmith dataset."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from goldgate.api.datasets import Datasets, Example
from goldgate.judge.labelled import digest
from goldgate.judge.reading import read_set
from goldgate.judge.roster import for_each, prompt_names
from goldgate.judge.sides import FEW_SHOT, HELD_OUT
from goldgate.lake.loading import store, tombstone
from goldgate.mirror.custody import require_custody
from goldgate.mirror.difference import Outline, Wanted, difference
from goldgate.mirror.listing import Listing
from goldgate.mirror.owned import OwnDataset
from goldgate.mirror.writing import Written, verify_and_tag, write
from goldgate.project import Project

_REFUSALS = "raw_judge_refusals"
_OWN_KEYS = ("source_run_id",)
_RECENTLY_REFUSED = f"""
    select run_id, digest from live({_REFUSALS})
    where prompt = $prompt and observed_at > now() - interval 7 days
"""


@dataclass(frozen=True)
class Published:
    dataset_id: str
    tag: str
    written: Written


@contextmanager
def wanted_examples(project: Project, prompt: str) -> Iterator[Wanted]:
    """The two sets, less what LangSmith has refused this week."""
    tables = project.tables
    with read_set(tables, prompt, FEW_SHOT) as shown, read_set(tables, prompt, HELD_OUT) as held:
        runs = {r.run_id: (r, FEW_SHOT) for r in shown} | {r.run_id: (r, HELD_OUT) for r in held}

        def load(run_ids: Collection[str]) -> Iterator[tuple[str, Example]]:
            for run_id in run_ids:
                run, split = runs[run_id]
                outputs = {"answers": run.answers, "reasons": run.reasons}
                metadata = {"source_run_id": run_id}
                yield run_id, Example(dict(run.case), outputs, metadata, frozenset({split}), run_id)

        refused = dict(tables.query(_RECENTLY_REFUSED, prompt=prompt).fetchall())
        outlines = ((run_id, Outline.of(example, _OWN_KEYS)) for run_id, example in load(runs))
        yield Wanted(_OWN_KEYS, {r: o for r, o in outlines if refused.get(r) != o.digest}, load)


def publish_sets(project: Project) -> list[Published]:
    published, failure = for_each(prompt_names(project), lambda name: publish_set(project, name))
    if failure:
        raise failure
    return [each for each in published if each]


def publish_set(project: Project, prompt: str) -> Published | None:
    """Makes the prompt's dataset hold its sets, and tags that version."""
    if not project.policy.write:
        return None
    with project.exclusive("judge_dataset_writes"):
        project.lake.refresh()
        datasets, own = Datasets(project.api.client), judge_dataset(project, prompt)
        with wanted_examples(project, prompt) as wanted:
            if not (wanted.outlines or own.find(project)):
                return None
            require_custody(project)
            dataset_id = own.ensure(project)
            listing = Listing(datasets, _OWN_KEYS)
            changes = difference(dataset_id, wanted.outlines, listing.latest(dataset_id)[1])
            written = write(listing, dataset_id, wanted, changes)
            _record_refusals(project, prompt, wanted, written)
            if left_out := written.reasons:
                outlines = {r: o for r, o in wanted.outlines.items() if r not in left_out}
                wanted = replace(wanted, outlines=outlines)
                changes = difference(dataset_id, outlines, written.live)
                written = write(listing, dataset_id, wanted, changes)
            versions = project.tables.rows(
                "select distinct split, set_version from judge_sets where prompt = $prompt "
                "order by all",
                prompt=prompt,
            )
            tag = f"sets-{digest(versions)}"
            verify_and_tag(datasets, dataset_id, wanted, written, tag)
        return Published(dataset_id, tag, written)


def judge_dataset(project: Project, prompt: str) -> OwnDataset:
    return OwnDataset(
        project.policy.judge.dataset_name(project.policy.project, prompt),
        "judge",
        "The judge's few-shot and held-out sets. Goldgate overwrites edits.",
    )


def _record_refusals(project: Project, prompt: str, wanted: Wanted, written: Written) -> None:
    """In place of earlier ones, for the runs that were offered again or have left the sets."""
    settled = project.tables.value(
        f"select list(id) from live({_REFUSALS}) where prompt = $prompt "
        "and (list_contains($offered::text[], run_id) "
        "or run_id not in (select run_id from judge_sets where prompt = $prompt))",
        prompt=prompt,
        offered=list(wanted.outlines),
    )
    tombstone(project.tables, _REFUSALS, settled or [])
    records = (
        {"id": f"{prompt}:{run_id}", "prompt": prompt, "run_id": run_id, "reason": reason}
        | {"digest": wanted.outlines[run_id].digest}
        for run_id, reason in written.reasons.items()
    )
    store(project.tables, _REFUSALS, records)
