"""Where the SDK sends traces. They arrive in the v1 shape and are stored in v2's."""

from datetime import UTC, datetime

from pydantic import ConfigDict, Field

from goldgate.sandbox.bodies import join_parts
from goldgate.sandbox.records import ApiError, Row, as_row, find, v2_time, without_nulls
from goldgate.sandbox.routes.call import Call, Id, Params, Router, Time, parse
from goldgate.sandbox.routes.feedback import NewFeedback, store_feedback
from goldgate.sandbox.routes.projects import add_project, project_named

router = Router("/api/v1/runs")

COPIED = ("id", "name", "inputs", "outputs", "error", "extra", "events", "tags", "dotted_order")
TOKENS = {"prompt": "input_tokens", "completion": "output_tokens", "total": "total_tokens"}


class SentRun(Params):
    """The start of a run, its end, or both. The two may arrive in either order."""

    model_config = ConfigDict(extra="allow")

    id: Id
    trace_id: Id
    dotted_order: str = Field(pattern=r"^(\d{8}T\d{12}Z[0-9a-f-]{36}(\.|$))+$")
    end_time: Time | None = None
    session_id: Id | None = None
    session_name: str | None = None
    reference_example_id: Id | None = None


class Batch(Params):
    post: list[SentRun] = Field(default_factory=list)
    patch: list[SentRun] = Field(default_factory=list)


@router("POST", status=202)
def ingest_one(call: Call) -> Row:
    _store(call, call.body(SentRun))
    return {}


@router("PATCH /{run_id}", status=202)
def ingest_end(call: Call, run_id: str) -> Row:
    started = find(call.workspace.sent_runs, run_id, "Run")
    _store(call, parse(SentRun, started | without_nulls(as_row(call.request.body))))
    return {}


@router("POST /batch", status=202)
def ingest_batch(call: Call) -> Row:
    batch = call.body(Batch)
    for run in batch.post + batch.patch:
        _store(call, run)
    return {}


@router("POST /multipart", status=202)
def ingest_multipart(call: Call) -> Row:
    if not (records := join_parts(as_row(call.request.body), name_length=2)):
        raise ApiError(422, "Send the runs as multipart/form-data")
    for part in [parse(SentRun, row) for (kind, _), row in records.items() if kind != "feedback"]:
        _store(call, part)
    for row in (row for (kind, _), row in records.items() if kind == "feedback"):
        run = call.workspace.runs.rows.get(str(row.get("run_id")), {})
        project = row.get("session_id") or run.get("project_id") or call.workspace.default_project
        store_feedback(call, parse(NewFeedback, row | {"session_id": project}))
    return {}


def _store(call: Call, part: SentRun) -> None:
    workspace = call.workspace
    known, new = workspace.sent_runs.get(part.id, {}), part.not_null()
    # LangChain starts a run with empty outputs, which must not undo an end that came first.
    is_overtaken = "end_time" in known and "end_time" not in new
    sent = workspace.sent_runs[part.id] = new | known if is_overtaken else known | new
    if "session_id" not in sent:
        name = sent.get("session_name", "default")
        sent["session_id"] = (project_named(call, name) or add_project(call, {"name": name}))["id"]
    workspace.add_run(_in_v2_shape(sent))


def _in_v2_shape(sent: Row) -> Row:
    *ancestors, own = (step.split("Z") for step in sent["dotted_order"].split("."))
    start = datetime.strptime(own[0], "%Y%m%dT%H%M%S%f").replace(tzinfo=UTC)
    metadata = as_row(as_row(sent.get("extra")).get("metadata"))
    usage = metadata.get("usage_metadata") or as_row(sent.get("outputs")).get("usage_metadata")
    tokens = {f"{part}_tokens": as_row(usage).get(name) for part, name in TOKENS.items()}
    return without_nulls(
        {
            **{field: sent.get(field) for field in COPIED},
            **(tokens if sent.get("run_type") == "llm" else {}),
            "trace_id": sent["trace_id"],
            "project_id": sent["session_id"],
            "reference_example_id": sent.get("reference_example_id"),
            "run_type": str(sent.get("run_type", "chain")).upper(),
            "parent_run_ids": [run_id for _, run_id in ancestors],
            "is_root": not ancestors,
            "start_time": v2_time(start),
            "end_time": sent["end_time"] + "Z" if "end_time" in sent else None,
        }
    )
