"""LangSmith's built-in multi-reviewer features: an item's reviews, its finals, the roster."""

from goldgate.sandbox.records import ApiError, Row, find, without_nulls
from goldgate.sandbox.routes.call import Call, Params, Router
from goldgate.sandbox.routes.feedback import Score
from goldgate.sandbox.routes.items import read_item, require_multi_reviewer
from goldgate.sandbox.routes.queues import read_queue

router = Router("/api/v1/platform/annotation-queues/{queue_id}")


class Final(Params):
    score: Score | None = None
    value: str | None = None
    values: list[str] | None = None


class Assignment(Params):
    identity_id: str


@router("GET /items/{item_id}/reviews")
def read_reviews(call: Call, queue_id: str, item_id: str) -> Row:
    item = _completed_item(call, queue_id, item_id)
    reviewers = [
        _reviewer(call, person) | {"completed_at": item["last_reviewed_time"]}
        for person in item["completed_by"]
    ]
    return {"reviewers": reviewers, "keys": call.workspace.reviews_of(item)}


@router("PUT /items/{item_id}/finals/{key:path}")
def set_final(call: Call, queue_id: str, item_id: str, key: str) -> Row:
    _completed_item(call, queue_id, item_id)
    if not (answer := call.body(Final).not_null()):
        raise ApiError(400, "Give one of score, value and values")
    call.workspace.set_final(item_id, key, by=call.member, **answer)
    keys = call.workspace.reviews_of(read_item(call, queue_id, item_id))
    summary = next(each for each in keys if each["key"] == key)
    return {field: value for field, value in summary.items() if field != "reviews"}


@router("DELETE /items/{item_id}/finals/{key:path}", status=204)
def clear_final(call: Call, queue_id: str, item_id: str, key: str) -> None:
    _completed_item(call, queue_id, item_id)
    call.workspace.clear_final(item_id, key)


@router("GET /reviewers")
def list_reviewers(call: Call, queue_id: str) -> Row:
    require_multi_reviewer(call)
    roster = read_queue(call, queue_id)["assigned_reviewers"]
    return {"items": [_reviewer(call, each["id"]) | {"is_on_roster": True} for each in roster]}


@router("POST /reviewers", status=201)
def add_reviewer(call: Call, queue_id: str) -> Row:
    member = find(call.workspace.members, call.body(Assignment).identity_id, "Identity")
    remove_reviewer(call, queue_id, member["id"])
    entry = {"id": member["id"], "name": member["full_name"], "email": member["email"]}
    read_queue(call, queue_id)["assigned_reviewers"].append(entry)
    return {"identity_id": member["id"]}


@router("DELETE /reviewers/{identity_id}", status=204)
def remove_reviewer(call: Call, queue_id: str, identity_id: str) -> None:
    queue = read_queue(call, queue_id)
    queue["assigned_reviewers"] = [r for r in queue["assigned_reviewers"] if r["id"] != identity_id]


def _completed_item(call: Call, queue_id: str, item_id: str) -> Row:
    require_multi_reviewer(call)
    item = read_item(call, queue_id, item_id)
    if item["status"] != "archived":
        raise ApiError(404, f"Item {item_id} is not complete")
    return item


def _reviewer(call: Call, known_as: str) -> Row:
    person = call.workspace.people.get(known_as, {})
    return without_nulls(
        {
            "identity_id": person.get("id"),
            "ls_user_id": person.get("ls_user_id", known_as),
            "name": person.get("full_name"),
            "email": person.get("email"),
        }
    )
