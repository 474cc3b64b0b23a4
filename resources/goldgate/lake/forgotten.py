"""Recognises the rows that belong to a forgotten run or thread."""

from goldgate.tables.catalog import Table

FORGOTTEN = "raw_forgotten"

_ID_COLUMNS = ("id", "run_id", "trace_id", "source_run_id", "example_id", "record_id")


def is_forgotten_sql(table: Table) -> str:
    """A condition on a lake table's rows, by the usual names of its columns."""
    ids = [name for name in _ID_COLUMNS if name in table.columns]
    ids += ["sha256(thread_id)"] if "thread_id" in table.columns else []
    return " or ".join(f"{id_} in (select id from {FORGOTTEN})" for id_ in ids)
