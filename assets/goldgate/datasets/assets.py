"""The steps that take approved examples out of the lake."""

from typing import Any

from goldgate.datasets.adoption import read_adopted
from goldgate.datasets.exports import ExportsHeld, exported_runs, write_exports
from goldgate.datasets.guard import APPLIED
from goldgate.datasets.publication import WRITTEN_BY_PUBLISHING, Outcome, publish
from goldgate.reviews.rereading import REREAD
from goldgate.steps import Checked, Phase, Result, Run, listing, read_only, reader, step

REMOVALS_CHECK = "removals_are_confirmed"
CONFIRMATION = {
    "confirm_removals": "Go ahead even if over a tenth of the examples would be removed."
}
_MOST_CHANGES_LISTED = 200

raw_curated = reader("raw_curated", read_adopted, "raw_projects")


@step(
    Phase.WRITE,
    after=["examples", "decisions"],
    writes=[*REREAD, *WRITTEN_BY_PUBLISHING],
    checks={REMOVALS_CHECK: "Over a tenth of the dataset is removed only when someone confirms."},
    skip_if=[read_only],
)
def golden_dataset(run: Run) -> Result:
    """The regression dataset in LangSmith, verified and tagged `latest-approved`."""
    outcome = publish(run.project)
    check = Checked(not outcome.halt, description=outcome.halt)
    return Result(publication_figures(outcome), {REMOVALS_CHECK: check}, outcome.halt)


def publication_figures(outcome: Outcome) -> dict[str, Any]:
    """How many examples changed, and which. If nothing was written, which would have."""
    changes, observed = outcome.comparison.changes, outcome.comparison.observed
    changed = [
        *(("removed", observed.source_of(id_), id_) for id_ in changes.remove),
        *(("updated", source, id_) for id_, source in changes.update.items()),
        *(("added", source, None) for source in changes.create),
    ]
    rows = [dict(zip(("change", "source_run_id", "example_id"), c, strict=True)) for c in changed]
    name = "change_list" if outcome.is_written else "unmade_change_list"
    return outcome.counts() | listing(name, rows, _MOST_CHANGES_LISTED, "examples")


@step(
    after=["examples", "decisions"],
    writes=[APPLIED],
    checks={REMOVALS_CHECK: "Over a tenth of the examples go only when someone confirms."},
    options=CONFIRMATION,
    goes_first=True,  # So that the tables which say whether they were held are built only once.
)
def exports(run: Run) -> Result:
    """The approved examples, tagged by split, also as chat messages and preference pairs."""
    before = exported_runs(run.project)
    try:
        folder = write_exports(run.project, is_confirmed="confirm_removals" in run.options)
    except ExportsHeld as held:
        return Result(
            checks={REMOVALS_CHECK: Checked(False, description=str(held))}, halt=str(held)
        )
    after = exported_runs(run.project)
    figures = {"added": len(after - before), "removed": len(before - after), "path": folder}
    return Result({"dagster/row_count": len(after), **figures}, {REMOVALS_CHECK: Checked(True)})
