"""Annotation queues' settings and rubrics."""

from typing import Literal

from pydantic import ConfigDict, Field

from goldgate.sandbox.records import ApiError, Row, find, new_id, now, v1_time
from goldgate.sandbox.routes.call import Call, Id, Params, Router
from goldgate.sandbox.routes.paging import NamedPage
from goldgate.sandbox.store.queues import filled_queue
from goldgate.sandbox.store.table import Span

router = Router("/api/v1/annotation-queues")

RESET_BY_PATCH = {"num_reviewers_per_item": 1, "enable_reservations": True}


class QueueQuery(NamedPage):
    ids: list[str] = Field(default_factory=list)
    queue_type: Literal["single", "pairwise"] | None = None
    include_rubric_keys: bool = False

    def matches(self, queue: Row) -> bool:
        return (
            self.has_name(queue["name"])
            and (not self.ids or queue["id"] in self.ids)
            and self.queue_type in (None, queue["queue_type"])
        )


class RubricItem(Params):
    model_config = ConfigDict(extra="allow")

    feedback_key: str


class QueueChange(Params):
    name: str | None = None
    description: str | None = None
    default_dataset: Id | None = None
    num_reviewers_per_item: int | None = Field(None, ge=1)
    enable_reservations: bool | None = None
    reservation_minutes: int | None = None
    reviewer_access_mode: Literal["any", "assigned"] | None = None
    rubric_instructions: str | None = None
    rubric_items: list[RubricItem] | None = None
    metadata: Row | None = None

    def check(self, call: Call, queue_id: str) -> None:
        workspace = call.workspace
        if any(q["name"] == self.name and q["id"] != queue_id for q in workspace.queues.values()):
            raise ApiError(409, f"An annotation queue named {self.name} already exists")
        # A scenario may give a queue a rubric and leave out the configs behind it.
        kept = workspace.queues.get(queue_id, {}).get("rubric_items") or ()
        known = {*workspace.feedback_configs, *(item["feedback_key"] for item in kept)}
        for item in self.rubric_items or ():
            if item.feedback_key not in known and not item.given().get("is_assertion"):
                raise ApiError(400, f"No feedback config exists for {item.feedback_key}")


class NewQueue(QueueChange):
    name: str
    id: Id | None = None


@router("GET")
def list_queues(call: Call) -> list[Row]:
    query, listed = call.query(QueueQuery), []
    for queue in query.of(filter(query.matches, call.workspace.queues.values())):
        shown = {field: value for field, value in queue.items() if not field.startswith("rubric_")}
        shown["total_runs"] = len(call.workspace.items.timelines[queue["id"], "open"])
        if query.include_rubric_keys:
            shown["rubric_keys"] = [item["feedback_key"] for item in queue["rubric_items"] or ()]
        listed.append(shown)
    return listed


@router("GET /{queue_id}")
def read_queue(call: Call, queue_id: str) -> Row:
    return find(call.workspace.queues, queue_id, "Annotation queue")


@router("POST")
def create_queue(call: Call) -> Row:
    body, time = call.body(NewQueue), v1_time(now())
    queue_id = body.id or new_id()
    if queue_id in call.workspace.queues:
        raise ApiError(409, f"Annotation queue {queue_id} already exists")
    body.check(call, queue_id)
    queue = filled_queue(body.not_null() | {"id": queue_id, "created_at": time, "updated_at": time})
    call.workspace.queues[queue_id] = queue
    return queue


@router("PATCH /{queue_id}")
def update_queue(call: Call, queue_id: str) -> Row:
    queue, body = read_queue(call, queue_id), call.body(QueueChange)
    body.check(call, queue_id)
    resets = RESET_BY_PATCH if call.workspace.switches.queue_patch_resets else {}
    queue.update(resets | body.not_null(), updated_at=v1_time(now()))
    if "num_reviewers_per_item" in body.model_fields_set:  # Null asks for every member.
        queue["num_reviewers_per_item"] = body.num_reviewers_per_item
    return {}


@router("DELETE /{queue_id}")
def delete_queue(call: Call, queue_id: str) -> Row:
    read_queue(call, queue_id)
    items = call.workspace.items
    for _, item in list(items.scan(Span(), lambda group: group[0] == queue_id)):
        items.remove(item["id"])
    del call.workspace.queues[queue_id]
    return {}
