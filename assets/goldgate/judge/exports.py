"""The judges' files."""

from pathlib import Path

import orjson

from goldgate.jsontext import dumps
from goldgate.judge.roster import prompt_names
from goldgate.judge.sides import FEW_SHOT, HELD_OUT
from goldgate.project import Project
from goldgate.tables.atomic import replacing
from goldgate.tables.catalog import catalog
from goldgate.tables.session import Row


def export_folder(project: Project, prompt: str | None = None) -> Path:
    """With several prompts, each has a folder of its own."""
    project.lake.storage.require_home()
    folder = project.policy.data_dir / "exports" / "judge"
    return folder / prompt if prompt and len(prompt_names(project)) > 1 else folder


def export_sets(project: Project) -> Path:
    root, columns = export_folder(project), catalog()["judge_sets"].columns
    with project.exclusive("judge_exports"):
        project.lake.refresh()
        folders = {name: export_folder(project, name) for name in prompt_names(project)}
        for split in (FEW_SHOT, HELD_OUT):
            # Nothing would take a withdrawn label out of the files of a prompt that has gone.
            for file in list(root.rglob(f"{split}.jsonl")):
                if file.parent not in folders.values():
                    file.unlink()
            for name, folder in folders.items():
                rows = project.tables.scan("judge_sets", list(columns), "prompt", [name])
                with (
                    replacing(folder / f"{split}.jsonl", has_lock=True) as draft,
                    draft.open("wb") as lines,
                ):
                    lines.writelines(_line(row) for row in rows if row["split"] == split)
    return root


def _line(row: Row) -> bytes:
    columns = catalog()["judge_sets"].columns
    nested = {n: orjson.Fragment(row[n]) for n, c in columns.items() if c.type == "json" and row[n]}
    return dumps(row | nested) + b"\n"
