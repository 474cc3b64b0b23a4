"""The steps that audit the dataset, and erase payloads that are no longer needed."""

from goldgate.datasets.assets import CONFIRMATION
from goldgate.datasets.publication import LOCK, WRITTEN_BY_PUBLISHING
from goldgate.oversight.audit import audit
from goldgate.oversight.exposure import search_if_redaction_changed
from goldgate.oversight.retention import expire_payloads
from goldgate.reviews.rereading import READ_WITH_ITEMS, REREAD
from goldgate.steps import Checked, Phase, Result, Run, step

AUDIT_CHECK = "no_finding_stands"


@step(Phase.TIDY, after=["examples", "judge_labels"], writes=["raw_payloads"])
def payload_expiry(run: Run) -> Result:
    """Blanks old payloads that back no example, judge label or open review."""
    with run.project.exclusive(LOCK):  # Erasing rows would clash with compacting their files.
        return Result({"expired": expire_payloads(run.project)})


@step(Phase.WRITE, after=["golden_dataset"], writes=["raw_exposures"])
def exposure_search(run: Run) -> Result:
    """When redaction has changed, looks in earlier dataset versions for what it now finds."""
    found = search_if_redaction_changed(run.project) if run.project.policy.write else None
    return Result({"exposures": len(found.exposures)} if found else {})


@step(
    Phase.WRITE,
    after=["golden_dataset"],
    writes=[
        *(*REREAD, *READ_WITH_ITEMS, *WRITTEN_BY_PUBLISHING),
        *("raw_projects", "raw_feedback_configs", "raw_rules", "raw_queues", "raw_curated"),
    ],
    checks={AUDIT_CHECK: "Whatever the audit finds is repaired."},
    options=CONFIRMATION,
    on_demand=True,
)
def dataset_audit(run: Run) -> Result:
    """Compares every live example with freshly read feedback, and repairs what differs."""
    outcome = audit(run.project, is_confirmed="confirm_removals" in run.options)
    standing = sorted({each.example_id for each in outcome.findings if not each.is_repaired})
    check = Checked(not standing, description=outcome.halt, metadata={"failing_ids": standing[:20]})
    return Result(outcome.counts(), {AUDIT_CHECK: check})
