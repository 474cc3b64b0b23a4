"""Recognises the rows that belong to a forgotten run or thread."""

from hashlib import sha256

from goldgate.tables.catalog import Table

FORGOTTEN = "raw_forgotten"

_ID_COLUMNS = ("id", "run_id", "trace_id", "source_run_id", "example_id", "record_id")


def thread_marks(thread_id: object) -> set[str]:
    """The ids under which a thread is forgotten: whole, or from one of its turns on."""
    names = (thread_id, f"rest of {thread_id}") if isinstance(thread_id, str) else ()
    return {sha256(name.encode(errors="replace")).hexdigest() for name in names}


def is_forgotten_sql(table: Table) -> str:
    """A condition on a lake table's rows, by the usual names of its columns."""
    ids = [name for name in _ID_COLUMNS if name in table.columns]
    ids += ["sha256(thread_id)"] if "thread_id" in table.columns else []
    tests = [f"{id_} in (select id from {FORGOTTEN})" for id_ in ids]
    if "run_ids" in table.columns:
        tests.append(f"list_has_any(run_ids, (select coalesce(list(id), []) from {FORGOTTEN}))")
    return " or ".join(tests)
