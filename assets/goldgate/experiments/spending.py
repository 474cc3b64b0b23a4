"""What an experiment's runs spent on models. It is read from LangSmith, which has the prices."""

from typing import NamedTuple

from goldgate.api import experiments as api
from goldgate.experiments.results import Experiment
from goldgate.project import Project


class Spending(NamedTuple):
    """The mean of a run. None where no trace gives it."""

    tokens: float | None = None
    dollars: float | None = None


def spending(project: Project, experiment: Experiment) -> Spending:
    is_local = "select is_local from live(raw_experiments) where id = $id"
    if project.tables.value(is_local, id=experiment.id):
        return Spending()
    runs = api.model_runs(project.api, experiment.id, experiment.started_at)
    totals = (
        sum(float(run.get(field) or 0) for run in runs) for field in ("total_tokens", "total_cost")
    )
    return Spending(*(total / len(experiment.results) if total else None for total in totals))
