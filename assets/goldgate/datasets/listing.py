"""Lists a large dataset by asking only what has changed since it was last listed."""

import json
from hashlib import sha256

import langsmith
import pyarrow as pa
import pyarrow.parquet as pq

from goldgate.api.datasets import Datasets, Example, Examples
from goldgate.tables.catalog import code_digest
from goldgate.tables.store import TableStore

LARGE = 1_000
"""Up to this many examples, reading them all takes ten requests and assumes nothing."""

# Kept among the builds, so that `forget` discards it with them.
_FOLDER = "dataset_listing"


class RememberedDatasets(Datasets):
    """With `is_trusted` off, as in an audit, every listing is read whole and then remembered."""

    def __init__(self, client: langsmith.Client, store: TableStore, *, is_trusted: bool) -> None:
        super().__init__(client)
        self._store = store
        self._is_trusted = is_trusted
        self._listed: dict[str, tuple[str, Examples]] = {}

    def examples(self, dataset_id: str, as_of: str | None = None) -> Examples:
        if not (as_of := as_of or self.version(dataset_id)):
            return {}
        known = self._recall(dataset_id) if self._is_trusted else None
        found = self._since(dataset_id, *known, as_of) if known else None
        if found is None:
            found = super().examples(dataset_id, as_of)
        if (known or len(found) > LARGE) and known != (as_of, found):
            self._remember(dataset_id, as_of, found)
        return found

    def _since(self, dataset_id: str, then: str, earlier: Examples, now: str) -> Examples | None:
        """None if the changes do not add up, as they might not after a hard delete."""
        changed = self.changed_ids(dataset_id, then, now) if then != now else set()
        if changed is None:
            return None
        found = {id_: example for id_, example in earlier.items() if id_ not in changed}
        found |= self.by_id(dataset_id, sorted(changed), now)
        return found if len(found) == self.count(dataset_id, now) else None

    def _recall(self, dataset_id: str) -> tuple[str, Examples] | None:
        if dataset_id in self._listed:
            return self._listed[dataset_id]
        if path := self._store.newest(_FOLDER, _recipe(dataset_id)):
            stored = pq.read_table(path)
            examples = {
                id_: Example(**fields | {"splits": frozenset(fields["splits"])})
                for page in stored["examples"].to_pylist()
                for id_, fields in json.loads(page)
            }
            self._listed[dataset_id] = stored.schema.metadata[b"as_of"].decode(), examples
        return self._listed.get(dataset_id)

    def _remember(self, dataset_id: str, as_of: str, examples: Examples) -> None:
        self._listed[dataset_id] = as_of, examples
        rows = [(id_, vars(each)) for id_, each in examples.items()]
        pages = [
            json.dumps(rows[at : at + LARGE], default=sorted) for at in range(0, len(rows), LARGE)
        ]
        draft = self._store.draft(_FOLDER)
        pq.write_table(pa.table({"examples": pages}, metadata={"as_of": as_of}), draft)
        version = sha256(as_of.encode()).hexdigest()[:16]
        self._store.accept(draft, self._store.path(_FOLDER, _recipe(dataset_id), version))


def _recipe(dataset_id: str) -> str:
    """Another release may lay its listing out differently, and so makes its own."""
    return f"{dataset_id}.{code_digest()[:16]}"
