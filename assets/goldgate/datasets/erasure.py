"""Erases forgotten runs from every version of Goldgate's datasets, and reads back that it has."""

from collections.abc import Collection, Iterator
from itertools import takewhile

from goldgate.api.datasets import Datasets
from goldgate.errors import GoldgateError
from goldgate.lake.loading import store
from goldgate.mirror.difference import named_run
from goldgate.mirror.identity import example_id, is_run_id
from goldgate.mirror.owned import ever_written
from goldgate.project import Project

# Removed examples cannot be listed, but their ids can be worked out.
_GENERATIONS = 32


def awaiting_erasure(project: Project) -> list[str]:
    runs = project.tables.value("select list(id) from live(raw_forgotten) where awaits_langsmith")
    return sorted(runs or ())


def past_examples(project: Project, run_id: str) -> list[str]:
    """The ids that the run's examples have had, for a run that this lake has never seen."""
    datasets = Datasets(project.api.client)
    return [
        id_
        for dataset_id in ever_written(project)
        for id_ in _generations(dataset_id, run_id)
        if any(datasets.versions_of(dataset_id, id_))
    ]


def erase_from_langsmith(project: Project, datasets: Datasets) -> None:
    """The runs stay due unless this ends well."""
    if not (runs := set(awaiting_erasure(project))):
        return
    _ = project.id  # With another workspace's API key, finding no datasets would prove nothing.
    dataset_ids = ever_written(project)
    named = {id_ for dataset_id in dataset_ids for id_ in _naming(datasets, dataset_id, runs)}
    possible = {id_ for each in dataset_ids for run in runs for id_ in _generations(each, run)}
    datasets.erase(sorted(named | possible))
    # An example may have skipped a generation, so the ids that the lake noted count too.
    noted = possible.intersection(project.tables.value("select list(id) from raw_forgotten"))
    used = named.union(noted, *(_in_use(datasets, each, runs) for each in dataset_ids))
    for dataset_id in dataset_ids:
        # A copy in quarantine is keyed by the example that it was made from.
        copies = _in_use(datasets, dataset_id, used)
        datasets.erase(sorted(copies))
        if n_left := sum(_is_readable(datasets, dataset_id, id_) for id_ in used | copies):
            raise GoldgateError(
                f"LangSmith took the request to erase, but still shows {n_left} of the examples in "
                f"a version of the dataset {datasets.name_of(dataset_id)!r}. They stay due, and "
                "each run tries again."
            )
    store(project.tables, "raw_forgotten", ({"id": run, "awaits_langsmith": False} for run in runs))


def _naming(datasets: Datasets, dataset_id: str, runs: Collection[str]) -> Iterator[str]:
    for id_, example in datasets.stream(dataset_id):
        if named_run(example) in runs:
            yield id_
            if is_run_id(original := example.metadata.get("quarantined_example")):
                yield str(original)


def _generations(dataset_id: str, key: str) -> list[str]:
    return [example_id(dataset_id, key, number) for number in range(_GENERATIONS)]


def _in_use(datasets: Datasets, dataset_id: str, keys: Collection[str]) -> set[str]:
    """The ids that those keys have had, up to the first generation that was never used."""
    return {
        id_
        for key in keys
        for id_ in takewhile(
            lambda each: any(datasets.versions_of(dataset_id, each)), _generations(dataset_id, key)
        )
    }


def _is_readable(datasets: Datasets, dataset_id: str, id_: str) -> bool:
    return any(
        example.inputs or example.outputs
        for version in datasets.versions_of(dataset_id, id_)
        for _, example in datasets.by_id(dataset_id, [id_], version)
    )
