"""Takes in a dataset that a team already has, and follows it. The source is only ever read."""

from goldgate.api.datasets import Datasets, batches
from goldgate.errors import UsageError, suggest
from goldgate.lake.loading import Counts, Load, store, tombstone
from goldgate.mirror.custody import require_custody
from goldgate.mirror.difference import named_run
from goldgate.mirror.owned import regression_dataset
from goldgate.project import Project

_ADOPTIONS, _CURATED = "raw_adoptions", "raw_curated"


def adopt(project: Project, name: str, vouched_by: str, *, is_synthetic: bool = False) -> str:
    """Returns the dataset's id. Adopting it again replaces who vouches for it."""
    datasets = Datasets(project.api.client)
    if not (dataset_id := datasets.find(name)):
        raise UsageError(f"LangSmith has no dataset {name!r}. {suggest(name, datasets.names())}")
    if datasets.is_goldgates(name):
        raise UsageError(f"Goldgate itself writes {name!r}, so there is nothing to adopt.")
    if name == regression_dataset(project.policy).name:
        raise UsageError(
            f"{name!r} is also where the policy publishes, and an adopted dataset is never "
            "changed. Set dataset.name to an unused name first."
        )
    require_custody(project)
    origin = "synthetic" if is_synthetic else "curated"
    row = {"id": dataset_id, "name": name, "origin": origin, "vouched_by": vouched_by}
    store(project.tables, _ADOPTIONS, [row])
    read_adopted(project)
    return dataset_id


def release(project: Project, name: str) -> None:
    adopted = dict(project.tables.query(f"select name, id from live({_ADOPTIONS})").fetchall())
    if name not in adopted:
        raise UsageError(f"No dataset was adopted as {name!r}. {suggest(name, adopted)}")
    require_custody(project)
    tombstone(project.tables, _ADOPTIONS, [adopted[name]])


def read_adopted(project: Project) -> Counts:
    ids = project.tables.value(f"select list(id order by id) from live({_ADOPTIONS})") or ()
    return sum((_read(project, dataset_id) for dataset_id in ids), Counts())


def _read(project: Project, dataset_id: str) -> Counts:
    datasets, tables = Datasets(project.api.client), project.tables
    # A dataset that is deleted whole has been retired. That says nothing against its examples.
    if not (version := datasets.version(dataset_id)):
        return Counts()
    pages = (
        [
            vars(each)
            | {
                "id": id_,
                "dataset_id": dataset_id,
                "source_run_id": named_run(each),
                "splits": None,
            }
            for id_, each in batch.items()
        ]
        for batch in batches(datasets.stream(dataset_id, version))
    )
    with Load(tables, _CURATED) as loading:
        loading.add_pages(pages)
        loading.flush()
        gone = tables.value(
            f"select list(id) from live({_CURATED}) anti join {loading.seen} using (id) "
            "where dataset_id = $dataset_id",
            dataset_id=dataset_id,
        )
        tombstone(tables, _CURATED, gone or [])
    return loading.counts + Counts(deleted=len(gone or ()))
