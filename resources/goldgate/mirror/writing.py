"""Applies a difference to a dataset, in a way that is safe to interrupt and to repeat."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from goldgate.api.datasets import Datasets, Example, Examples, IdTakenError, RefusedError, batches
from goldgate.errors import GoldgateError
from goldgate.mirror.difference import Difference, Outlines, Wanted, difference
from goldgate.mirror.identity import example_id, next_generation
from goldgate.mirror.listing import Listing
from goldgate.tables.streaming import release_memory

APPROVED_TAG = "latest-approved"
_MAX_GENERATIONS = 200


@dataclass(frozen=True)
class Written:
    """A dataset as it was read back."""

    version: str | None
    live: Outlines
    refused: dict[str, RefusedError]
    """By natural key, the examples that LangSmith would not take."""
    altered: set[str]
    """The natural keys of those that it takes, and gives back changed."""

    @property
    def reasons(self) -> dict[str, str]:
        """By natural key, why each of those is not in the dataset as it should be."""
        altered = dict.fromkeys(self.altered, "LangSmith does not store its example as it is sent.")
        return altered | {
            key: f"LangSmith refused its example, with status {refusal.status}."
            for key, refusal in self.refused.items()
        }


def mirror(datasets: Datasets, dataset_id: str, examples: Mapping[str, Example], tag: str) -> None:
    """Makes the dataset equal to `examples`, and tags it. A repeat writes nothing."""
    wanted = Wanted.of(examples)
    listing = Listing(datasets, wanted.own_keys)
    changes = difference(dataset_id, wanted.outlines, listing.latest(dataset_id)[1])
    written = write(listing, dataset_id, wanted, changes)
    for refusal in written.refused.values():
        raise refusal
    verify_and_tag(datasets, dataset_id, wanted, written, tag)


def write(listing: Listing, dataset_id: str, wanted: Wanted, changes: Difference) -> Written:
    """Removals go first, so that an interruption leaves nothing unapproved behind."""
    datasets = listing.datasets
    datasets.delete(changes.remove)
    refused = _update(datasets, dataset_id, wanted, changes.update)
    refused |= add(datasets, dataset_id, wanted.load(changes.create))
    version, live = listing.latest(dataset_id)
    sent = {key: wanted.outlines[key] for key in changes.keys_to_write - refused.keys()}
    # Once may be someone's edit. Twice is the server's doing.
    if differing := difference(dataset_id, sent, live).update:
        refused |= _update(datasets, dataset_id, wanted, differing)
        version, live = listing.latest(dataset_id)
        differing = difference(dataset_id, sent, live).update
    return Written(version, live, refused, {*differing.values()} - refused.keys())


def add(
    datasets: Datasets, dataset_id: str, examples: Iterable[tuple[str, Example]]
) -> dict[str, RefusedError]:
    """Creates those that are not live already. Returns the refusals, by natural key."""
    send = partial(_create, datasets, dataset_id)
    return {key: why for batch in batches(examples) for key, why in _isolated(send, batch).items()}


def verify_and_tag(
    datasets: Datasets, dataset_id: str, wanted: Wanted, written: Written, tag: str
) -> None:
    """Moves the tag only to a version that is exactly `wanted`."""
    if left := difference(dataset_id, wanted.outlines, written.live):
        raise GoldgateError(
            f"{len(left)} examples differ from what was just written, so the tag {tag!r} was not "
            "moved. Someone may be editing the dataset. Run again."
        )
    if written.version and datasets.version(dataset_id, tag) != written.version:
        datasets.tag(dataset_id, tag, written.version)


def _update(
    datasets: Datasets, dataset_id: str, wanted: Wanted, keys_by_id: Mapping[str, str]
) -> dict[str, RefusedError]:
    ids = {key: id_ for id_, key in keys_by_id.items()}

    def send(batch: Examples) -> None:
        datasets.update(dataset_id, {ids[key]: example for key, example in batch.items()})

    portions = batches(wanted.load(ids), limit=len(ids))  # Each request makes a version.
    return {key: why for batch in portions for key, why in _isolated(send, batch).items()}


def _isolated(send: Callable[[Examples], None], batch: Examples) -> dict[str, RefusedError]:
    """A refusal names no example, so the batch is halved until the ones at fault stand alone."""
    release_memory()
    try:
        send(batch)
    except RefusedError as refusal:
        if len(batch) == 1:
            # Its traceback would keep the content in memory.
            return dict.fromkeys(batch, RefusedError(str(refusal), refusal.status))
    else:
        return {}
    pairs, middle = list(batch.items()), len(batch) // 2
    return _isolated(send, dict(pairs[:middle])) | _isolated(send, dict(pairs[middle:]))


def _create(datasets: Datasets, dataset_id: str, by_key: Examples) -> None:
    create(
        datasets, dataset_id, {example_id(dataset_id, key): each for key, each in by_key.items()}
    )


def create(datasets: Datasets, dataset_id: str, batch: Examples) -> None:
    """Each under its id or, where a removed example took that, a later generation."""
    for _ in range(_MAX_GENERATIONS):
        if not batch:
            return None
        try:
            return datasets.create(dataset_id, batch)
        except IdTakenError:
            # The error does not say which id is taken. Live ids are from our earlier attempt; all
            # others move to their next generation, as skipping one is harmless.
            live = datasets.live_ids(dataset_id, list(batch))
            batch = {next_generation(id_): each for id_, each in batch.items() if id_ not in live}
    raise GoldgateError("LangSmith refuses every new example id. Try a new dataset name.")
