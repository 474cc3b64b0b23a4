"""Outlines a dataset's examples, asking of a large one only what has changed since last time."""

import json
from collections.abc import Collection, Iterable
from hashlib import sha256
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from goldgate.api.datasets import Datasets, Example
from goldgate.mirror.difference import Outline, Outlines
from goldgate.tables.code import code_digest
from goldgate.tables.store import TableStore

LARGE = 1_000
"""Up to this many examples, reading them all takes ten requests and assumes nothing."""

# Kept among the builds, so that `forget` discards it with them.
_FOLDER = "dataset_listing"


class Listing:
    """What it has listed is stored when its `with` block ends, so that no write waits for that.

    With `is_trusted` off, as in an audit, every listing is read whole.
    """

    def __init__(
        self,
        datasets: Datasets,
        own_keys: Collection[str],
        store: TableStore | None = None,
        *,
        is_trusted: bool = True,
    ) -> None:
        self.datasets = datasets
        self._own_keys = own_keys
        self._store = store
        self._is_trusted = is_trusted
        self._listed: dict[str, tuple[str, Outlines]] = {}
        self._unstored: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        while self._store and self._unstored:
            self._keep(self._store, self._unstored.pop())

    def latest(self, dataset_id: str | None) -> tuple[str | None, Outlines]:
        """The latest version, and its examples by id."""
        if not (dataset_id and (as_of := self.datasets.version(dataset_id))):
            return None, {}
        known = self._recall(dataset_id) if self._is_trusted else None
        found = self._since(dataset_id, *known, as_of) if known else None
        if found is None:
            found = self._outlined(dataset_id, self.datasets.stream(dataset_id, as_of))
        if (known or len(found) > LARGE) and known != (as_of, found):
            self._listed[dataset_id] = as_of, found
            self._unstored.add(dataset_id)
        return as_of, found

    def _outlined(self, dataset_id: str, examples: Iterable[tuple[str, Example]]) -> Outlines:
        return {
            id_: Outline.of_live(dataset_id, id_, example, self._own_keys)
            for id_, example in examples
        }

    def _since(self, dataset_id: str, then: str, earlier: Outlines, now: str) -> Outlines | None:
        """None if the changes do not add up, as they might not after a hard delete."""
        changed = self.datasets.changed_ids(dataset_id, then, now) if then != now else set()
        if changed is None:
            return None
        found = {id_: outline for id_, outline in earlier.items() if id_ not in changed}
        found |= self._outlined(dataset_id, self.datasets.by_id(dataset_id, sorted(changed), now))
        return found if len(found) == self.datasets.count(dataset_id, now) else None

    def _recall(self, dataset_id: str) -> tuple[str, Outlines] | None:
        if dataset_id in self._listed:
            return self._listed[dataset_id]
        if self._store and (path := self._store.newest(_FOLDER, _recipe(dataset_id))):
            stored = pq.read_table(path)
            outlines = {
                id_: Outline(digest, frozenset(splits), run_id, other)
                for id_, digest, splits, run_id, other in json.loads(stored["rows"][0].as_py())
            }
            self._listed[dataset_id] = stored.schema.metadata[b"as_of"].decode(), outlines
        return self._listed.get(dataset_id)

    def _keep(self, store: TableStore, dataset_id: str) -> None:
        as_of, outlines = self._listed[dataset_id]
        rows = [
            (id_, each.digest, sorted(each.splits), each.run_id, each.other_metadata)
            for id_, each in outlines.items()
        ]
        draft = store.draft(_FOLDER)
        pq.write_table(pa.table({"rows": [json.dumps(rows)]}, metadata={"as_of": as_of}), draft)
        version = sha256(as_of.encode()).hexdigest()[:16]
        store.accept(draft, store.path(_FOLDER, _recipe(dataset_id), version))


def _recipe(dataset_id: str) -> str:
    """Another release may lay its listing out differently, and so makes its own."""
    return f"{dataset_id}.{code_digest()[:16]}"
