"""The step that asks a model why runs failed."""

from goldgate.quality.labelling import label_failures
from goldgate.steps import Phase, Result, Run, skipped, step


# As a write, it holds up no table when the model cannot be reached.
@step(
    Phase.WRITE,
    after=["failed_runs", "calibration_sample"],
    writes=["raw_failure_labels"],
    is_local=True,
)
def failure_labels(run: Run) -> Result:
    """Model-labelled failure modes, for the failed runs that have notes and no reviewer's label."""
    if not (run.project.policy.failure_modes and run.project.policy.judge.model):
        return skipped("It needs `failure_modes` and `judge.model` in the policy.")
    return Result({"labelled": label_failures(run.project)})
