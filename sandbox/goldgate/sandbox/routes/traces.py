"""The v2 reads of whole traces and of threads."""

from pydantic import Field

from goldgate.sandbox.records import ApiError, Row
from goldgate.sandbox.routes.call import Call, Router
from goldgate.sandbox.routes.paging import within
from goldgate.sandbox.routes.run_fields import TURN_FIELDS, selector, subtree_usage
from goldgate.sandbox.routes.run_search import RunSearch
from goldgate.sandbox.store.table import Span

router = Router("/api/v2")


class ThreadQuery(RunSearch):
    project_id: str


class Selection(ThreadQuery):
    selects: list[str] = Field(default_factory=list)


class TraceQuery(Selection):
    trace_ids: list[str] | None = None


@router("POST /traces/query")
def query_traces(call: Call) -> Row:
    workspace, query = call.workspace, call.body(TraceQuery)
    ids = workspace.runs.ids_with("trace_id", query.trace_ids) if query.trace_ids else None
    select = selector(workspace, query.selects)

    def show(root: Row) -> Row:
        usage = subtree_usage(workspace, root)
        totals = {field: usage[field] for field in ("total_tokens", "total_cost") if field in usage}
        return {"root_run": select(root), "trace_aggregates": totals}

    return query.reply(
        call,
        query.span(workspace),
        lambda span: query.search(workspace, span, [query.project_id], True, ids),
        show,
    )


@router("GET /traces/{trace_id}/runs")
def list_trace_runs(call: Call, trace_id: str) -> Row:
    workspace, query = call.workspace, call.query(Selection)
    if (query.min_start_time is None) != (query.max_start_time is None):
        raise ApiError(400, "Give both min_start_time and max_start_time, or neither")
    whole = Span.between(query.min_start_time, query.max_start_time, newest_first=False)
    ids, select = (
        workspace.runs.ids_with("trace_id", [trace_id]),
        selector(workspace, query.selects),
    )
    if not query.model_fields_set & {"page_size", "cursor"}:
        runs = query.search(workspace, whole, [query.project_id], ids=ids)
        return {"items": [select(run) for _, run in runs]}
    return query.reply(
        call, whole, lambda span: query.search(workspace, span, [query.project_id], ids=ids), select
    )


@router("POST /threads/query")
def query_threads(call: Call) -> Row:
    workspace, query = call.workspace, call.body(ThreadQuery)
    window = query.span(workspace)
    threads: dict[str, list[Row]] = {}
    for _, run in query.search(workspace, Span(window.low, window.high), [query.project_id], True):
        if run["thread_id"]:
            threads.setdefault(str(run["thread_id"]), []).append(run)
    entries = [(workspace.runs.positions[turns[-1]["id"]], turns) for turns in threads.values()]
    return query.reply(call, window, lambda span: within(entries, span), _thread)


@router("GET /threads/{thread_id:path}/traces")
def list_thread_traces(call: Call, thread_id: str) -> Row:
    workspace, query = call.workspace, call.query(Selection)
    turns = [run for run in workspace.runs.having("thread_id", thread_id) if run["is_root"]]
    numbers = {str(run["id"]): number for number, run in enumerate(turns, start=1)}
    select = selector(workspace, ["TRACE_ID", *query.selects], TURN_FIELDS)
    return query.reply(
        call,
        Span(),
        lambda span: query.search(workspace, span, [query.project_id], True, numbers),
        lambda run: select(
            run | subtree_usage(workspace, run) | {"turn_number": numbers[str(run["id"])]}
        ),
    )


def _thread(turns: list[Row]) -> Row:
    first, last = turns[0], turns[-1]
    return {
        "thread_id": first["thread_id"],
        "count": len(turns),
        "trace_id": last["trace_id"],
        "first_trace_id": first["trace_id"],
        "last_trace_id": last["trace_id"],
        "start_time": first["start_time"],
        "min_start_time": first["start_time"],
        "max_start_time": last["start_time"],
        "num_errored_turns": sum(turn["status"] == "ERROR" for turn in turns),
    }
