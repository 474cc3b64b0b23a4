"""Remembers the examples that LangSmith would not store, so that the gate holds them."""

from goldgate.lake.loading import store, tombstone
from goldgate.mirror.writing import Written
from goldgate.project import Project

_REFUSALS = "raw_refusals"
_SOURCES = """
    from (
        select run_id as id, source_hash from cases anti join kept_examples using (run_id)
        union all
        select run_id, source_hash from kept_examples anti join curated_cases on id = run_id
        union all
        select id, source_hash from curated_cases
    )
    where id in (select unnest($ids))
"""


def hold_refused(project: Project, written: Written) -> None:
    reasons = written.reasons
    cases = project.tables.rows(_SOURCES, ids=list(reasons))
    records = (
        case | {"reason": reasons[case["id"]], "is_retried": case["id"] in written.refused}
        for case in cases
    )
    store(project.tables, _REFUSALS, records)


def retry_refused(project: Project) -> None:
    """Once a day, in case the server's limits have changed."""
    due = project.tables.value(
        f"select list(id) from live({_REFUSALS}) where is_retried and observed_at < current_date"
    )
    tombstone(project.tables, _REFUSALS, due or [])
