"""The assets that write to queues and tell people."""

from collections.abc import Iterator

import dagster as dg

from goldgate.graph import ProjectResource, asset_key, asset_options
from goldgate.queues.setup import apply_setup, plan_setup

GROUP = "queues"

_NO_CONFLICTS = dg.AssetCheckSpec(
    "configs_match_the_rubric",
    asset=asset_key("queue_setup"),
    description="These keys have another scale in LangSmith. `goldgate plan` shows both.",
)


@dg.asset(**asset_options("queue_setup", GROUP, ["raw_projects"]), check_specs=[_NO_CONFLICTS])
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
