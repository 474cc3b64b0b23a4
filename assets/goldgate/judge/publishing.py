"""Putting the judge's sets in files, and in a LangSmith dataset."""

from pathlib import Path

from goldgate.api.datasets import Datasets, Example
from goldgate.judge.labelled import digest
from goldgate.judge.reading import read_set
from goldgate.judge.sides import FEW_SHOT, HELD_OUT
from goldgate.mirror.custody import require_custody
from goldgate.mirror.owned import OwnDataset
from goldgate.mirror.writing import mirror
from goldgate.project import Project
from goldgate.tables.atomic import replacing
from goldgate.tables.sql import literal


def export_folder(project: Project) -> Path:
    project.lake.storage.require_home()
    return project.policy.data_dir / "exports" / "judge"


def export_sets(project: Project) -> Path:
    folder = export_folder(project)
    with project.exclusive("judge_exports"):
        project.lake.refresh()
        for split in (FEW_SHOT, HELD_OUT):
            with replacing(folder / f"{split}.jsonl", has_lock=True) as draft:
                project.tables.query(
                    f"copy (from judge_sets where split = {literal(split)} order by run_id) "
                    f"to {literal(draft)} (format json)"
                )
    return folder


def wanted_examples(project: Project) -> dict[str, Example]:
    return {
        run.run_id: Example(
            inputs=run.case,
            outputs={"answers": run.answers, "reasons": run.reasons},
            metadata={"source_run_id": run.run_id},
            splits=frozenset({split}),
            source_run_id=run.run_id,
        )
        for split in (FEW_SHOT, HELD_OUT)
        for run in read_set(project.tables, split)[0]
    }


def publish_sets(project: Project) -> tuple[str, str] | None:
    """Makes the judge's dataset hold the sets, and returns its id and this version's tag."""
    if not project.policy.write:
        return None
    with project.exclusive("judge_dataset_writes"):
        project.lake.refresh()
        datasets, wanted = Datasets(project.api.client), wanted_examples(project)
        if not (wanted or judge_dataset(project).find(project)):
            return None
        require_custody(project)
        dataset_id = judge_dataset(project).ensure(project)
        versions = project.tables.rows(
            "select distinct split, set_version from judge_sets order by all"
        )
        tag = f"sets-{digest(versions)}"
        mirror(datasets, dataset_id, wanted, tag)
        return dataset_id, tag


def judge_dataset(project: Project) -> OwnDataset:
    return OwnDataset(
        project.policy.judge.dataset_name(project.policy.project),
        "judge",
        "The judge's few-shot and held-out sets. Goldgate overwrites edits.",
    )
