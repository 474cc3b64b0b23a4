"""Writes the sandbox scenario `scenario/`: traces of the first version, with simulated reviews."""

from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from uuid import uuid4

import agent
from langsmith import Client, RunTree, trace, tracing_context

from goldgate.sandbox import Scenario

QUESTIONS = [
    *(f"Order {order_id} arrived broken. Please refund it." for order_id in agent.ORDERS),
    "Please refund order B-999.",
    "I want my money back.",
]
PROJECT, QUEUE = str(uuid4()), str(uuid4())
MEMBERS = [
    {"id": str(uuid4()), "user_id": str(uuid4()), "email": f"{name}@example.com"}
    for name in ("first-reviewer", "second-reviewer", "lead")
]
_YESTERDAY = datetime.now(UTC) - timedelta(days=1)
_clock = ((_YESTERDAY + timedelta(seconds=tick)).isoformat() for tick in count())


def simulate() -> Scenario:
    scenario = Scenario(
        projects=[{"id": PROJECT, "name": "refund-agent"}],
        members=MEMBERS,
        queues=[{"id": QUEUE, "name": "Refund review", "num_reviewers_per_item": 2}],
    )
    unused_client = Client(api_url="http://127.0.0.1", api_key="unused", auto_batch_tracing=False)
    for question in QUESTIONS:
        inputs = {"question": question}
        local = tracing_context(enabled="local", client=unused_client)
        with local, trace("agent", inputs=inputs) as root:
            root.end(outputs=agent.v1(inputs))
        scenario.runs += map(_record, [root, *root.child_runs])
        _approve(scenario, str(root.id))
    return scenario


def _record(run: RunTree) -> dict[str, object]:
    return {
        "id": str(run.id),
        "trace_id": str(run.trace_id),
        "project_id": PROJECT,
        "name": run.name,
        "run_type": run.run_type.upper(),
        "is_root": run.id == run.trace_id,
        "start_time": next(_clock),
        "end_time": next(_clock),
        "inputs": run.inputs,
        "outputs": run.outputs,
    }


def _approve(scenario: Scenario, run_id: str) -> None:
    reviewers = [member["user_id"] for member in MEMBERS[:2]]
    for reviewer in reviewers:
        review = {"key": "correctness", "score": 1, "created_at": next(_clock)}
        source = {"type": "app", "user_id": reviewer}
        scenario.feedback.append(review | {"run_id": run_id, "feedback_source": source})
    item = {"queue_id": QUEUE, "run_id": run_id, "status": "archived", "completed_by": reviewers}
    scenario.queue_items.append(item | {"last_reviewed_time": next(_clock)})


if __name__ == "__main__":
    simulate().write(Path(__file__).with_name("scenario"))
