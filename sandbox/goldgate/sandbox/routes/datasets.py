"""Datasets, their versions, tags and splits."""

from typing import Literal

from pydantic import Field, Json

from goldgate.sandbox.records import WORKSPACE_ID, ApiError, Row, as_row, find, new_id, now, v2_time
from goldgate.sandbox.routes.call import Call, Id, Params, Router
from goldgate.sandbox.routes.paging import NamedPage, OffsetPage
from goldgate.sandbox.store.datasets import Dataset, splits_of

router = Router("/api/v1/datasets")


class DatasetQuery(NamedPage):
    id: list[Id] = Field(default_factory=list)
    metadata: Json[Row] | None = None

    def matches(self, dataset: Dataset) -> bool:
        return (
            self.has_name(dataset.settings["name"])
            and (not self.id or dataset.settings["id"] in self.id)
            and (self.metadata or {}).items() <= as_row(dataset.settings["metadata"]).items()
        )


class DatasetChange(Params):
    name: str | None = None
    description: str | None = None
    metadata: Row | None = None
    inputs_schema_definition: Row | None = None
    outputs_schema_definition: Row | None = None


class NewDataset(DatasetChange):
    name: str
    id: Id | None = None
    data_type: Literal["kv", "llm", "chat"] = "kv"
    extra: Row | None = None


class VersionQuery(OffsetPage):
    as_of: str = "latest"
    tag: str | None = None
    search: str = ""
    example: Id | None = None


class VersionPair(Params):
    from_version: str
    to_version: str


class Tagging(Params):
    as_of: str
    tag: str


def dataset_with_id(call: Call, dataset_id: str) -> Dataset:
    return find(call.workspace.datasets, dataset_id, "Dataset")


@router("GET")
def list_datasets(call: Call) -> list[Row]:
    query = call.query(DatasetQuery)
    page = query.of(filter(query.matches, call.workspace.datasets.values()))
    return [read_dataset(call, each.settings["id"]) for each in page]


@router("POST")
def create_dataset(call: Call) -> Row:
    body, datasets, time = call.body(NewDataset), call.workspace.datasets, v2_time(now())
    if body.id in datasets or any(each.settings["name"] == body.name for each in datasets.values()):
        raise ApiError(409, "Dataset with this name or id already exists.")
    dataset_id = body.id or new_id()
    settings = body.model_dump(exclude={"extra"}) | {
        "id": dataset_id,
        "tenant_id": WORKSPACE_ID,
        "metadata": as_row(body.extra).get("metadata"),
        "created_at": time,
        "modified_at": time,
    }
    datasets[dataset_id] = Dataset(settings)
    return read_dataset(call, dataset_id)


@router("GET /{dataset_id}")
def read_dataset(call: Call, dataset_id: str) -> Row:
    dataset, projects = dataset_with_id(call, dataset_id), call.workspace.projects.values()
    return dataset.settings | {
        "example_count": len(dataset.examples(dataset.version())),
        "session_count": sum(each["reference_dataset_id"] == dataset_id for each in projects),
    }


@router("PATCH /{dataset_id}")
def update_dataset(call: Call, dataset_id: str) -> Row:
    dataset_with_id(call, dataset_id).settings.update(call.body(DatasetChange).not_null())
    return read_dataset(call, dataset_id)


@router("DELETE /{dataset_id}")
def delete_dataset(call: Call, dataset_id: str) -> Row:
    dataset_with_id(call, dataset_id)
    del call.workspace.datasets[dataset_id]
    return {}


@router("GET /{dataset_id}/versions")
def list_versions(call: Call, dataset_id: str) -> list[Row]:
    dataset, query = dataset_with_id(call, dataset_id), call.query(VersionQuery)
    times = dataset.versions
    if query.example:
        times = [time for time, _ in dataset.history.get(query.example, ())]
    versions = map(dataset.describe, reversed(times))
    return query.of(each for each in versions if query.search in " ".join(each["tags"]))


@router("GET /{dataset_id}/version")
def read_version(call: Call, dataset_id: str) -> Row:
    query = call.query(VersionQuery)
    return _existing_version(dataset_with_id(call, dataset_id), query.tag or query.as_of)


@router("GET /{dataset_id}/versions/diff")
def diff_versions(call: Call, dataset_id: str) -> Row:
    dataset, pair = dataset_with_id(call, dataset_id), call.query(VersionPair)
    old, new = (
        {example["id"]: example for example in dataset.examples(dataset.version(as_of))}
        for as_of in (pair.from_version, pair.to_version)
    )
    return {
        "examples_added": [each for each in new if each not in old],
        "examples_modified": [each for each in new if each in old and old[each] != new[each]],
        "examples_removed": [each for each in old if each not in new],
    }


@router("PUT /{dataset_id}/tags")
def tag_version(call: Call, dataset_id: str) -> Row:
    dataset, body = dataset_with_id(call, dataset_id), call.body(Tagging)
    _existing_version(dataset, body.as_of)
    if body.tag == "latest":
        raise ApiError(400, "The tag latest cannot be moved")
    dataset.tags[body.tag] = dataset.version(body.as_of)
    return _existing_version(dataset, body.tag)


@router("GET /{dataset_id}/splits")
def list_splits(call: Call, dataset_id: str) -> list[str]:
    dataset = dataset_with_id(call, dataset_id)
    examples = dataset.examples(dataset.version(call.query(VersionQuery).as_of))
    return sorted({split for example in examples for split in splits_of(example)})


def _existing_version(dataset: Dataset, as_of: str) -> Row:
    if not dataset.versions or dataset.version(as_of) < dataset.versions[0]:
        raise ApiError(404, f"Dataset version {as_of} not found")
    return dataset.describe(dataset.version(as_of))
