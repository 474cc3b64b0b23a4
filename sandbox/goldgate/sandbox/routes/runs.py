"""The v2 run query, and single runs."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from goldgate.sandbox.records import ApiError, Row, find, first_time
from goldgate.sandbox.routes.call import Call, Params, Router
from goldgate.sandbox.routes.run_fields import selector, subtree_usage
from goldgate.sandbox.routes.run_search import RunSearch
from goldgate.sandbox.store.table import Position, Span

router = Router("/api/v2/runs")


class RunQuery(RunSearch):
    project_ids: list[str] | None = None
    reference_dataset_id: str | None = None
    selects: list[str] = Field(default_factory=list)
    page_size: int = Field(100, ge=1, le=1000)
    ids: list[str] | None = None
    trace_id: str | None = None
    is_root: bool | None = None
    has_error: bool | None = None
    run_type: Literal[
        "TOOL", "CHAIN", "LLM", "RETRIEVER", "EMBEDDING", "PROMPT", "PARSER", None
    ] = None
    reference_examples: list[str] | None = None
    include_subtree_usage: bool = False

    def matches(self, run: Row) -> bool:
        examples = self.reference_examples
        return (
            (self.run_type is None or self.run_type == run["run_type"])
            and (self.trace_id is None or self.trace_id == run["trace_id"])
            and (self.has_error is None or self.has_error == (run["status"] == "ERROR"))
            and (not examples or run.get("reference_example_id") in examples)
        )


class RunRead(Params):
    project_id: str
    selects: list[str] = Field(default_factory=list)


@router("POST /query")
def query_runs(call: Call) -> Row:
    workspace, query = call.workspace, call.body(RunQuery)
    if bool(query.project_ids) == bool(query.reference_dataset_id):
        raise ApiError(400, "Give exactly one of project_ids and reference_dataset_id")
    projects = query.project_ids or _experiments(call, query)
    ids = workspace.runs.ids_with("trace_id", [query.trace_id]) if query.trace_id else None
    if query.ids:
        ids = workspace.runs.ids_with("id", query.ids)
    select = selector(workspace, query.selects)

    def search(span: Span) -> Iterator[tuple[Position, Row]]:
        found = query.search(workspace, span, projects, query.is_root, ids)
        return (entry for entry in found if query.matches(entry[1]))

    def show(run: Row) -> Row:
        return select(run | subtree_usage(workspace, run) if query.include_subtree_usage else run)

    return query.reply(call, query.span(workspace), search, show)


@router("GET /{run_id}")
def read_run(call: Call, run_id: str) -> Row:
    query, run = call.query(RunRead), find(call.workspace.runs.rows, run_id, "Run")
    if run["project_id"] != query.project_id:
        raise ApiError(404, f"Run {run_id} not found")
    return selector(call.workspace, query.selects)(run)


def _experiments(call: Call, query: RunQuery) -> list[str]:
    """A dataset's experiments. Unless told otherwise, the search starts at the oldest."""
    projects = call.workspace.projects.values()
    found = [
        each for each in projects if each["reference_dataset_id"] == query.reference_dataset_id
    ]
    starts = (first_time(each, "start_time") for each in found)
    query.min_start_time = query.min_start_time or min(starts, default=None)
    return [each["id"] for each in found]
