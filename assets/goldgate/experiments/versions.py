"""A live dataset moves between two experiments. This finds the examples that stayed the same."""

from goldgate.api.datasets import Datasets
from goldgate.errors import UsageError
from goldgate.experiments.results import Experiment, Setup
from goldgate.experiments.suite import UNPUBLISHED, splits_run
from goldgate.mirror.identity import content_hash
from goldgate.project import Project
from goldgate.trajectories.reference import METADATA_KEY


def shared_examples(project: Project, baseline: Experiment, setup: Setup) -> set[str]:
    """The baseline's examples whose inputs and references are the same under `setup`."""
    old, ran = baseline.setup, set(baseline.by_example())
    for what in ("dataset_id", "split"):
        if (before := getattr(old, what)) != (after := getattr(setup, what)):
            raise UsageError(
                f"The baseline {baseline.name} has {what.replace('_', ' ')} {before}, and the "
                f"candidate {after}. Evaluate both on the same dataset and --split."
            )
    if old.dataset_version == setup.dataset_version:
        return ran
    if setup.dataset_id == UNPUBLISHED:
        raise UsageError(f"The baseline {baseline.name} ran other traces. Backtest the same days.")
    same = _contents(project, old).items() & _contents(project, setup).items()
    if not (shared := ran.intersection(id_ for id_, _ in same)):
        raise UsageError(
            f"Every example has changed since the baseline {baseline.name}. Evaluate that again, "
            f"or evaluate the candidate with --dataset-version {old.dataset_version}."
        )
    return shared


def _contents(project: Project, setup: Setup) -> dict[str, str]:
    examples = Datasets(project.api.client).stream(setup.dataset_id, setup.dataset_version)
    return {
        id_: content_hash(each.inputs, each.outputs, each.metadata.get(METADATA_KEY))
        for id_, each in examples
        if each.splits & splits_run(setup.split)
    }
