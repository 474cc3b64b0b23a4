"""Creating and updating examples. A batch is one version, and one refusal voids it all."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from goldgate.sandbox.bodies import join_parts
from goldgate.sandbox.records import ApiError, Row, as_row, find, v2_time
from goldgate.sandbox.routes.call import Call, Id, Params, Router, Time, parse
from goldgate.sandbox.routes.datasets import dataset_with_id
from goldgate.sandbox.routes.examples import holders
from goldgate.sandbox.store.datasets import Dataset, splits_of

router = Router("/api/v1")

DEFAULT_SPLIT = "base"


class Upload(Params):
    id: Id
    inputs: Row | None = None
    outputs: Row | None = None
    metadata: Row | None = None
    split: str | list[str] | None = None
    created_at: Time | None = None
    source_run_id: Id | None = None
    use_source_run_io: bool = False

    def metadata_with_splits(self, kept: Row, splits: list[str]) -> Row:
        metadata = kept | (self.metadata or {})
        named = self.split or metadata.get("dataset_split") or splits or DEFAULT_SPLIT
        return metadata | {"dataset_split": [named] if isinstance(named, str) else named}


class Operation(Params):
    key: str
    operation: Annotated[
        Literal["SET", "ARRAY_ADD", "ARRAY_REMOVE"], BeforeValidator(lambda name: str(name).upper())
    ]
    value: Any = None
    values: list[str] = Field(default_factory=list)

    def apply(self, metadata: Row) -> Row:
        if self.operation == "SET":
            return metadata | {self.key: self.value}
        others = [each for each in metadata.get(self.key) or () if each not in self.values]
        return metadata | {
            self.key: others + (self.values if self.operation == "ARRAY_ADD" else [])
        }


class MetadataChange(Params):
    example_ids: list[Id] = Field(max_length=10_000)
    operations: list[Operation] = Field(max_length=50)


class SplitChange(Params):
    split_name: str
    examples: list[Id]
    remove: bool = False


@router("POST /platform/datasets/{dataset_id}/examples", status=201)
def create_examples(call: Call, dataset_id: str) -> Row:
    dataset, uploads = dataset_with_id(call, dataset_id), _uploads(call)
    for _, taken in holders(call, [upload.id for upload in uploads]):
        raise ApiError(409, f"Example {taken[0]} already exists")
    return _commit(dataset, [_created(call, dataset, upload) for upload in uploads])


@router("PATCH /platform/datasets/{dataset_id}/examples", status=201)
def update_examples(call: Call, dataset_id: str) -> Row:
    dataset, uploads = dataset_with_id(call, dataset_id), _uploads(call)
    for holder, ids in holders(call, [upload.id for upload in uploads]):
        if holder is not dataset:
            raise ApiError(409, f"Example {ids[0]} belongs to another dataset")
    return _commit(dataset, [_updated(call, dataset, upload) for upload in uploads])


@router("PATCH /platform/datasets/{dataset_id}/examples/metadata", status=207)
def update_metadata(call: Call, dataset_id: str) -> Row:
    body = call.body(MetadataChange)
    updated = _operate(dataset_with_id(call, dataset_id), body.example_ids, body.operations)
    statuses = dict.fromkeys(body.example_ids, "NOT_FOUND") | dict.fromkeys(updated, "UPDATED")
    return {"statuses": [{"id": each, "status": status} for each, status in statuses.items()]}


@router("PUT /datasets/{dataset_id}/splits")
def update_split(call: Call, dataset_id: str) -> list[str]:
    body = call.body(SplitChange)
    operation = Operation(
        key="dataset_split",
        operation="ARRAY_REMOVE" if body.remove else "ARRAY_ADD",
        values=[body.split_name],
    )
    return _operate(dataset_with_id(call, dataset_id), body.examples, [operation])


def _uploads(call: Call) -> list[Upload]:
    if not (examples := join_parts(as_row(call.request.body), name_length=1)):
        raise ApiError(422, "Send the examples as multipart/form-data")
    return [parse(Upload, fields | {"id": name}) for (name,), fields in examples.items()]


def _commit(dataset: Dataset, examples: list[Row]) -> Row:
    version = dataset.commit({example["id"]: example for example in examples})
    ids = [example["id"] for example in examples]
    return {"count": len(ids), "example_ids": ids, "as_of": v2_time(version)}


def _created(call: Call, dataset: Dataset, upload: Upload) -> Row:
    workspace = call.workspace
    source = workspace.runs.rows.get(str(upload.source_run_id), {})
    if upload.source_run_id and (
        upload.use_source_run_io or workspace.switches.source_run_required
    ):
        find(workspace.runs.rows, upload.source_run_id, "Source run")
    content = source if upload.use_source_run_io else upload.given()
    if content.get("inputs") is None:
        raise ApiError(422, f"Example {upload.id} has no inputs")
    return {
        "id": upload.id,
        "dataset_id": dataset.settings["id"],
        "name": f"#{upload.id[:4]} @ {dataset.settings['name']}",
        "inputs": content["inputs"],
        "outputs": content.get("outputs"),
        "metadata": upload.metadata_with_splits({}, []),
        "source_run_id": upload.source_run_id,
        "source_session_id": source.get("project_id"),
        "source_trace_id": source.get("trace_id"),
        "source_run_start_time": source.get("start_time"),
        **({"created_at": v2_time(upload.created_at)} if upload.created_at else {}),
    }


def _updated(call: Call, dataset: Dataset, upload: Upload) -> Row:
    if (old := dataset.example(upload.id)) is None:
        raise ApiError(404, f"Example {upload.id} not found")
    is_kept = upload.metadata is None or call.workspace.switches.example_metadata_merges
    metadata = upload.metadata_with_splits(old["metadata"] if is_kept else {}, splits_of(old))
    content = upload.model_dump(include={"inputs", "outputs"}, exclude_none=True)
    return old | content | {"metadata": metadata}


def _operate(dataset: Dataset, example_ids: list[str], operations: list[Operation]) -> list[str]:
    changes: dict[str, Row | None] = {}
    for example in filter(None, map(dataset.example, example_ids)):
        metadata = example["metadata"]
        for operation in operations:
            metadata = operation.apply(metadata)
        changes[example["id"]] = example | {"metadata": metadata}
    if changes:
        dataset.commit(changes)
    return list(changes)
