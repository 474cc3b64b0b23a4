"""From real traces, through review and redaction, to the gate: an unchanged app must pass."""

import importlib
import sys

import langsmith
import pytest

from goldgate.datasets.publication import publish
from support.story import PROJECT_ID, Story

APP = """
import asyncio, json, re
from datetime import datetime
from langchain_core.tools import tool
from langsmith import traceable

REACHED = []

class UnknownCustomerError(Exception): ...

@traceable(run_type="tool")
def query(table):
    REACHED.append(table)

@traceable(run_type="tool")
def find_customer(email, born, active=True):
    query("customers")
    if email.startswith("nobody"):
        raise UnknownCustomerError(email)
    return json.dumps({"name": "Mia Lindqvist", "order": "A-1"})

@traceable(run_type="tool")
async def verify(order):
    await asyncio.sleep(0.01)
    return True

@tool
@traceable(run_type="tool")
def refund(order: str) -> dict:
    "Refunds an order."
    query("refunds")
    return {"amount": 12.5}

async def answer(inputs):
    # It refuses anything but a real address and a real date.
    said = re.fullmatch(r"I am ([\\w.]+@[\\w.]+\\.[a-z]+), born (.+)", inputs["message"])
    born = datetime.strptime(said[2], "%d/%m/%Y").date()
    try:
        customer = json.loads(find_customer(said[1], born.isoformat()))
    except UnknownCustomerError:
        return {"answer": "I cannot find you."}
    await asyncio.gather(verify(customer["order"]), verify("A-0"))
    paid = await refund.ainvoke({"order": customer["order"]})
    return {"answer": f"{customer['name']}, I have refunded ${paid['amount']}."}
"""
TRAJECTORIES = {
    "tools": {"verify": {"effect": "read", "succeeds_when": {"output": True}}},
    "invariants": [
        {"name": "verified", "call": "refund", "after": "verify", "same_args": ["order"]},
        {"name": "once", "call": "refund", "max_calls": 1},
    ],
}


@pytest.mark.slow
def test_an_unchanged_app_passes_on_its_own_traces(stage):
    story = Story(write=True, trajectories=TRAJECTORIES, dataset={"holdout_share": 0})
    for name in ("ann", "bob"):
        story.person(name)
    staged = stage(story)
    (staged.folder / "shop.py").write_text(APP)
    sys.path.insert(0, str(staged.folder))
    shop, client = importlib.import_module("shop"), staged.project.api.client
    with langsmith.tracing_context(enabled=True, client=client, project_name="app"):
        for email in ("mia@customer.example", "nobody@customer.example"):
            inputs = {"message": f"I am {email}, born 05/04/1990"}
            with langsmith.trace("app", inputs=inputs) as root:
                root.end(outputs=shop.asyncio.run(shop.answer(inputs)))
    client.flush()
    query = {"project_ids": [PROJECT_ID], "is_root": True}
    for run in staged.project.api.request("POST", "/api/v2/runs/query", body=query)["items"]:
        queue_id = story.scenario.queues[0]["id"]
        item = staged.workspace.add_item({"queue_id": queue_id, "run_id": run["id"]})
        for name in ("ann@example.com", "bob@example.com"):
            review = {"run_id": run["id"], "key": "correctness", "score": 1}
            staged.workspace.add_feedback(review, by=name)
            staged.workspace.complete_item(item["id"], by=name)
    publish(staged.ingest().project)
    shop.REACHED.clear()

    totals = staged.goldgate("evaluate", "--target", "shop:answer", "--repetitions", "2").stdout

    assert staged.rows("select n_runs, pass_rate from experiments") == [
        {"n_runs": 4, "pass_rate": 1}
    ], totals
    assert shop.REACHED == []
    published = str(staged.rows("from examples"))
    assert not any(each in published for each in ("customer.example", "1990-04", "04/1990", "Mia"))
