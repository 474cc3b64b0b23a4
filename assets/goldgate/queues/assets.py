"""The steps that write to queues and tell people."""

from goldgate.ingest.workspace import read_feedback_configs, read_queues
from goldgate.queues.alerting import report_findings
from goldgate.queues.routing import apply_routing
from goldgate.queues.setup import apply_setup, plan_setup
from goldgate.steps import Checked, Phase, Result, Run, step

_SIGNALS = ("stg_assignments", "runs", "feedback", "judge_scores", "trajectory_checks")
_FINDINGS = ("queue_health", "judge_drift", "audit_findings")
_NO_CONFLICTS = "configs_match_the_rubric"


@step(
    Phase.SETUP,
    after=["raw_queues", "raw_feedback_configs"],
    writes=["raw_queues", "raw_feedback_configs"],
    checks={_NO_CONFLICTS: "Each key has one scale, here and in LangSmith. See `goldgate plan`."},
)
def queue_setup(run: Run) -> Result:
    """LangSmith's feedback configs and queues, as the policy describes them."""
    project = run.project
    with project.exclusive("queues_writes"):
        changes = plan_setup(project.api, project.policy)
        conflicts = [each.change.target for each in changes if not each.request]
        n_changes = len(changes) - len(conflicts)
        if project.policy.write and n_changes:
            apply_setup(project.api, changes)
            read_feedback_configs(project)
            read_queues(project)
    return Result(
        {"changes_made" if project.policy.write else "changes_pending": n_changes},
        {_NO_CONFLICTS: Checked(not conflicts, is_error=False, metadata={"keys": conflicts})},
    )


@step(Phase.WRITE, after=[*_SIGNALS, "paces"], writes=["raw_draws", "raw_queueings"])
def routing(run: Run) -> Result:
    """Recent runs, sent to the queues that have a `route` or a `sample_rate`."""
    is_live = run.project.policy.write and not run.is_backfill
    added = apply_routing(run.project) if is_live else {}
    return Result({"items_added": sum(added.values()), "by_queue": added})


@step(after=[*_SIGNALS, *_FINDINGS, "review_outcomes"], writes=["raw_alerts"])
def alerts(run: Run) -> Result:
    """Messages about what has started or cleared since the last run."""
    return Result({} if run.is_backfill else vars(report_findings(run.project)))


@step(after=["dataset_audit", "audit_findings"], writes=["raw_alerts"], on_demand=True)
def audit_alert(run: Run) -> Result:
    """Messages about an audit's findings. Other alerts need the daily job's fresh runs."""
    return Result(vars(report_findings(run.project, ["audit_findings"])))
