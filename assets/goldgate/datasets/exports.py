"""Writes the approved examples as files under `exports/`, with a manifest to check them by."""

import json
import shutil
from hashlib import file_digest
from pathlib import Path

from goldgate.project import Project
from goldgate.tables.atomic import replacing
from goldgate.tables.database import connect_frugally
from goldgate.tables.sql import literal, read_parquet

_PARQUET, _LINES = "examples.parquet", "examples.jsonl"
_PER_SPLIT = "select unnest(splits) as split from examples"


def write_exports(project: Project) -> Path:
    """Asks the gate afresh, and so does not rely on any check having run before it."""
    policy, tables = project.policy, project.tables
    project.lake.storage.require_home()
    folder = policy.data_dir / "exports"
    with project.exclusive("exports"):
        project.lake.refresh()
        # The build is in order already, and in row groups that any reader can hold.
        [build] = tables.files("examples")
        with replacing(folder / _PARQUET, has_lock=True) as draft:
            shutil.copyfile(build, draft)
        with (
            replacing(folder / _LINES, has_lock=True) as draft,
            connect_frugally(project.lake.scratch()) as database,
        ):
            database.execute(
                f"copy (from {read_parquet([build])}) to {literal(draft)} (format json)"
            )
        per_split = tables.query(
            f"select split, count(*) from ({_PER_SPLIT}) group by all order by all"
        )
        manifest = {
            "dataset": policy.dataset.name_for(policy.project),
            "policy_hash": policy.digest,
            "splits": dict(per_split.fetchall()),
            "examples": tables.value("select count(*) from examples"),
            "files": {name: _described(folder / name) for name in (_PARQUET, _LINES)},
        }
        with replacing(folder / "manifest.json", has_lock=True) as draft:
            draft.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    return folder


def _described(path: Path) -> dict[str, int | str]:
    with path.open("rb") as file:
        return {"bytes": path.stat().st_size, "sha256": file_digest(file, "sha256").hexdigest()}
