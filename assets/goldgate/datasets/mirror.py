"""Applies a difference to a dataset, in a way that is safe to interrupt and to repeat."""

from goldgate.api.datasets import Datasets, Examples, IdTakenError, batches
from goldgate.datasets.difference import Difference, Wanted, difference
from goldgate.datasets.identity import example_id, next_generation
from goldgate.errors import GoldgateError

APPROVED_TAG = "latest-approved"
_MAX_GENERATIONS = 200


def add(datasets: Datasets, dataset_id: str, wanted: Wanted) -> None:
    """Creates the examples that are not live already."""
    for batch in batches({example_id(dataset_id, key): each for key, each in wanted.items()}):
        _create(datasets, dataset_id, batch)


def _create(datasets: Datasets, dataset_id: str, batch: Examples) -> None:
    for _ in range(_MAX_GENERATIONS):
        if not batch:
            return None
        try:
            return datasets.create(dataset_id, batch)
        except IdTakenError:
            # The refusal names no id. The live ones are an earlier attempt's, and the rest move
            # on together: a skipped generation costs nothing.
            live = datasets.live_ids(dataset_id, list(batch))
            batch = {next_generation(id_): each for id_, each in batch.items() if id_ not in live}
    raise GoldgateError("LangSmith refuses every new example id. Try a new dataset name.")


def apply(datasets: Datasets, dataset_id: str, changes: Difference) -> None:
    """Removals go first, so that an interruption leaves nothing unapproved behind."""
    datasets.delete(list(changes.remove))
    datasets.update(dataset_id, changes.update)
    add(datasets, dataset_id, changes.create)


def verify_and_tag(datasets: Datasets, dataset_id: str, wanted: Wanted, tag: str) -> Examples:
    """Moves the tag to the latest version if that is exactly `wanted`, and returns its examples."""
    version = datasets.version(dataset_id)
    live = datasets.examples(dataset_id, version) if version else {}
    if left := difference(dataset_id, wanted, live):
        count = len(left.create) + len(left.update) + len(left.remove)
        raise GoldgateError(
            f"{count} examples differ from what was just written, so the tag {tag!r} was not "
            "moved. Someone may be editing the dataset. Run again."
        )
    move_tag(datasets, dataset_id, tag, version)
    return live


def move_tag(datasets: Datasets, dataset_id: str, tag: str, version: str | None) -> None:
    if version and datasets.version(dataset_id, tag) != version:
        datasets.tag(dataset_id, tag, version)


def mirror(datasets: Datasets, dataset_id: str, wanted: Wanted, tag: str) -> Difference:
    """Makes the dataset equal to `wanted`, and tags it. A repeat writes nothing."""
    changes = difference(dataset_id, wanted, datasets.examples(dataset_id))
    apply(datasets, dataset_id, changes)
    verify_and_tag(datasets, dataset_id, wanted, tag)
    return changes
