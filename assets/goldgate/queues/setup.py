"""Brings LangSmith's feedback configs and queues in line with the policy."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from uuid import uuid4

from goldgate.api import workspace
from goldgate.api.changes import Change
from goldgate.api.client import Api, Record
from goldgate.api.failures import LangSmithFailure
from goldgate.errors import UsageError
from goldgate.policy import Policy
from goldgate.queues.configs import config_for, conflict, describe, scales_in_use
from goldgate.queues.settings import differences, wanted_settings


@dataclass(frozen=True)
class Step:
    """A change and the request that makes it. A conflict has none: it is only reported."""

    change: Change
    request: tuple[str, str, Record] | None = None


def plan_setup(api: Api, policy: Policy, followed: Mapping[str, str] | None = None) -> list[Step]:
    """Configs come first, as a rubric item needs its config. `followed` has known queues' ids."""
    existing = {config["feedback_key"]: config for config in workspace.feedback_configs(api)}
    steps, usable = [], {}
    for key, scale in scales_in_use(policy).items():
        if key not in existing:
            usable[key] = config = config_for(key, scale, existing)
            change = Change("feedback configs", "create", key, describe(config["feedback_config"]))
            steps.append(Step(change, ("POST", workspace.CONFIGS_PATH, config)))
        elif problem := conflict(scale, existing[key]):
            # Configs are shared by the organisation, so other teams' scores depend on this one.
            advice = f"{problem}. Match it in the policy, or use another key."
            steps.append(Step(Change("feedback configs", "conflict", key, advice, is_write=False)))
        else:
            usable[key] = existing[key]
    return [*steps, *_queue_steps(api, policy, usable, workspace.queue_ids(api, followed or {}))]


def apply_setup(api: Api, steps: list[Step]) -> None:
    for method, path, body in (step.request for step in steps if step.request):
        try:
            api.request(method, path, body=body)
        except LangSmithFailure as failure:
            if failure.status != 409 or "id" not in body:
                raise
            # The reply to an earlier attempt was lost, or another job got there first.
            if body["name"] not in {queue["name"] for queue in workspace.queues(api)}:
                raise


def _queue_steps(
    api: Api, policy: Policy, configs: dict[str, Record], ids: Mapping[str, str]
) -> Iterator[Step]:
    others = ids.keys() - {queue.name for queue in policy.queues}
    for index, queue in enumerate(policy.queues):
        if queue.name not in ids and (meant := _near_miss(queue.name, others)):
            raise UsageError(
                f"queues[{index}].name: LangSmith has no annotation queue {queue.name!r}. "
                f"Did you mean {meant!r}? If not, create it there or choose a less similar name."
            )
        live = workspace.queue(api, ids[queue.name]) if queue.name in ids else {}
        wanted = wanted_settings(queue, policy.rubric, configs, live)
        if not live:
            keys = ", ".join(item["feedback_key"] for item in wanted["rubric_items"])
            change = Change("queues", "create", queue.name, f"{queue.reviewers} to review {keys}")
            body = {"id": str(uuid4()), "name": queue.name, **wanted}
            yield Step(change, ("POST", workspace.QUEUES_PATH, body))
        elif found := differences(wanted, live):
            change = Change("queues", "update", queue.name, "; ".join(found))
            yield Step(change, ("PATCH", f"{workspace.QUEUES_PATH}/{live['id']}", wanted))


def _near_miss(name: str, existing: Iterable[str]) -> str | None:
    """Catches a misspelt name, which would create an empty queue beside the team's real one."""
    by_folded = {each.casefold(): each for each in existing}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.85)
    return by_folded[nearest[0]] if nearest else None
