"""The steps that take approved examples out of the lake, and keep the dataset honest."""

from goldgate.datasets.adjudication import send_to_leads
from goldgate.datasets.audit import audit
from goldgate.datasets.exports import write_exports
from goldgate.datasets.publication import LOCK, Outcome, publish
from goldgate.datasets.rereading import REREAD, read_decisions
from goldgate.datasets.rereview import send_back
from goldgate.datasets.retention import expire_payloads
from goldgate.ingest.runs import BESIDE_PAYLOADS
from goldgate.steps import Checked, Phase, Result, Run, reader, step

AUDIT_CHECK = "no_finding_stands"
REMOVALS_CHECK = "removals_are_confirmed"

_PUBLISHED = (
    "raw_publications",
    "raw_findings",
    "raw_export_marks",
    "raw_forgotten",
    "raw_refusals",
)
_REVIEWED = ("raw_members", "raw_queue_items", "raw_payloads", *BESIDE_PAYLOADS)

decisions = reader(
    "decisions",
    read_decisions,
    "raw_queues",
    writes=[*REREAD, *_REVIEWED],
    on_demand=True,
    about="Reads just the finals and the newly completed reviews, between daily runs.",
)


@step(
    Phase.WRITE,
    after=["examples", "decisions"],
    writes=[*REREAD, *_PUBLISHED],
    checks={REMOVALS_CHECK: "Over a tenth of the dataset is removed only when someone confirms."},
)
def golden_dataset(run: Run) -> Result:
    """The regression dataset in LangSmith, verified and tagged `latest-approved`."""
    outcome = publish(run.project) if run.project.policy.write else None
    halt = outcome.halt if outcome else None
    return Result(
        _counts(outcome) if outcome else {"skipped": "The policy has `write: false`."},
        {REMOVALS_CHECK: Checked(not halt, description=halt)},
    )


@step(after=["examples", "decisions"])
def exports(run: Run) -> Result:
    """The approved examples, tagged by split, as Parquet and JSON Lines with a manifest."""
    folder = write_exports(run.project)
    rows = run.project.tables.value("select count(*) from examples")
    return Result({"dagster/row_count": rows, "path": folder})


@step(
    Phase.WRITE,
    after=["review_states", "decisions"],
    writes=[*REREAD, "raw_queueings", "raw_queue_items"],
)
def adjudication(run: Run) -> Result:
    """Queues disputed and failing runs for the leads, and any re-review that is still unqueued."""
    if not run.project.policy.write or run.is_backfill:
        return Result({"queued": 0})
    send_back(run.project)
    return Result({"queued": send_to_leads(run.project)})


@step(Phase.TIDY, after=["examples", "judge_labels"], writes=["raw_payloads"])
def payload_expiry(run: Run) -> Result:
    """Blanks old payloads that back no example, judge label or open review."""
    with run.project.exclusive(LOCK):  # Erasing rows would clash with compacting their files.
        return Result({"expired": expire_payloads(run.project)})


@step(
    Phase.WRITE,
    after=["golden_dataset"],
    writes=[
        *(*REREAD, *_REVIEWED, *_PUBLISHED),
        *("raw_projects", "raw_feedback_configs", "raw_rules", "raw_queues"),
    ],
    checks={AUDIT_CHECK: "Whatever the audit finds is repaired."},
    options={"confirm_removals": "Go ahead even if over a tenth of the dataset would be removed."},
    on_demand=True,
)
def dataset_audit(run: Run) -> Result:
    """Compares every live example with freshly read feedback, and repairs what differs."""
    outcome = audit(run.project, is_confirmed="confirm_removals" in run.options)
    standing = sorted({each.example_id for each in outcome.findings if not each.is_repaired})
    check = Checked(not standing, description=outcome.halt, metadata={"failing_ids": standing[:20]})
    return Result(_counts(outcome), {AUDIT_CHECK: check})


def _counts(outcome: Outcome) -> dict[str, int]:
    changes = outcome.survey.changes
    written = {"added": changes.create, "updated": changes.update, "removed": changes.remove}
    return {
        "findings": len(outcome.findings),
        **{name: len(examples) if outcome.is_written else 0 for name, examples in written.items()},
    }
