"""Erases from every dataset version the examples that once held what redaction now finds.

LangSmith cannot delete a version. It can only erase an example from all of them, and its id stays
taken. So an example that is still in use is first copied to a new id.
"""

from goldgate.api.datasets import Datasets, batches
from goldgate.datasets import publication
from goldgate.errors import GoldgateError, UsageError
from goldgate.mirror.identity import next_generation
from goldgate.mirror.writing import create
from goldgate.oversight.exposure import Search, redacted_again, search
from goldgate.project import Project
from goldgate.tables.warehouse import write_warehouse


def purge(project: Project) -> tuple[int, Search]:
    """How many examples were erased, and what is left."""
    if not project.policy.write:
        raise UsageError("Purging changes LangSmith, so it needs `write: true` in the policy.")
    project.lake.storage.require_home()
    _publish(project)
    with project.exclusive(publication.LOCK), project.exclusive("judge_dataset_writes"):
        exposed = search(project).examples
        for dataset_id, ids in exposed.items():
            _replace(project, dataset_id, sorted(ids))
    _publish(project)
    left = search(project)
    write_warehouse(project.tables, keeps_previous=False)
    return sum(map(len, exposed.values())), left


def _publish(project: Project) -> None:
    if halt := publication.publish(project).halt:
        raise GoldgateError(halt)


def _replace(project: Project, dataset_id: str, ids: list[str]) -> None:
    datasets = Datasets(project.api.client)
    latest, tags = datasets.versions(dataset_id).popitem()
    live = redacted_again(project, datasets.by_id(dataset_id, ids, latest))
    for batch in batches((next_generation(id_), example) for id_, example, _ in live):
        create(datasets, dataset_id, batch)

    def move_tags() -> None:
        for tag in set(tags) - {"latest"}:
            datasets.tag(dataset_id, tag, datasets.version(dataset_id) or latest)

    move_tags()  # First too, so that a purge that is cut off leaves no tag short of examples.
    datasets.erase(ids)
    move_tags()
