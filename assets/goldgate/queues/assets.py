"""The steps that write to queues."""

from collections.abc import Callable

from goldgate.ingest.workspace import followed_queues, read_feedback_configs, read_queues
from goldgate.mirror.custody import require_custody
from goldgate.policy.queues import Queue
from goldgate.queues.adjudication import adjudication_queue, send_to_leads
from goldgate.queues.ageing import send_back_by_age
from goldgate.queues.rereview import send_back
from goldgate.queues.routing import apply_routing
from goldgate.queues.setup import apply_setup, plan_setup
from goldgate.reviews.rereading import REREAD
from goldgate.steps import Checked, Phase, Result, Run, backfill, read_only, skipped, step
from goldgate.tables.checks import blame

SIGNALS = ("stg_assignments", "runs", "feedback", "judge_scores", "trajectory_checks")
_NO_CONFLICTS = "configs_match_the_rubric"
_ADVICE = "`goldgate plan` says how they differ. Match LangSmith in the policy, or use another key."


@step(
    Phase.SETUP,
    after=["raw_queues", "raw_feedback_configs"],
    writes=["raw_queues", "raw_feedback_configs"],
    checks={_NO_CONFLICTS: "Each rubric key has the same scale in the policy and in LangSmith."},
)
def queue_setup(run: Run) -> Result:
    """LangSmith's feedback configs and queues, as the policy describes them."""
    project = run.project
    with project.exclusive("queues_writes"):
        changes = plan_setup(project.api, project.policy, followed_queues(project))
        conflicts = [each.change.target for each in changes if not each.request]
        n_changes = len(changes) - len(conflicts)
        if project.policy.write and n_changes:
            require_custody(project)
            apply_setup(project.api, changes)
            read_feedback_configs(project)
            read_queues(project)
    failure = blame(conflicts, _ADVICE) if conflicts else None
    return Result(
        {"changes_made" if project.policy.write else "changes_pending": n_changes},
        {_NO_CONFLICTS: Checked(not conflicts, is_error=False, description=failure)},
    )


@step(
    Phase.WRITE,
    after=[*SIGNALS, "paces"],
    writes=["raw_draws", "raw_queueings"],
    skip_if=[read_only, backfill],
)
def routing(run: Run) -> Result:
    """Recent runs, sent to the queues that have a `route` or a `sample_rate`."""
    return _route(run, lambda queue: not queue.asks_second_opinions)


@step(
    Phase.WRITE,
    after=["review_outcomes", "decisions"],
    writes=["raw_queueings", "raw_queue_items"],
    goes_first=True,  # A run is asked about before it is published, and not withdrawn afterwards.
    skip_if=[read_only, backfill],
)
def second_opinions(run: Run) -> Result:
    """Doubtful runs that one reviewer has passed, sent to a second."""
    if not any(queue.asks_second_opinions for queue in run.project.policy.queues):
        return skipped("No queue has `route: [second_opinion]`.")
    return _route(run, lambda queue: queue.asks_second_opinions)


def _route(run: Run, only: Callable[[Queue], bool]) -> Result:
    added = apply_routing(run.project, only=only)
    return Result({"items_added": sum(added.values()), "by_queue": added})


@step(
    Phase.WRITE,
    after=["review_states", "decisions"],
    writes=[*REREAD, "raw_queueings", "raw_queue_items"],
    skip_if=[read_only, backfill],
)
def adjudication(run: Run) -> Result:
    """Queues disputed and failing runs for the leads, and any re-review that is still unqueued."""
    send_back(run.project)
    if (queue := adjudication_queue(run.project)) and queue not in followed_queues(run.project):
        return skipped("The adjudication queue is new in the policy. The daily job sets it up.")
    return Result({"queued": send_to_leads(run.project)})


@step(
    Phase.WRITE,
    after=["examples", "paces"],
    writes=[*REREAD, "raw_queueings", "raw_queue_items", "raw_rereviews", "raw_kept_examples"],
    skip_if=[read_only, backfill],
)
def reviews_by_age(run: Run) -> Result:
    """Sends references older than `dataset.review_after_days` back to the reviewers."""
    if run.project.policy.dataset.review_after_days is None:
        return skipped("The policy sets no `dataset.review_after_days`.")
    return Result({"sent_back": send_back_by_age(run.project)})
