"""The steps that take approved examples out of the lake."""

from goldgate.datasets.adoption import read_adopted
from goldgate.datasets.exports import ExportsHeld, write_exports
from goldgate.datasets.guard import APPLIED
from goldgate.datasets.publication import WRITTEN_BY_PUBLISHING, publish
from goldgate.reviews.rereading import REREAD
from goldgate.steps import Checked, Phase, Result, Run, reader, step

REMOVALS_CHECK = "removals_are_confirmed"
CONFIRMATION = {
    "confirm_removals": "Go ahead even if over a tenth of the examples would be removed."
}

raw_curated = reader("raw_curated", read_adopted, "raw_projects")


@step(
    Phase.WRITE,
    after=["examples", "decisions"],
    writes=[*REREAD, *WRITTEN_BY_PUBLISHING],
    checks={REMOVALS_CHECK: "Over a tenth of the dataset is removed only when someone confirms."},
)
def golden_dataset(run: Run) -> Result:
    """The regression dataset in LangSmith, verified and tagged `latest-approved`."""
    outcome = publish(run.project) if run.project.policy.write else None
    halt = outcome.halt if outcome else None
    return Result(
        outcome.counts() if outcome else {"skipped": "The policy has `write: false`."},
        {REMOVALS_CHECK: Checked(not halt, description=halt)},
    )


@step(
    after=["examples", "decisions"],
    writes=[APPLIED],
    checks={REMOVALS_CHECK: "Over a tenth of the examples go only when someone confirms."},
    options=CONFIRMATION,
)
def exports(run: Run) -> Result:
    """The approved examples, tagged by split, also as chat messages and preference pairs."""
    try:
        folder = write_exports(run.project, is_confirmed="confirm_removals" in run.options)
    except ExportsHeld as held:
        return Result(checks={REMOVALS_CHECK: Checked(False, description=str(held))})
    rows = run.project.tables.value("select count(*) from examples")
    return Result({"dagster/row_count": rows, "path": folder}, {REMOVALS_CHECK: Checked(True)})
