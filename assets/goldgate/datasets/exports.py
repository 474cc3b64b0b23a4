"""Writes the approved examples as files under `exports/`."""

from pathlib import Path

from goldgate.files import replacing
from goldgate.project import Project
from goldgate.tables.sql import literal

_FORMATS = {"examples.parquet": "parquet", "examples.jsonl": "json"}


def write_exports(project: Project) -> Path:
    """Asks the gate afresh, and so does not rely on any check having run before it."""
    folder = project.policy.data_dir / "exports"
    with project.exclusive("exports"):
        project.lake.refresh()
        for name, format_ in _FORMATS.items():
            with replacing(folder / name) as draft:
                project.tables.query(
                    f"copy (from examples order by source_run_id) to {literal(draft)} (format {format_})"
                )
    return folder
