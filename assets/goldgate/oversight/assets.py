"""The steps that audit the dataset, and erase payloads that are no longer needed."""

from goldgate.datasets.assets import CONFIRMATION, publication_figures
from goldgate.datasets.findings import Finding
from goldgate.datasets.publication import LOCK, WRITTEN_BY_PUBLISHING
from goldgate.oversight.audit import audit
from goldgate.oversight.exposure import search_if_redaction_changed
from goldgate.oversight.retention import expire_payloads
from goldgate.reviews.rereading import READ_WITH_ITEMS, REREAD
from goldgate.steps import Checked, Phase, Result, Run, listing, read_only, skipped, step
from goldgate.tables.checks import blame

AUDIT_CHECK = "no_finding_stands"
_ADVICE = "With `write: true` in the policy, `goldgate audit` repairs them."
_DONE = {"restore": "restored", "quarantine": "moved to quarantine"}
_MOST_FINDINGS_LISTED = 2_000


@step(Phase.TIDY, after=["examples", "judge_labels"], writes=["raw_payloads"])
def payload_expiry(run: Run) -> Result:
    """Blanks old payloads that back no example, judge label or open review."""
    with run.project.exclusive(LOCK):  # Erasing rows would clash with compacting their files.
        return Result({"expired": expire_payloads(run.project)})


@step(Phase.WRITE, after=["golden_dataset"], writes=["raw_exposures"], skip_if=[read_only])
def exposure_search(run: Run) -> Result:
    """When redaction has changed, looks in earlier dataset versions for what it now finds."""
    if found := search_if_redaction_changed(run.project):
        return Result({"exposures": len(found.exposures)})
    return skipped("Redaction has not changed.")


@step(
    Phase.WRITE,
    after=["golden_dataset"],
    writes=[
        *(*REREAD, *READ_WITH_ITEMS, *WRITTEN_BY_PUBLISHING),
        *("raw_projects", "raw_feedback_configs", "raw_rules", "raw_queues", "raw_curated"),
        "raw_audits",
    ],
    checks={AUDIT_CHECK: "Whatever the audit finds is repaired."},
    options=CONFIRMATION,
    on_demand=True,
)
def dataset_audit(run: Run) -> Result:
    """Compares every live example with freshly read feedback, and repairs what differs."""
    outcome = audit(run.project, is_confirmed="confirm_removals" in run.options)
    standing = sorted({each.example_id for each in outcome.findings if not each.is_repaired})
    failure = outcome.halt or (blame(standing, _ADVICE) if standing else None)
    check = Checked(not standing, description=failure, metadata={"failing_ids": standing[:20]})
    rows = list(map(_as_row, outcome.findings))
    findings = listing("finding_list", rows, _MOST_FINDINGS_LISTED, "audit_findings")
    figures = publication_figures(outcome) | {"checked": len(outcome.comparison.observed.live)}
    return Result(figures | findings, {AUDIT_CHECK: check}, outcome.halt)


def _as_row(finding: Finding) -> dict[str, str | None]:
    undone = "waits for confirmation" if finding.needs_confirmation else "not repaired"
    return {
        "found": finding.kind,
        "outcome": _DONE[finding.action] if finding.is_repaired else undone,
        "example_id": finding.example_id,
        "dataset": finding.dataset,
    }
