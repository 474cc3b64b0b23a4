"""Experiments side by side. An experiment itself is a project with a reference dataset."""

from collections import defaultdict

from pydantic import Field

from goldgate.sandbox.records import (
    WORKSPACE_ID,
    Row,
    find,
    first_time,
    new_id,
    now,
    v1_time,
    without_nulls,
)
from goldgate.sandbox.routes.call import Call, Id, Params, Router, StrictParams
from goldgate.sandbox.routes.datasets import dataset_with_id
from goldgate.sandbox.routes.paging import CursorPage, within
from goldgate.sandbox.routes.run_fields import selector
from goldgate.sandbox.store.table import Span

router = Router("/api")


class Comparison(Params):
    experiment_ids: list[Id] = Field(min_length=1)
    id: Id | None = None
    name: str | None = None
    description: str | None = None
    extra: Row | None = None


class ResultQuery(CursorPage, StrictParams):
    experiment_ids: list[Id] = Field(min_length=1)
    example_ids: list[Id] = Field(default_factory=list, max_length=1000)
    comparative_experiment_id: Id | None = None
    selects: list[str] = Field(default_factory=list)


@router("POST /v1/datasets/comparative")
def create_comparison(call: Call) -> Row:
    """Nothing is kept: a comparison is read back through the feedback that names it."""
    body, time = call.body(Comparison), v1_time(now())
    experiments = [
        find(call.workspace.projects, each, "Experiment") for each in body.experiment_ids
    ]
    return body.model_dump(exclude={"experiment_ids"}) | {
        "id": body.id or new_id(),
        "tenant_id": WORKSPACE_ID,
        "reference_dataset_id": experiments[0]["reference_dataset_id"],
        "created_at": time,
        "modified_at": time,
    }


@router("POST /v2/datasets/{dataset_id}/experiment-runs")
def query_results(call: Call, dataset_id: str) -> Row:
    dataset, query = dataset_with_id(call, dataset_id), call.body(ResultQuery)
    select, wanted = selector(call.workspace, query.selects), set(query.example_ids)
    runs: dict[str, list[Row]] = defaultdict(list)
    for _, run in call.workspace.runs.scan(Span(), lambda g: g[0] in query.experiment_ids and g[1]):
        runs[str(run.get("reference_example_id"))].append(run)
    examples = filter(None, (dataset.example(i) for i in runs if not wanted or i in wanted))
    entries = [((first_time(each, "created_at"), each["id"]), each) for each in examples]
    return query.reply(
        call,
        Span(),
        lambda span: within(entries, span),
        lambda example: without_nulls(example) | {"runs": list(map(select, runs[example["id"]]))},
    )
