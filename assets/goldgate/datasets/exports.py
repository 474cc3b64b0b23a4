"""Writes the approved examples as files under `exports/`, with a manifest to check them by."""

import json
import shutil
from collections.abc import Collection
from contextlib import ExitStack
from hashlib import file_digest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from goldgate.datasets.guard import departures, objection, remember_objection, remember_policy
from goldgate.datasets.keeping import from_file
from goldgate.datasets.training import training_rows
from goldgate.errors import GoldgateError
from goldgate.jsontext import dumps
from goldgate.lake.keys import require_same_key
from goldgate.project import Project
from goldgate.tables.atomic import replacing
from goldgate.tables.database import connect_frugally
from goldgate.tables.sql import literal, read_parquet
from goldgate.tables.streaming import scan, write_parquet

_PARQUET, _LINES = "examples.parquet", "examples.jsonl"
_CHAT, _PAIRS = "chat.jsonl", "preferences.jsonl"


class ExportsHeld(GoldgateError):  # noqa: N818
    """Too much would have gone from the files. Only what was forgotten has."""


def exported_file(project: Project) -> Path:
    return project.policy.data_dir / "exports" / _PARQUET


def exported_runs(project: Project) -> set[str]:
    """An export that is missing or unreadable has nothing to lose."""
    try:
        ids = pq.read_table(exported_file(project), columns=["source_run_id"])
    except (FileNotFoundError, pa.ArrowInvalid):
        return set()
    return set(ids["source_run_id"].to_pylist())


def write_exports(project: Project, *, is_confirmed: bool = False) -> Path:
    """Asks the gate afresh, and so does not rely on any check having run before it."""
    tables, file = project.tables, exported_file(project)
    project.lake.storage.require_home()
    require_same_key(project.lake.storage)
    with project.exclusive("exports"):
        project.lake.refresh()
        before = exported_runs(project)
        approved = tables.value("select list(source_run_id) from examples") or ()
        leaving = departures(project, before.difference(approved)).values()
        asked = {row["run_id"] for row in leaving if row["is_asked"]}
        # What has left the dataset was let through there.
        reasons = [
            row["reason"] for row in leaving if not (row["is_asked"] or row["is_unpublished"])
        ]
        if not is_confirmed and (halt := objection(project, "exports", reasons, len(before))):
            if asked:
                _keep_only(file, before - asked)
            _write_from(project, file, None)
            remember_objection(project, "exports", halt)
            raise ExportsHeld(halt)
        # The build is in order already, and in row groups that any reader can hold.
        [build] = tables.files("examples")
        with replacing(file, has_lock=True) as draft:
            shutil.copyfile(build, draft)
        _write_from(project, file, project.policy.digest)
        remember_policy(project, "exports")
    return file.parent


def _keep_only(file: Path, run_ids: Collection[str]) -> None:
    schema = pq.read_schema(file)
    batches = scan([file], schema.names, "source_run_id", run_ids)
    with replacing(file, has_lock=True) as draft:
        write_parquet(draft, schema, (pa.Table.from_batches([batch]) for batch in batches))


def _write_from(project: Project, file: Path, policy_hash: str | None) -> None:
    """The other files. With no `policy_hash`, the examples are still those of the last manifest."""
    policy, folder, examples = project.policy, file.parent, read_parquet([file])
    manifest_file = folder / "manifest.json"
    if policy_hash is None and manifest_file.exists():
        policy_hash = json.loads(manifest_file.read_bytes())["policy_hash"]
    with connect_frugally(project.lake.scratch()) as database:
        with replacing(folder / _LINES, has_lock=True) as draft:
            database.execute(f"copy (from {examples}) to {literal(draft)} (format json)")
        per_split = database.execute(
            f"select split, count(*) from (select unnest(splits) as split from {examples}) "
            "group by all order by all"
        ).fetchall()
    manifest = {
        "dataset": policy.dataset.name_for(policy.project),
        "policy_hash": policy_hash,
        "splits": dict(per_split),
        "examples": pq.read_metadata(file).num_rows,
        **_write_for_training(project, file),
        "files": {name: _described(folder / name) for name in (_PARQUET, _LINES, _CHAT, _PAIRS)},
    }
    with replacing(manifest_file, has_lock=True) as draft:
        draft.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


def _write_for_training(project: Project, file: Path) -> dict[str, int]:
    counts = {"chats": 0, "preference_pairs": 0}
    with ExitStack() as stack:
        drafts = [
            stack.enter_context(replacing(file.with_name(name), has_lock=True))
            for name in (_CHAT, _PAIRS)
        ]
        files = [stack.enter_context(draft.open("wb")) for draft in drafts]
        for example in from_file(file, exported_runs(project)):
            for kind, lines, row in zip(counts, files, training_rows(example), strict=True):
                if row:
                    lines.write(dumps(row) + b"\n")
                    counts[kind] += 1
    return counts


def _described(path: Path) -> dict[str, int | str]:
    with path.open("rb") as file:
        return {"bytes": path.stat().st_size, "sha256": file_digest(file, "sha256").hexdigest()}
