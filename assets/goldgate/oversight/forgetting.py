"""Erases a run or a thread from everything that Goldgate keeps."""

import shutil
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from goldgate.datasets import publication
from goldgate.datasets.erasure import past_examples
from goldgate.datasets.exports import ExportsHeld, write_exports
from goldgate.errors import GoldgateError, UsageError
from goldgate.judge.exports import export_folder, export_sets
from goldgate.judge.hub import Hub
from goldgate.judge.roster import prompt_names
from goldgate.lake.forgotten import FORGOTTEN, is_forgotten_sql
from goldgate.lake.keys import require_same_key
from goldgate.lake.loading import store
from goldgate.mirror.custody import CustodyError, require_custody
from goldgate.mirror.identity import is_run_id
from goldgate.project import Project
from goldgate.services.models import REPLY_CACHE
from goldgate.tables.catalog import catalog
from goldgate.tables.session import Row
from goldgate.tables.warehouse import PAGES, PAGES_LOCK, write_warehouse

_TO_FORGET = Path(__file__).with_name("queries") / "to_forget.sql"
_LONGEST_CONVERSATION = 500


def forget(project: Project, ids: Iterable[str]) -> Counter[str]:
    """Counts the runs and threads. They are recorded first, so a repeat can finish the job."""
    project.lake.storage.require_home()
    _refuse_if_behind(project)
    require_same_key(project.lake.storage)
    found = {row["id"]: row["kind"] for id_ in ids for row in _resolved(project, id_.strip())}
    with project.exclusive(publication.LOCK):
        records = ({"id": id_, "awaits_langsmith": kind == "run"} for id_, kind in found.items())
        store(project.tables, FORGOTTEN, records)
        erase_from_lake(project)
    erase_from_files(project)
    return Counter(found.values())


def forget_in_langsmith(project: Project) -> None:
    """Erases the examples, and moves the tag past the versions that listed them."""
    if halt := publication.publish(project).halt:
        raise GoldgateError(f"The examples are erased, but another {halt}")


def still_in_prompt(project: Project) -> list[str]:
    """Forgotten runs that a version of the judge's prompt shows. Commits cannot be deleted."""
    forgotten = project.tables.value(f"select list(id) from {FORGOTTEN}")
    # Under `write: false` LangSmith may be out of reach, so it is asked only if a forgotten run was
    # ever in one of the judge's sets.
    has_cause = project.policy.write or project.tables.value(
        f"from raw_judge_placements where run_hash in (select sha256(id) from {FORGOTTEN})"
    )
    hubs = (Hub(project, name) for name in prompt_names(project) if has_cause)
    return sorted({run for hub in hubs for run in hub.shown_runs()}.intersection(forgotten))


def _refuse_if_behind(project: Project) -> None:
    """A restored lake would write what was forgotten since into the exports and the warehouse.

    When LangSmith cannot be asked, the lake is erased all the same, and the datasets stay due.
    """
    try:
        require_custody(project)
    except CustodyError:
        raise
    except GoldgateError:
        pass


def _resolved(project: Project, id_: str) -> list[Row]:
    tables = project.tables
    rows = tables.rows(_TO_FORGET, id=id_)
    is_known = f"select true from {FORGOTTEN} where id in (lower($id), sha256($id))"
    if not (rows or tables.value(is_known, id=id_)):
        # An example that was removed before a lake was lost is still in the earlier versions.
        run = id_.lower()
        if project.policy.write and is_run_id(run) and (examples := past_examples(project, run)):
            return [{"id": run, "kind": "run"}, *({"id": e, "kind": "example"} for e in examples)]
        raise UsageError(
            f"The lake has no run or thread {id_!r}, so nothing was erased. Check the id, or "
            "read recent days first with `goldgate run`."
        )
    kinds = Counter(row["kind"] for row in rows)
    if kinds["rest of thread"] and not kinds["thread"] and kinds["run"] > _LONGEST_CONVERSATION:
        raise UsageError(
            f"{kinds['run'] - 1:,} later runs of its thread would go with {id_}, so nothing was "
            "erased. If they are unrelated requests, set `dataset.thread_input: last_message`. "
            "Otherwise give the thread's id."
        )
    return rows


def erase_from_lake(project: Project) -> None:
    project.lake.refresh()
    for table in catalog().values():
        # These two hold ids alone: what to keep out, and which marks to delete.
        if table.kind == "raw" and table.name not in (FORGOTTEN, "raw_export_marks"):
            rows = f"select list(distinct id) from {table.name} where {is_forgotten_sql(table)}"
            project.lake.erase(table.name, project.tables.value(rows) or [])
            project.lake.vacuum(table.name, at_once=True)
    project.tables.discard_builds()


def erase_from_files(project: Project) -> None:
    with project.exclusive(PAGES_LOCK):  # Or a job might write them again from the old warehouse.
        for page in PAGES:
            (project.policy.data_dir / page).unlink(missing_ok=True)
        _write_afresh(project)


def _write_afresh(project: Project) -> None:
    shutil.rmtree(project.lake.root / REPLY_CACHE, ignore_errors=True)
    if export_folder(project).exists():
        shutil.rmtree(export_folder(project))
        export_sets(project)
    with suppress(ExportsHeld):
        write_exports(project)
    write_warehouse(project.tables, keeps_previous=False)
