"""Online evaluators. They are stored and listed, but never run."""

from typing import Literal

from goldgate.sandbox.records import WORKSPACE_ID, Row, find, new_id, now, v2_time
from goldgate.sandbox.routes.call import Call, Params, Router
from goldgate.sandbox.routes.paging import NamedPage

router = Router("/api/v1/platform/evaluators")


class EvaluatorQuery(NamedPage):
    type: Literal["llm", "code"] | None = None


class NewEvaluator(Params):
    name: str
    type: Literal["llm", "code"]
    llm_evaluator: Row | None = None
    code_evaluator: Row | None = None


@router("GET")
def list_evaluators(call: Call) -> Row:
    query, evaluators = call.query(EvaluatorQuery), call.workspace.evaluators.values()
    found = [e for e in evaluators if query.has_name(e["name"]) and query.type in (None, e["type"])]
    return {"evaluators": query.of(found), "total": len(found)}


@router("POST", status=201)
def create_evaluator(call: Call) -> Row:
    time = v2_time(now())
    stamps = {"id": new_id(), "tenant_id": WORKSPACE_ID, "created_at": time, "updated_at": time}
    call.workspace.evaluators[stamps["id"]] = evaluator = (
        call.body(NewEvaluator).not_null() | stamps
    )
    return {"evaluator": evaluator}


@router("GET /{evaluator_id}")
def read_evaluator(call: Call, evaluator_id: str) -> Row:
    return find(call.workspace.evaluators, evaluator_id, "Evaluator")
