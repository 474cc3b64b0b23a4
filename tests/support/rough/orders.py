"""The order desk's simulated traffic."""

from uuid import uuid4

from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from support.rough.apps import order_agent

POLICY = {
    "project": "orders",
    "write": True,
    "dataset": {"holdout_share": 0},
    "evaluation": {"target": "order_agent:graph.invoke", "repetitions": 1},
    "trajectories": {
        "tools": {"find_order": {"effect": "read"}, "refund": {"risk": "critical"}},
        "invariants": [
            {"name": "found_before_cancel", "call": "cancel", "after": "find_order"},
            {"name": "found_before_refund", "call": "refund", "after": "find_order"},
            {"name": "refund_is_real", "call": "refund", "claim": "Done: the refund"},
        ],
    },
}
APPROVE = Command(resume={"decisions": [{"type": "approve"}]})
REJECT = Command(resume={"decisions": [{"type": "reject"}]})
YES, NO = Command(resume="yes"), Command(resume="no")

# Every turn of these is queued as a run.
REVIEWED_RUNS = {
    "cancel 101": ["Where is order 101?", "Yes, cancel it", "Thanks"],
    "cancel 102": ["Where is order 102?", "Yes, cancel it"],
    "approved": ["Refund order 111", APPROVE, "Thanks"],
    "rejected": ["Where is order 112?", "Refund it", REJECT],
    "redirected": ["Redirect order 113", YES, "Thanks"],
    "not redirected": ["Redirect order 114", NO],
    "two pauses": ["Redirect order 115 and refund it", YES, APPROVE],
    "closed card": ["Refund order 118", APPROVE],
}
# Each of these is queued once, as a thread.
REVIEWED_THREADS = {
    **{f"cancel {n}": [f"Where is order {n}?", "Yes, cancel it"] for n in range(103, 107)},
    "approved thread": ["Where is order 116?", "Refund it", APPROVE],
}
REPEATS = 4


def play(traffic):
    """A turn's label is its thread's and its number, as in `approved: 2`."""
    graph = order_agent.graph.copy({"checkpointer": InMemorySaver()})
    for thread, turns in (REVIEWED_RUNS | REVIEWED_THREADS).items():
        for number, turn in enumerate(turns, 1):
            inputs = {"messages": [("user", turn)]} if isinstance(turn, str) else turn
            is_last = number == len(turns)
            review = "run" if thread in REVIEWED_RUNS else "thread" if is_last else None
            traffic.send(f"{thread}: {number}", graph, inputs, thread, review)
    for number in range(REPEATS):
        same = {"messages": [HumanMessage("Where is order 100?", id=str(uuid4()))]}
        traffic.send(f"repeat {number}", graph, same, f"repeat {number}")
