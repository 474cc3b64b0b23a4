"""The steps that take approved examples out of the lake."""

from goldgate.datasets.exports import write_exports
from goldgate.datasets.publication import WRITTEN_BY_PUBLISHING, publish
from goldgate.reviews.rereading import REREAD
from goldgate.steps import Checked, Phase, Result, Run, step

REMOVALS_CHECK = "removals_are_confirmed"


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


@step(after=["examples", "decisions"])
def exports(run: Run) -> Result:
    """The approved examples, tagged by split, as Parquet and JSON Lines with a manifest."""
    folder = write_exports(run.project)
    rows = run.project.tables.value("select count(*) from examples")
    return Result({"dagster/row_count": rows, "path": folder})
