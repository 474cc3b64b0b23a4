"""The assets that write to queues and tell people."""

from collections.abc import Iterator

import dagster as dg

from goldgate.graph import (
    ON_DEMAND,
    ProjectResource,
    asset_key,
    asset_options,
    assets_behind,
    explaining,
)
from goldgate.queues.alerting import report_findings
from goldgate.queues.backfills import is_backfill
from goldgate.queues.routing import apply_routing
from goldgate.queues.setup import apply_setup, plan_setup

GROUP = "queues"

_SIGNALS = ("stg_assignments", "runs", "feedback", "judge_scores", "trajectory_checks")
_FINDINGS = ("queue_health", "judge_drift", "audit_findings")

_NO_CONFLICTS = dg.AssetCheckSpec(
    "configs_match_the_rubric",
    asset=asset_key("queue_setup"),
    description="These keys have another scale in LangSmith. `goldgate plan` shows both.",
)


@dg.asset(**asset_options("queue_setup", GROUP, ["raw_projects"]), check_specs=[_NO_CONFLICTS])
@explaining
def queue_setup(goldgate: ProjectResource) -> Iterator[dg.MaterializeResult[None]]:
    """LangSmith's feedback configs and queues, as the policy describes them."""
    with goldgate.exclusive("queues_writes"):
        steps = plan_setup(goldgate.api, goldgate.policy)
        if goldgate.policy.write:
            apply_setup(goldgate.api, steps)
    conflicts = [step.change.target for step in steps if not step.request]
    check = dg.AssetCheckResult(
        passed=not conflicts, severity=dg.AssetCheckSeverity.WARN, metadata={"keys": conflicts}
    )
    outcome = "changes_made" if goldgate.policy.write else "changes_pending"
    yield dg.MaterializeResult(
        metadata={outcome: len(steps) - len(conflicts)}, check_results=[check]
    )


@dg.asset(**asset_options("routing", GROUP, assets_behind([*_SIGNALS, "paces"])))
@explaining
def routing(
    context: dg.AssetExecutionContext, goldgate: ProjectResource
) -> dg.MaterializeResult[None]:
    """Recent runs, sent to the queues that have a `route` or a `sample_rate`."""
    is_live = goldgate.policy.write and not is_backfill(context)
    added = apply_routing(goldgate) if is_live else {}
    return dg.MaterializeResult(metadata={"items_added": sum(added.values()), "by_queue": added})


@dg.asset(
    **asset_options("alerts", GROUP, assets_behind([*_SIGNALS, *_FINDINGS, "review_outcomes"]))
)
@explaining
def alerts(
    context: dg.AssetExecutionContext, goldgate: ProjectResource
) -> dg.MaterializeResult[None]:
    """Messages about what has started or cleared since the last run."""
    deliveries = {} if is_backfill(context) else vars(report_findings(goldgate))
    return dg.MaterializeResult(metadata=deliveries)


@dg.asset(**asset_options("audit_alert", GROUP, ["audit_findings"]), tags=ON_DEMAND)
@explaining
def audit_alert(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """Messages about an audit's findings. Other alerts need the daily job's fresh runs."""
    return dg.MaterializeResult(metadata=vars(report_findings(goldgate, ["audit_findings"])))
