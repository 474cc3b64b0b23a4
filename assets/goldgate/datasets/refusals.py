"""Remembers the examples that LangSmith would not store, so that the gate holds them."""

from goldgate.errors import GoldgateError
from goldgate.lake.loading import store, tombstone
from goldgate.mirror.writing import Written
from goldgate.project import Project

_REFUSALS = "raw_refusals"


def hold_refused(project: Project, written: Written) -> None:
    reasons = written.reasons
    cases = project.tables.rows(
        "from (select run_id as id, source_hash from cases anti join kept_examples using (run_id) "
        "union all select id, source_hash from curated_cases) where id in (select unnest($ids))",
        ids=list(reasons),
    )
    if kept := reasons.keys() - {case["id"] for case in cases}:
        raise GoldgateError(
            f"The run {min(kept)} is kept as it was published. {reasons[min(kept)]} Run again, or "
            "let it go with `goldgate forget`."
        )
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
