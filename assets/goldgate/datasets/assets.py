"""The assets that take approved examples out of the lake, and keep the dataset honest."""

from collections.abc import Iterator

import dagster as dg

from goldgate.datasets.adjudication import send_to_leads
from goldgate.datasets.audit import audit
from goldgate.datasets.exports import write_exports
from goldgate.datasets.publication import LOCK, Outcome, publish
from goldgate.datasets.rereading import read_decisions
from goldgate.datasets.rereview import send_back
from goldgate.datasets.retention import expire_payloads
from goldgate.graph import AT_HOME, ON_DEMAND, ProjectResource, asset_key, asset_options, explaining
from goldgate.queues.backfills import is_backfill

GROUP = "datasets"
AUDIT_CHECK = "no_finding_stands"
REMOVALS_CHECK = "removals_are_confirmed"


class AuditConfig(dg.Config):
    confirm_removals: bool = False
    """Go ahead even if more than a tenth of the dataset would be removed."""


@dg.asset(**asset_options("decisions", GROUP, ["raw_queues"]), tags=ON_DEMAND)
@explaining
def decisions(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """Reads just the finals and the newly completed reviews, between daily runs."""
    return dg.MaterializeResult(metadata=read_decisions(goldgate).metadata())


@dg.asset(
    **asset_options("golden_dataset", GROUP, ["examples", "decisions"]),
    check_specs=[dg.AssetCheckSpec(REMOVALS_CHECK, asset=asset_key("golden_dataset"))],
)
@explaining
def golden_dataset(goldgate: ProjectResource) -> Iterator[dg.MaterializeResult[None]]:
    """The regression dataset in LangSmith, verified and tagged `latest-approved`."""
    outcome = publish(goldgate) if goldgate.policy.write else None
    halt = outcome.halt if outcome else None
    yield dg.MaterializeResult(
        metadata=_counts(outcome) if outcome else {"skipped": "The policy has `write: false`."},
        check_results=[dg.AssetCheckResult(passed=not halt, description=halt)],
    )


@dg.asset(
    **asset_options("exports", GROUP, ["examples", "golden_dataset", "dataset_audit"]),
    op_tags=AT_HOME,
)
@explaining
def exports(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """The approved examples, tagged by split, as Parquet and JSON Lines with a manifest."""
    folder = write_exports(goldgate)
    rows = goldgate.tables.value("select count(*) from examples")
    return dg.MaterializeResult(
        metadata={"dagster/row_count": rows, "path": dg.MetadataValue.path(folder)}
    )


@dg.asset(**asset_options("adjudication", GROUP, ["review_states", "golden_dataset"]))
@explaining
def adjudication(
    context: dg.AssetExecutionContext, goldgate: ProjectResource
) -> dg.MaterializeResult[None]:
    """Queues disputed and failing runs for the leads, and any re-review that is still unqueued."""
    if not goldgate.policy.write or is_backfill(context):
        return dg.MaterializeResult(metadata={"queued": 0})
    send_back(goldgate)
    return dg.MaterializeResult(metadata={"queued": send_to_leads(goldgate)})


@dg.asset(**asset_options("payload_expiry", GROUP, ["warehouse", "exports", "adjudication"]))
@explaining
def payload_expiry(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """Blanks old payloads that back no example, judge label or open review."""
    with goldgate.exclusive(LOCK):  # Erasing rows would clash with compacting their files.
        return dg.MaterializeResult(metadata={"expired": expire_payloads(goldgate)})


@dg.asset(
    **asset_options("dataset_audit", GROUP, ["golden_dataset"]),
    tags=ON_DEMAND,
    check_specs=[dg.AssetCheckSpec(AUDIT_CHECK, asset=asset_key("dataset_audit"))],
)
@explaining
def dataset_audit(
    goldgate: ProjectResource, config: AuditConfig
) -> Iterator[dg.MaterializeResult[None]]:
    """Compares every live example with freshly read feedback, and repairs what differs."""
    outcome = audit(goldgate, is_confirmed=config.confirm_removals)
    standing = sorted({each.example_id for each in outcome.findings if not each.is_repaired})
    check = dg.AssetCheckResult(
        passed=not standing, description=outcome.halt, metadata={"failing_ids": standing[:20]}
    )
    yield dg.MaterializeResult(metadata=_counts(outcome), check_results=[check])


def _counts(outcome: Outcome) -> dict[str, int]:
    changes = outcome.survey.changes
    written = {"added": changes.create, "updated": changes.update, "removed": changes.remove}
    return {
        "findings": len(outcome.findings),
        **{name: len(examples) if outcome.is_written else 0 for name, examples in written.items()},
    }
