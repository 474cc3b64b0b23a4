"""Runs, with the fields that a scenario or the SDK may leave out filled in."""

from goldgate.sandbox.records import Row, as_row, first_time, now, stable_id, to_time, v2_time
from goldgate.sandbox.store.table import Table

THREAD_KEYS = ("thread_id", "session_id", "conversation_id")


class Runs(Table):
    """Grouped by project and by whether they are roots."""

    def __init__(self) -> None:
        super().__init__(
            lambda run: (str(run["project_id"]), bool(run["is_root"])), ["trace_id", "thread_id"]
        )

    def add(self, given: Row, default_project: str | None) -> Row:
        run_id = given.get("id") or stable_id("run", len(self.rows), given.get("start_time"))
        parents = given.get("parent_run_ids")
        root_id = parents[0] if parents and isinstance(parents, list) else run_id
        trace_id = given.get("trace_id") or root_id
        metadata = given.get("metadata") or as_row(given.get("extra")).get("metadata") or {}
        threads = (as_row(metadata).get(key) for key in THREAD_KEYS)
        run = {
            "id": run_id,
            "trace_id": trace_id,
            "project_id": default_project,
            "name": "run",
            "run_type": "CHAIN",
            "status": status_of(given),
            "is_root": trace_id == run_id,
            "parent_run_ids": [] if trace_id == run_id else [trace_id],
            "start_time": given.get("start_time") or v2_time(now()),
            "metadata": metadata,
            "thread_id": next((str(thread) for thread in threads if thread), None),
            **given,
        }
        self.put(run, first_time(run, "start_time", "end_time"))
        return run

    def root_of(self, run: Row) -> Row:
        return self.rows.get(str(run["trace_id"]), run)

    def dotted_order(self, run: Row) -> str:
        parents = run["parent_run_ids"] if isinstance(run["parent_run_ids"], list) else []
        path = [*(self.rows[each] for each in map(str, parents) if each in self.rows), run]
        starts = [to_time(each["start_time"]) or now() for each in path]
        return ".".join(
            f"{start:%Y%m%dT%H%M%S%fZ}{each['id']}"
            for start, each in zip(starts, path, strict=True)
        )


def status_of(run: Row) -> str:
    if run.get("error"):
        return "ERROR"
    return "SUCCESS" if run.get("end_time") else "PENDING"
