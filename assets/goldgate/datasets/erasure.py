"""Erases forgotten runs from every version of Goldgate's datasets."""

from goldgate.api.datasets import Datasets
from goldgate.lake.loading import store
from goldgate.mirror.difference import named_run
from goldgate.mirror.identity import example_id
from goldgate.project import Project

_PURPOSES = ("regression", "quarantine", "judge", "backtest")
# Removed examples cannot be listed, but their ids can be worked out.
_GENERATIONS = 32


def awaiting_erasure(project: Project) -> list[str]:
    runs = project.tables.value("select list(id) from live(raw_forgotten) where awaits_langsmith")
    return sorted(runs or ())


def erase_from_langsmith(project: Project, datasets: Datasets) -> None:
    if not (runs := set(awaiting_erasure(project))):
        return
    for purpose in _PURPOSES:
        for dataset_id in datasets.all_own(f"{project.policy.project}/{purpose}"):
            ids = {example_id(dataset_id, run, n) for run in runs for n in range(_GENERATIONS)}
            ids |= {i for i, live in datasets.stream(dataset_id) if named_run(live) in runs}
            datasets.erase(sorted(ids))
    store(project.tables, "raw_forgotten", ({"id": run, "awaits_langsmith": False} for run in runs))
