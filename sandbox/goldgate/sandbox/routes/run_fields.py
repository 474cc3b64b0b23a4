"""The fields that a v2 read can select from a run, and those among them that are computed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any

from goldgate.sandbox.filters import latency_seconds
from goldgate.sandbox.records import ApiError, Row, dumps
from goldgate.sandbox.workspace import Workspace

PREVIEW_CHARACTERS = 150
USAGE_FIELDS = frozenset(
    f"{part}_{unit}" for part in ("total", "prompt", "completion") for unit in ("tokens", "cost")
)
SHARED_FIELDS = USAGE_FIELDS | {
    *(f"{a}_{b}_details" for a in ("prompt", "completion") for b in ("token", "cost")),
    *("name", "trace_id", "thread_id", "start_time", "end_time", "first_token_time"),
    *("inputs", "inputs_preview", "outputs", "outputs_preview", "error", "error_preview"),
}
RUN_FIELDS = SHARED_FIELDS | {
    *("id", "run_type", "status", "latency_seconds", "extra", "metadata", "events", "manifest"),
    *("parent_run_ids", "project_id", "dotted_order", "is_root", "reference_example_id"),
    *("reference_dataset_id", "price_model_id", "tags", "app_path", "attachments", "share_url"),
    *("thread_evaluation_time", "is_in_dataset", "last_queued_at", "feedback_stats"),
    *("ls_user_id", "inserted_at"),
}
TURN_FIELDS = SHARED_FIELDS | {"op", "latency", "turn_number"}


def _preview(value: object) -> str | None:
    if value is None:
        return None
    return (value if isinstance(value, str) else dumps(value).decode())[:PREVIEW_CHARACTERS]


COMPUTED: dict[str, Callable[[Workspace, Row], Any]] = {
    "latency_seconds": lambda _, run: latency_seconds(run),
    "latency": lambda _, run: latency_seconds(run),
    "inputs_preview": lambda _, run: _preview(run.get("inputs")),
    "outputs_preview": lambda _, run: _preview(run.get("outputs")),
    "error_preview": lambda _, run: _preview(run.get("error")),
    "extra": lambda _, run: {"metadata": run["metadata"]},
    "tags": lambda _, run: [],
    "inserted_at": lambda _, run: run["start_time"],
    "app_path": lambda _, run: f"/projects/p/{run['project_id']}/r/{run['id']}",
    "dotted_order": lambda workspace, run: workspace.runs.dotted_order(run),
    "reference_dataset_id": lambda workspace, run: workspace.projects.get(
        run["project_id"], {}
    ).get("reference_dataset_id"),
    "feedback_stats": lambda workspace, run: feedback_stats(
        workspace.feedback.having("run_id", run["id"])
    ),
}


def selector(
    workspace: Workspace, selects: list[str], allowed: frozenset[str] = RUN_FIELDS
) -> Callable[[Row], Row]:
    """What shows a run's selected fields. Nothing is implied: not even the id, beside others."""
    if unknown := [name for name in selects if not name.isupper() or name.lower() not in allowed]:
        raise ApiError(422, f"selects: unknown field {unknown[0]}")
    fields = [name.lower() for name in selects] or ["id"]
    computed = [(field, COMPUTED[field]) for field in fields if field in COMPUTED]

    def show(run: Row) -> Row:
        shown = {field: run[field] for field in fields if run.get(field) is not None}
        for field, compute in computed:
            if field not in run and (value := compute(workspace, run)) is not None:
                shown[field] = value
        return shown

    return show


def subtree_usage(workspace: Workspace, run: Row) -> Row:
    """Tokens and costs of a run and all beneath it. A stored run holds only its own."""
    totals: Counter[str] = Counter()
    for each in workspace.runs.having("trace_id", run["trace_id"]):
        if each is run or run["is_root"] or run["id"] in each["parent_run_ids"]:
            totals.update(
                {f: each[f] for f in USAGE_FIELDS if isinstance(each.get(f), int | float)}
            )
    return dict(totals)


def feedback_stats(feedback: Iterable[Row]) -> Row:
    by_key: dict[str, list[Row]] = defaultdict(list)
    for row in feedback:
        by_key[str(row.get("key"))].append(row)
    return {key: _key_stats(rows) for key, rows in by_key.items()}


def _key_stats(rows: list[Row]) -> Row:
    scores = [float(row["score"]) for row in rows if isinstance(row.get("score"), int | float)]
    values = Counter(row["value"] for row in rows if isinstance(row.get("value"), str))
    spread = {"avg": fmean(scores), "min": min(scores), "max": max(scores)} if scores else {}
    return {"n": len(rows), "values": dict(values), **spread}
