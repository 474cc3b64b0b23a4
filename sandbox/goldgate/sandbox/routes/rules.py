"""Automation rules. They are stored and listed, but never run."""

from typing import Literal

from pydantic import ConfigDict, Field

from goldgate.sandbox.records import ApiError, Row, find, first_time, new_id, now, v2_time
from goldgate.sandbox.routes.call import Call, Params, Router
from goldgate.sandbox.routes.paging import CursorPage, within
from goldgate.sandbox.store.settings import filled_rule
from goldgate.sandbox.store.table import Span

router = Router("/api")


class RuleQuery(CursorPage):
    id: list[str] = Field(default_factory=list)
    project_id: str | None = None
    dataset_id: str | None = None
    evaluator_id: str | None = None
    name_contains: str = ""
    type: Literal["PROJECT", "DATASET"] | None = None

    def matches(self, rule: Row) -> bool:
        fields = ("project_id", "dataset_id", "evaluator_id")
        return (
            all(getattr(self, field) in (None, rule.get(field)) for field in fields)
            and (not self.id or rule["id"] in self.id)
            and self.name_contains.casefold() in rule["display_name"].casefold()
            and self.type in (None, "DATASET" if rule.get("dataset_id") else "PROJECT")
        )


class RuleBody(Params):
    model_config = ConfigDict(extra="allow")

    display_name: str
    sampling_rate: float = Field(ge=0, le=1)
    session_id: str | None = None
    dataset_id: str | None = None
    add_to_annotation_queue_id: str | None = None
    group_by: Literal["thread_id", "trajectory_id"] | None = None


@router("GET /v2/runs/rules")
def list_rules(call: Call) -> Row:
    query = call.query(RuleQuery)
    rules = filter(query.matches, call.workspace.rules.values())
    entries = [((first_time(rule, "updated_at"), rule["id"]), rule) for rule in rules]
    return query.reply(call, Span(newest_first=True), lambda span: within(entries, span), dict)


@router("POST /v1/runs/rules")
def create_rule(call: Call) -> Row:
    return _store(call, {"id": new_id(), "created_at": v2_time(now())})


@router("PATCH /v1/runs/rules/{rule_id}")
def replace_rule(call: Call, rule_id: str) -> Row:
    """Whatever the body omits is lost, the filter included."""
    rule = find(call.workspace.rules, rule_id, "Rule")
    return _store(call, {"id": rule_id, "created_at": rule["created_at"]})


@router("DELETE /v1/runs/rules/{rule_id}")
def delete_rule(call: Call, rule_id: str) -> Row:
    find(call.workspace.rules, rule_id, "Rule")
    del call.workspace.rules[rule_id]
    return {}


def _store(call: Call, identity: Row) -> Row:
    """Keeps the rule in its v2 shape, and returns it in v1's."""
    workspace, body = call.workspace, call.body(RuleBody)
    if bool(body.session_id) == bool(body.dataset_id):
        raise ApiError(422, "Give exactly one of session_id and dataset_id")
    if body.session_id:
        find(workspace.projects, body.session_id, "Project")
    if body.add_to_annotation_queue_id:
        find(workspace.queues, body.add_to_annotation_queue_id, "Annotation queue")
    rule = filled_rule(body.not_null() | identity | {"updated_at": v2_time(now())}, None)
    workspace.rules[rule["id"]] = rule | (
        {"group_by": body.group_by.upper()} if body.group_by else {}
    )
    shown = {field: value for field, value in rule.items() if field != "project_id"}
    return {"webhooks": None, "session_id": body.session_id, **shown}
