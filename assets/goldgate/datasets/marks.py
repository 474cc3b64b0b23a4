"""Shows in LangSmith which runs are in the dataset, with feedback that costs no retention."""

from functools import partial
from pathlib import Path
from uuid import UUID, uuid5

from goldgate.api.client import Api, Record
from goldgate.api.crawl import Page, crawl
from goldgate.api.failures import LangSmithFailure
from goldgate.api.times import format_time
from goldgate.lake.loading import load, store, tombstone
from goldgate.project import Project

MARK_KEY = "goldgate.exported"

_PATH = "/api/v1/feedback"
_MISSING = Path(__file__).with_name("queries") / "missing_marks.sql"
_STALE = """
    select id, run_id from live(raw_export_marks)
    where example_id not in (select id from live(raw_publications))
"""


def pending_marks(project: Project) -> tuple[dict[str, Record], dict[str, str]]:
    """By feedback id: the runs to mark, and the run ids whose marks are to go."""
    tables = project.tables
    missing = {str(uuid5(UUID(run["example_id"]), MARK_KEY)): run for run in tables.rows(_MISSING)}
    return missing, dict(tables.query(_STALE).fetchall())


def sync_marks(project: Project) -> None:
    missing, stale = pending_marks(project)
    unmarking = (partial(_send, "DELETE", f"{_PATH}/{id_}", None) for id_ in stale)
    list(crawl(project.api, unmarking))
    tombstone(project.tables, "raw_export_marks", list(stale))
    # Recorded before it is sent, so that it can be deleted later even if this job dies.
    intents = ({"id": id_, "is_intended": True, **run} for id_, run in missing.items())
    store(project.tables, "raw_export_marks", intents)
    marking = (partial(_send, "POST", _PATH, _mark(project, *each)) for each in missing.items())
    made = ([mark | missing[mark["id"]] for mark in page] for page in crawl(project.api, marking))
    load(project.tables, "raw_export_marks", made)


def _mark(project: Project, id_: str, run: Record) -> Record:
    return {
        "id": id_,
        "key": MARK_KEY,
        "score": 1,
        "value": project.policy.dataset.name_for(project.policy.project),
        "session_id": project.id,
        "run_id": run["run_id"],
        "trace_id": run["trace_id"],
        "start_time": format_time(run["start_time"]),
        "extend_trace_retention": False,
    }


def _send(method: str, path: str, mark: Record | None, api: Api, may_split: bool) -> Page:
    try:
        api.request(method, path, body=mark)
    except LangSmithFailure as failure:
        if failure.status not in (404, 409):  # The trace has expired, or this was done before.
            raise
    return [mark] if mark else [], []
