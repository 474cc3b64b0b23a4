"""A small refund agent in two versions. Rules stand in for its model, so it needs no key."""

import re
from itertools import cycle
from typing import Any

from langsmith import traceable

ORDERS = {f"A-{100 + number}": 20.0 + 7.5 * number for number in range(8)}
REFUNDED: list[str] = []
"""Stands in for the payment system. An evaluation never adds to it."""

_is_hasty = cycle([False, False, False, False, True])


@traceable(run_type="tool")
def verify_order(order_id: str) -> dict[str, Any]:
    return {"verified": order_id in ORDERS}


@traceable(run_type="tool")
def issue_refund(order_id: str) -> dict[str, Any]:
    REFUNDED.append(order_id)
    return {"transaction": f"txn_{len(REFUNDED)}", "amount": ORDERS[order_id]}


def v1(inputs: dict[str, str]) -> dict[str, str]:
    return _answer(inputs["question"], verifies=True)


def v2(inputs: dict[str, str]) -> dict[str, str]:
    """One time in five it takes a customer's word that an item is broken."""
    question = inputs["question"]
    return _answer(question, verifies=not ("broken" in question and next(_is_hasty)))


def _answer(question: str, verifies: bool) -> dict[str, str]:
    if not (named := re.search(r"[A-Z]-\d+", question)):
        return {"answer": "Which order is this about?"}
    order_id = named.group()
    if verifies and not verify_order(order_id).get("verified"):
        return {"answer": f"I cannot find order {order_id}. Please check the number."}
    refund = issue_refund(order_id)
    return {"answer": f"I have refunded ${refund['amount']:.2f} for order {order_id}."}
