"""Finds Goldgate's own datasets, whatever they or their project are called now."""

from dataclasses import dataclass

from goldgate.api.datasets import Datasets
from goldgate.lake.loading import store
from goldgate.policy import Policy
from goldgate.project import Project

FOLLOWED = "raw_datasets"


@dataclass(frozen=True)
class OwnDataset:
    name: str
    purpose: str
    description: str = ""

    def find(self, project: Project) -> str | None:
        """Anyone else's dataset of this name is refused."""
        datasets = Datasets(project.api.client)
        return self._followed(project) or datasets.find_own(
            self.name, *owners(project, self.purpose)
        )

    def find_to_read(self, project: Project) -> str | None:
        """For readers, such as CI, whose lake may never have seen the dataset."""
        datasets = Datasets(project.api.client)
        if found := self._followed(project) or datasets.find(self.name):
            return found
        return datasets.created_as(self.name, self.owner(project.policy))

    def ensure(self, project: Project, found: str | None = None) -> str:
        """`found` is what `find` has just given, if the caller has that."""
        datasets, owner = Datasets(project.api.client), self.owner(project.policy)
        dataset_id = (
            found or self.find(project) or datasets.ensure_own(self.name, owner, self.description)
        )
        self.follow(project, dataset_id)
        return dataset_id

    def follow(self, project: Project, dataset_id: str) -> None:
        known = project.tables.rows(
            f"select id, owner, asked_name, current_name from live({FOLLOWED}) where id = $id",
            id=dataset_id,
        )
        row = {
            "id": dataset_id,
            "owner": known[0]["owner"] if known else self.owner(project.policy),
            "asked_name": self.name,
            "current_name": Datasets(project.api.client).name_of(dataset_id),
        }
        if [row] != known:
            store(project.tables, FOLLOWED, [row])

    def owner(self, policy: Policy) -> str:
        return f"{policy.project}/{self.purpose}"

    def _followed(self, project: Project) -> str | None:
        # A default name begins with the project's, and so changes when that does.
        rest = self.name.removeprefix(project.policy.project)
        formerly = [name + rest for name in project_names(project) if rest != self.name]
        ids = project.tables.value(
            f"select list(id order by observed_at desc) from live({FOLLOWED}) "
            "where ends_with(owner, $purpose) and list_contains($names, asked_name)",
            purpose=f"/{self.purpose}",
            names=[self.name, *formerly],
        )
        return next(filter(Datasets(project.api.client).name_of, ids or ()), None)


def regression_dataset(policy: Policy) -> OwnDataset:
    return OwnDataset(
        policy.dataset.name_for(policy.project),
        "regression",
        "Approved examples, kept by Goldgate. Read the tag latest-approved. Edits are undone.",
    )


def quarantine_dataset(policy: Policy) -> OwnDataset:
    name = regression_dataset(policy).name
    return OwnDataset(
        f"{name}-quarantine",
        "quarantine",
        f"Examples that Goldgate removed from {name}, as they had no approval.",
    )


def project_names(project: Project) -> list[str]:
    """Every name that the project is known to have had."""
    former = project.tables.value(
        "select list(name) from (select name from raw_projects "
        f"union select regexp_replace(owner, '/[^/]*$', '') from {FOLLOWED})"
    )
    return sorted({project.policy.project, *(former or ())})


def owners(project: Project, purpose: str) -> list[str]:
    return [f"{name}/{purpose}" for name in project_names(project)]


def ever_written(project: Project) -> list[str]:
    """The ids of all this project's datasets that hold examples, and that LangSmith still has."""
    datasets = Datasets(project.api.client)
    marked = {
        dataset_id
        for purpose in ("regression", "quarantine", "judge", "backtest")
        for owner in owners(project, purpose)
        for dataset_id in datasets.all_own(owner)
    }
    followed = set(project.tables.value(f"select list(id) from {FOLLOWED}") or ())
    return sorted(marked.union(filter(datasets.name_of, followed - marked)))
