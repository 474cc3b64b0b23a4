"""The items of an annotation queue."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from goldgate.sandbox.records import ApiError, Row, find, first_time, now, v2_time, without_nulls
from goldgate.sandbox.routes.call import Call, Params, Router, Time
from goldgate.sandbox.routes.paging import CursorPage
from goldgate.sandbox.routes.queues import read_queue
from goldgate.sandbox.store.queues import agreement
from goldgate.sandbox.store.table import TICK, Position, Span

router = Router("/api/v1/platform/annotation-queues")

ItemType = Literal["RUN", "THREAD"]
STATUSES = ("open", "waiting_on_others", "needs_my_review", "needs_others_review", "archived")
SCENARIO_ONLY = ("status", "finals")


class ItemQuery(CursorPage):
    status: str
    item_type: ItemType | None = None
    source_rule_id: str | None = None
    min_start_time: Time | None = None
    max_start_time: Time | None = None
    agreement: Literal["disagreed"] | None = None
    has_unresolved_keys: bool = False
    direction: Literal["forward"] = "forward"

    def check(self, call: Call) -> None:
        switches = call.workspace.switches
        if self.status not in STATUSES or (self.status == "open" and not switches.open_status):
            raise ApiError(400, f"Invalid status {self.status}")
        if self.agreement or self.has_unresolved_keys:
            require_multi_reviewer(call)
            if self.status != "archived":
                raise ApiError(400, "The agreement filters need status=archived")

    def search(self, call: Call, queue_id: str, span: Span) -> Iterator[tuple[Position, Row]]:
        wanted = (queue_id, "archived" if self.status == "archived" else "open")
        found = call.workspace.items.scan(span, lambda group: group == wanted)
        return (entry for entry in found if self._matches(call, entry[1]))

    def _matches(self, call: Call, item: Row) -> bool:
        if self.status not in ("open", "archived"):
            is_done = call.member in set(map(call.workspace.person_id, item["completed_by"]))
            if is_done == (self.status == "needs_my_review"):
                return False
        if self.agreement or self.has_unresolved_keys:
            summary = agreement(call.workspace.reviews_of(item))
            is_settled = self.has_unresolved_keys and not summary["has_unresolved_keys"]
            if is_settled or summary["agreement_state"] != "disagreed":
                return False
        earliest, latest = self.min_start_time, self.max_start_time
        return (
            self.item_type in (None, item["item_type"])
            and self.source_rule_id in (None, item.get("source_rule_id"))
            and (earliest is None or earliest <= first_time(item, "start_time", "added_at"))
            and (latest is None or latest >= first_time(item, "start_time", "added_at"))
        )


class CountQuery(ItemQuery):
    start_time: Time | None = None
    end_time: Time | None = None


class NewItem(Params):
    item_type: ItemType
    run_id: str | None = None
    thread_id: str | None = None
    project_id: str | None = None
    session_id: str | None = None
    start_time: Time | None = None


class NewItems(Params):
    items: list[NewItem] = Field(min_length=1, max_length=100)


class ItemChange(Params):
    added_at: Time | None = None
    last_reviewed_time: Time | None = None


class Removal(Params):
    item_ids: list[str] | None = None
    run_ids: list[str] | None = None


class Progress(Params):
    status: Literal["viewed", "completed"] = "completed"


def require_multi_reviewer(call: Call) -> None:
    if not call.workspace.switches.multi_reviewer:
        raise ApiError(501, "Multi-reviewer annotation is not enabled for this workspace")


def read_item(call: Call, queue_id: str, item_id: str) -> Row:
    item = find(call.workspace.items.rows, item_id, "Item")
    if item["queue_id"] != queue_id:
        raise ApiError(404, f"Item {item_id} not found")
    return item


@router("GET /{queue_id}/items")
def list_items(call: Call, queue_id: str) -> Row:
    read_queue(call, queue_id)
    query = call.query(ItemQuery)
    query.check(call)
    return query.reply(
        call,
        Span(newest_first=query.status in ("needs_others_review", "archived")),
        lambda span: query.search(call, queue_id, span),
        lambda item: _shown(call, item),
    )


@router("GET /{queue_id}/items/count")
def count_items(call: Call, queue_id: str) -> Row:
    read_queue(call, queue_id)
    query, span = call.query(CountQuery), Span()
    if query.status != "all":
        query.check(call)
    query.status = "open" if query.status == "all" else query.status
    if query.status == "archived":
        span = Span.between(query.start_time and query.start_time + TICK, query.end_time, False)
    return {"count": sum(1 for _ in query.search(call, queue_id, span))}


@router("POST /{queue_id}/items")
def add_items(call: Call, queue_id: str) -> Row:
    read_queue(call, queue_id)
    workspace, added = call.workspace, []
    for field, row in [_resolve(call, item) for item in call.body(NewItems).items]:
        held = [i for i in workspace.items.having(field, row[field]) if i["queue_id"] == queue_id]
        if held and workspace.switches.repeated_queue_add == "ignore":
            added.append(held[-1])
        else:
            source = "UI" if call.member else "API"
            added.append(workspace.add_item(row | {"queue_id": queue_id, "source_type": source}))
    return {"items": [_shown(call, item) for item in added]}


@router("POST /{queue_id}/items/delete")
def delete_items(call: Call, queue_id: str) -> Row:
    read_queue(call, queue_id)
    items, body = call.workspace.items, call.body(Removal)
    if bool(body.item_ids) == bool(body.run_ids):
        raise ApiError(400, "Give exactly one of item_ids and run_ids")
    ids = items.ids_with("id", body.item_ids or ()) + items.ids_with("run_id", body.run_ids or ())
    for item_id in set(ids):
        if items.rows[item_id]["queue_id"] == queue_id:
            items.remove(item_id)
    return {}


@router("PATCH /{queue_id}/items/{item_id}")
def update_item(call: Call, queue_id: str, item_id: str) -> Row:
    read_item(call, queue_id, item_id)
    times = {field: v2_time(time) for field, time in call.body(ItemChange) if time}
    return _shown(call, call.workspace.update_item(item_id, **times))


@router("POST /items/{item_id}/status")
def set_status(call: Call, item_id: str) -> Row:
    workspace, status = call.workspace, call.body(Progress).status
    item = find(workspace.items.rows, item_id, "Item")
    queue = read_queue(call, item["queue_id"])
    if status == "completed" and call.member:
        item = workspace.complete_item(item_id, call.member)
    elif status == "completed":
        if queue["num_reviewers_per_item"] != 1 or queue["assigned_reviewers"]:
            raise ApiError(409, "A service key can complete items only in a one-review queue")
        item = workspace.update_item(item_id, status="archived", last_reviewed_time=v2_time(now()))
    return {"queue_item_id": item_id, "status": status, "is_archived": item["status"] == "archived"}


def _resolve(call: Call, item: NewItem) -> tuple[str, Row]:
    """The field that names what is queued, and the item to store."""
    project, runs = item.project_id or item.session_id, call.workspace.runs
    field, target = (
        ("run_id", item.run_id) if item.item_type == "RUN" else ("thread_id", item.thread_id)
    )
    if not (target and project):
        raise ApiError(400, f"A {item.item_type} item needs {field} and project_id")
    ids = runs.ids_with("id" if item.item_type == "RUN" else "thread_id", [target])
    if not any(runs.rows[each]["project_id"] == project for each in ids):
        raise ApiError(404, f"{item.item_type.title()} {target} not found")
    return field, {"item_type": item.item_type, field: target, "project_id": project}


def _shown(call: Call, item: Row) -> Row:
    workspace = call.workspace
    shown = without_nulls({k: v for k, v in item.items() if k not in SCENARIO_ONLY})
    shown["last_reviewed_time"] = item["last_reviewed_time"]
    if (kind := workspace.switches.completed_by_id) != "ls_user_id":
        shown["completed_by"] = [workspace.person_id(each, kind) for each in item["completed_by"]]
    if item["status"] == "archived" and workspace.switches.multi_reviewer:
        return agreement(workspace.reviews_of(item)) | shown
    return shown
