"""Lets a migration have the next run read again whatever LangSmith still holds.

Only the record of having read it is withdrawn. What is stored stays until a newer version arrives.
"""

from typing import Literal

from goldgate.lake.loading import store, tombstone
from goldgate.tables.session import Tables

# The ledger's names for each, up to the slash that comes before a queue's id.
_LEDGER_SOURCES = {
    "runs": ["runs", "thread_turns"],
    "threads": ["thread_turns"],
    "feedback": ["feedback", "human_feedback", "open_work"],
    "items": ["items"],
}


def ask_to_reread(
    tables: Tables, records: Literal["runs", "threads", "feedback", "items", "payloads"]
) -> None:
    if records == "payloads":
        stored = tables.rows("select id from live(raw_payloads) semi join raw_runs using (id)")
        store(tables, "raw_stale_payloads", stored)
    else:
        reads = tables.value(
            "select list(id) from live(raw_reads) where split_part(source, '/', 1) in $sources",
            sources=_LEDGER_SOURCES[records],
        )
        tombstone(tables, "raw_reads", reads or [])
