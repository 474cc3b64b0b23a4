"""LangSmith's datasets, examples, versions and splits."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from shlex import quote
from typing import Any, TypeVar
from uuid import UUID

import langsmith
import orjson
import requests
from langsmith.utils import LangSmithConflictError, LangSmithError, LangSmithNotFoundError

from goldgate.api.workspace import metadata_of
from goldgate.errors import GoldgateError, UsageError, suggest
from goldgate.jsontext import dumps

_OWNER = "goldgate_owner"
_FIRST_NAME = "goldgate_first_name"
_SPLITS = "dataset_split"
_OF_FILES = (OSError, PermissionError)  # Exact types: `requests` errors subclass OSError.
_ABOUT_CONTENT = (400, 413, 422)
_BATCH_SIZE = 100  # Ids travel in the URL, and a page holds no more.
_BATCH_BYTES = 10_000_000

Item = TypeVar("Item")


@dataclass(frozen=True)
class Example:
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    metadata: dict[str, Any] = field(default_factory=dict)
    splits: frozenset[str] = frozenset({"base"})
    """Real membership, whatever the metadata claims."""
    source_run_id: str | None = None


Examples = dict[str, Example]
"""By example id."""


class IdTakenError(GoldgateError):
    """At least one id of a batch belongs to an example, live or deleted."""


class ForeignDatasetError(UsageError):
    """The name belongs to a dataset that is not Goldgate's to write."""


class RefusedError(GoldgateError):
    """LangSmith objects to what was sent, and would again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@contextmanager
def _explained(attempt: str) -> Iterator[None]:
    """The SDK's messages quote replies, which may quote trace content."""
    try:
        yield
    except (LangSmithError, requests.RequestException) as error:
        cause = error.__cause__
        if cause and (isinstance(cause, GoldgateError) or type(cause) in _OF_FILES):
            raise cause from None  # The request budget failed, inside the SDK's call.
        if (status := _status(error)) in _ABOUT_CONTENT:
            message = f"Could not {attempt} in LangSmith, which refused with status {status}."
            raise RefusedError(message, status) from None
        raise GoldgateError(
            f"Could not {attempt} in LangSmith ({type(error).__name__}). Nothing was lost: run "
            "again, or check the connection and the key's permissions with `goldgate doctor`."
        ) from None


def _status(error: BaseException | None) -> int:
    """The SDK keeps the reply only on an error further down the chain."""
    while error:
        if (response := getattr(error, "response", None)) is not None:
            return int(response.status_code)
        error = error.__cause__ or error.__context__
    return 0


def _chunks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[at : at + _BATCH_SIZE] for at in range(0, len(items), _BATCH_SIZE))


def batches(
    examples: Iterable[tuple[str, Example]], limit: int = _BATCH_SIZE
) -> Iterator[Examples]:
    """Portions that fit in one request each."""
    batch: Examples = {}
    size = 0
    for name, example in examples:
        own_size = len(dumps([example.inputs, example.outputs, example.metadata]))
        if batch and (len(batch) == limit or size + own_size > _BATCH_BYTES):
            yield batch
            batch, size = {}, 0
        batch[name] = example
        size += own_size
    if batch:
        yield batch


class Datasets:
    def __init__(self, client: "langsmith.Client") -> None:
        self._client = client

    def find(self, name: str) -> str | None:
        """The id of anyone's dataset, for reading."""
        found = self._named(name)
        return found["id"] if found else None

    def names(self) -> list[str]:
        return list(self._with_metadata({}).values())

    def is_goldgates(self, name: str) -> bool:
        return _OWNER in metadata_of(self._named(name) or {})

    def find_own(self, name: str, *owners: str) -> str | None:
        """The id of a dataset that was created for one of `owners`. Anyone else's is refused."""
        if not (found := self._named(name)):
            return None
        if metadata_of(found).get(_OWNER) not in owners:
            raise ForeignDatasetError(
                f"The dataset {name!r} exists, but Goldgate did not create it for this project "
                "and purpose, so will not write to it. Choose an unused name in the policy. "
                f"To bring its examples along, then run `goldgate dataset adopt {quote(name)}`."
            )
        return str(found["id"])

    def name_of(self, dataset_id: str) -> str | None:
        """None if it has been deleted."""
        with _explained("look up a dataset"), suppress(LangSmithNotFoundError):
            return str(self._get(f"/datasets/{dataset_id}")["name"])
        return None

    def all_own(self, owner: str) -> dict[str, str]:
        """The names, by id, of all datasets created for `owner`, whatever they are called now."""
        return self._with_metadata({_OWNER: owner})

    def created_as(self, name: str, owner: str) -> str | None:
        """The id of the dataset that was created under that name, and has been renamed since."""
        return next(iter(self._with_metadata({_OWNER: owner, _FIRST_NAME: name})), None)

    def _with_metadata(self, metadata: dict[str, str]) -> dict[str, str]:
        wanted = orjson.dumps(metadata).decode()
        found: list[dict[str, Any]] = []
        with _explained("list datasets"):
            while page := self._get(
                "/datasets", metadata=wanted, limit=_BATCH_SIZE, offset=len(found)
            ):
                found += page
                if len(page) < _BATCH_SIZE:
                    break
        return {
            each["id"]: each["name"]
            for each in found
            if metadata.items() <= metadata_of(each).items()
        }

    def ensure_own(self, name: str, owner: str, description: str, **metadata: str) -> str:
        if dataset_id := self.find_own(name, owner):
            return dataset_id
        # A conflict may be our own earlier attempt, whose reply was lost. Anyone else's dataset is
        # refused below.
        with _explained(f"create the dataset {name!r}"), suppress(LangSmithConflictError):
            created = self._client.create_dataset(
                name,
                description=description,
                metadata=metadata | {_OWNER: owner, _FIRST_NAME: name},
            )
            return str(created.id)
        if dataset_id := self.find_own(name, owner):
            return dataset_id
        raise UsageError(f"The dataset name {name!r} is taken. Choose another in the policy.")

    def version(self, dataset_id: str, tag: str | datetime = "latest") -> str | None:
        """The moment of the version that a tag names, or that stood at a time. None if none."""
        query = {"tag": tag} if isinstance(tag, str) else {"as_of": tag.isoformat()}
        with _explained("read a dataset's version"), suppress(LangSmithNotFoundError):
            return str(self._get(f"/datasets/{dataset_id}/version", **query)["as_of"])
        return None

    def versions(self, dataset_id: str) -> dict[str, list[str]]:
        """Each version's moment and tags, oldest first."""
        path = f"/datasets/{dataset_id}/versions"
        found: list[dict[str, Any]] = []
        with _explained("list a dataset's versions"):
            while page := self._get(path, limit=_BATCH_SIZE, offset=len(found)):
                found += page
        found.sort(key=lambda version: datetime.fromisoformat(version["as_of"]))
        return {version["as_of"]: version.get("tags") or [] for version in found}

    def tag(self, dataset_id: str, tag: str, as_of: str) -> None:
        with _explained(f"move the tag {tag!r}"):
            self._client.update_dataset_tag(
                dataset_id=dataset_id, as_of=datetime.fromisoformat(as_of), tag=tag
            )

    def examples(self, dataset_id: str, as_of: str | None = None) -> Examples:
        """One version's examples: the latest, unless `as_of` gives a moment or a tag."""
        return dict(self.stream(dataset_id, as_of))

    def stream(self, dataset_id: str, as_of: str | None = None) -> Iterator[tuple[str, Example]]:
        """As `examples`, with a page in memory at a time."""
        # A fixed version and order keep rows from moving between pages.
        if as_of := as_of or self.version(dataset_id):
            for offset in count(step=_BATCH_SIZE):
                page = self._page(dataset=dataset_id, as_of=as_of, order="id", offset=offset)
                yield from page.items()
                if len(page) < _BATCH_SIZE:
                    return

    def newest(self, dataset_id: str, **metadata: str) -> Example | None:
        """The last to be created of the examples with that metadata."""
        query = {"order": "recently_created", "metadata": orjson.dumps(metadata).decode()}
        with _explained("read examples"):
            records = self._get("/examples", dataset=dataset_id, limit=1, **query)
        return next(map(_example, records), None)

    def versions_of(self, dataset_id: str, example_id: str) -> Iterator[str]:
        """The moments at which an example was added, edited or removed."""
        for offset in count(step=_BATCH_SIZE):
            with _explained("list an example's versions"):
                path = f"/datasets/{dataset_id}/versions"
                page = self._get(path, example=example_id, limit=_BATCH_SIZE, offset=offset)
            yield from (version["as_of"] for version in page)
            if len(page) < _BATCH_SIZE:
                return

    def split(
        self, dataset_id: str, name: str, as_of: str | None = None, also: Collection[str] = ()
    ) -> Examples:
        """A misspelt or empty split is an error, so that nothing passes on zero rows."""
        examples = self.examples(dataset_id, as_of)
        if members := {id_: each for id_, each in examples.items() if each.splits & {name, *also}}:
            return members
        known = {split for example in examples.values() for split in example.splits}
        raise UsageError(f"The split {name!r} has no examples. {suggest(name, known)}")

    def count(self, dataset_id: str, as_of: str) -> int:
        with _explained("count examples"):
            return int(self._get("/examples/count", dataset=dataset_id, as_of=as_of))

    def changed_ids(self, dataset_id: str, earlier: str, later: str) -> set[str] | None:
        """The examples added, edited or removed between two versions. None if either is gone."""
        with _explained("compare a dataset's versions"), suppress(LangSmithNotFoundError):
            path = f"/datasets/{dataset_id}/versions/diff"
            diff = self._get(path, from_version=earlier, to_version=later)
            return {*diff["examples_added"], *diff["examples_modified"], *diff["examples_removed"]}
        return None

    def by_id(
        self, dataset_id: str, ids: Sequence[str], as_of: str
    ) -> Iterator[tuple[str, Example]]:
        for chunk in _chunks(ids):
            yield from self._page(dataset=dataset_id, id=chunk, as_of=as_of).items()

    def live_ids(self, dataset_id: str, ids: Sequence[str]) -> set[str]:
        return {id_ for id_, _ in self.by_id(dataset_id, ids, "latest")}

    def create(self, dataset_id: str, batch: Examples) -> None:
        creations = [
            _body(id_, each) | {"reference_outputs": each.outputs, "source_run_id": _link(each)}
            for id_, each in batch.items()
        ]
        with _explained("create examples"):
            try:
                self._client.create_examples(dataset_id=dataset_id, examples=creations)
            except LangSmithConflictError:
                raise IdTakenError("LangSmith refused new examples: their ids are taken.") from None
            except LangSmithNotFoundError:
                if not any(each.source_run_id for each in batch.values()):
                    raise
                self._create_past_expired_runs(dataset_id, batch)

    def _create_past_expired_runs(self, dataset_id: str, batch: Examples) -> None:
        """A server may refuse a link to an expired run. Only those examples go without one."""
        for id_, example in batch.items():
            alone = example if len(batch) > 1 else replace(example, source_run_id=None)
            self.create(dataset_id, {id_: alone})

    def update(self, dataset_id: str, batch: Examples) -> None:
        updates = [_body(id_, each) | {"outputs": each.outputs} for id_, each in batch.items()]
        with _explained("update examples"):
            self._client.update_examples(dataset_id=dataset_id, updates=updates)

    def delete(self, ids: Sequence[str]) -> None:
        """Earlier versions keep the examples, and their ids stay taken."""
        for chunk in _chunks(ids):
            with _explained("remove examples"), suppress(LangSmithNotFoundError):
                self._client.delete_examples(chunk)

    def erase(self, ids: Sequence[str]) -> None:
        """Blanks the examples in every version."""
        for chunk in _chunks(ids):
            with _explained("erase examples"):
                self._client.delete_examples(chunk, hard_delete=True)

    def _named(self, name: str) -> dict[str, Any] | None:
        with _explained(f"look up the dataset {name!r}"):
            return next((d for d in self._get("/datasets", name=name) if d["name"] == name), None)

    def _page(self, **query: Any) -> Examples:
        with _explained("read examples"):
            records = self._get("/examples", limit=_BATCH_SIZE, **query)
        return {record["id"]: _example(record) for record in records}

    def _get(self, path: str, **query: Any) -> Any:
        return self._client.request_with_retries("GET", path, params=query).json()


def _link(example: Example) -> str | None:
    """An item from a file of ratings is no run, and is named only in the metadata."""
    with suppress(ValueError):
        return str(UUID(example.source_run_id or ""))
    return None


def _body(id_: str, example: Example) -> dict[str, Any]:
    # An update may replace the metadata whole, and the splits are part of it.
    splits = sorted(example.splits)
    metadata = example.metadata | {_SPLITS: splits}
    return {"id": id_, "inputs": example.inputs, "metadata": metadata, "split": splits}


def _example(record: dict[str, Any]) -> Example:
    metadata = dict(record.get("metadata") or {})
    splits = metadata.pop(_SPLITS, None) or ["base"]
    return Example(
        inputs=record.get("inputs") or {},
        outputs=record.get("outputs") or {},
        metadata=metadata,
        splits=frozenset([splits] if isinstance(splits, str) else splits),
        source_run_id=record.get("source_run_id"),
    )
