"""Reading and deleting examples."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field, Json

from goldgate.sandbox.filters import parse_filter
from goldgate.sandbox.records import ApiError, Row, as_row
from goldgate.sandbox.routes.call import Call, Id, Params, Router
from goldgate.sandbox.routes.datasets import dataset_with_id
from goldgate.sandbox.routes.paging import OffsetPage
from goldgate.sandbox.store.datasets import Dataset, splits_of

router = Router("/api/v1")


class ExampleQuery(OffsetPage):
    dataset: Id | None = None
    id: list[Id] = Field(default_factory=list)
    as_of: str = "latest"
    splits: list[str] = Field(default_factory=list)
    metadata: Json[Row] | None = None
    filter: str | None = None
    order: Literal["recent", "recently_created", "id"] = "recent"

    def search(self, call: Call) -> Iterator[Row]:
        condition = parse_filter(self.filter) if self.filter else None
        for example in self._candidates(call):
            if (
                (not self.splits or set(self.splits).intersection(splits_of(example)))
                and (self.metadata or {}).items() <= as_row(example["metadata"]).items()
                and (condition is None or condition.matches(example, lambda _: ()))
            ):
                yield example

    def _candidates(self, call: Call) -> Iterator[Row]:
        if self.id:
            for dataset, ids in holders(call, self.id):
                if self.dataset in (None, dataset.settings["id"]):
                    version = dataset.version(self.as_of)
                    yield from filter(None, (dataset.example(each, version) for each in ids))
        elif self.dataset:
            dataset = dataset_with_id(call, self.dataset)
            yield from dataset.examples(dataset.version(self.as_of), self.order)
        else:
            raise ApiError(400, "Either dataset or id is required")


class ExampleIds(Params):
    example_ids: list[Id]


class Erasure(ExampleIds):
    hard_delete: Literal[True]


def holders(call: Call, example_ids: list[str]) -> Iterator[tuple[Dataset, list[str]]]:
    """Each dataset that holds, or once held, any of these examples, and which of them."""
    for dataset in call.workspace.datasets.values():
        if ids := sorted({each for each in example_ids if each in dataset.history}):
            yield dataset, ids


@router("GET /examples")
def list_examples(call: Call) -> list[Row]:
    query = call.query(ExampleQuery)
    return query.of(query.search(call))


@router("GET /examples/count")
def count_examples(call: Call) -> int:
    return sum(1 for _ in call.query(ExampleQuery).search(call))


@router("GET /examples/{example_id}")
def read_example(call: Call, example_id: str) -> Row:
    query = call.query(ExampleQuery).model_copy(update={"id": [example_id]})
    if (example := next(query.search(call), None)) is None:
        raise ApiError(404, f"Example {example_id} not found")
    return example


@router("DELETE /examples")
def delete_examples(call: Call) -> Row:
    _soft_delete(call, call.query(ExampleIds).example_ids)
    return {}


@router("DELETE /examples/{example_id}")
def delete_example(call: Call, example_id: str) -> Row:
    _soft_delete(call, [read_example(call, example_id)["id"]])
    return {}


@router("POST /platform/datasets/examples/delete")
def erase_examples(call: Call) -> Row:
    erased = []
    for dataset, ids in holders(call, call.body(Erasure).example_ids):
        for example_id in ids:
            dataset.blank(example_id)
        erased += ids
    _soft_delete(call, erased)
    return {"count": len(erased), "example_ids": erased}


def _soft_delete(call: Call, example_ids: list[str]) -> None:
    for dataset, ids in holders(call, example_ids):
        if live := [each for each in ids if dataset.example(each)]:
            dataset.commit(dict.fromkeys(live))
