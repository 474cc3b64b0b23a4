"""Annotation queues, their items, and what reviewers' answers to an item add up to."""

from collections import Counter
from collections.abc import Iterable

from goldgate.sandbox.records import (
    FOUNDED,
    WORKSPACE_ID,
    Row,
    as_row,
    first_time,
    now,
    stable_id,
    v2_time,
    without_nulls,
)
from goldgate.sandbox.store.runs import Runs
from goldgate.sandbox.store.table import Table

ANSWER_FIELDS = ("score", "scores", "value", "values")


def filled_queue(given: Row) -> Row:
    return {
        "id": stable_id("queue", given["name"]),
        "tenant_id": WORKSPACE_ID,
        "queue_type": "single",
        "description": None,
        "created_at": FOUNDED,
        "updated_at": FOUNDED,
        "num_reviewers_per_item": 1,
        "enable_reservations": True,
        "reservation_minutes": 1,
        "reviewer_access_mode": "any",
        "assigned_reviewers": [],
        "rubric_instructions": None,
        "rubric_items": [],
        **dict.fromkeys(("default_dataset", "metadata", "source_rule_id", "run_rule_id")),
        **given,
    }


class Items(Table):
    """Grouped by queue and status. Archived items are in order of completion."""

    def __init__(self, runs: Runs) -> None:
        super().__init__(
            lambda item: (str(item["queue_id"]), str(item["status"])), ["run_id", "thread_id"]
        )
        self._runs = runs

    def add(self, given: Row, default_project: str | None) -> Row:
        is_thread = given.get("thread_id") and not given.get("run_id")
        turns = self._runs.having("thread_id", given["thread_id"]) if is_thread else []
        run = turns[0] if turns else self._runs.rows.get(str(given.get("run_id")), {})
        added_at = given.get("added_at") or v2_time(now())
        item = {
            "id": given.get("id") or stable_id("item", len(self.rows), added_at),
            "item_type": "THREAD" if is_thread else "RUN",
            "project_id": run.get("project_id", default_project),
            "start_time": run.get("start_time"),
            "added_at": added_at,
            "effective_added_at": added_at,
            "last_reviewed_time": None,
            "assigned_to": [],
            "reserved_by": [],
            "source_type": "UI",
            "status": "open",
            **given,
            "completed_by": given.get("completed_by") or [],
        }
        ordered_by = ["last_reviewed_time"] if item["status"] == "archived" else []
        self.put(item, first_time(item, *ordered_by, "added_at"))
        return item


def answer_in(row: Row) -> Row:
    answer = without_nulls({field: row.get(field) for field in ANSWER_FIELDS})
    if isinstance(answer.get("score"), bool):
        answer["score"] = int(answer["score"])
    return answer


def key_reviews(key: str, answers: dict[str, Row], final: Row | None) -> Row:
    """One key of an item: each reviewer's answer, whether they agree, and any final."""
    votes = Counter(repr(answer.get("score", answer)) for answer in answers.values())
    majority = (
        answer
        for answer in answers.values()
        if 2 * votes[repr(answer.get("score", answer))] > len(answers)
    )
    state = "none" if len(answers) < 2 else "agreed" if len(votes) == 1 else "disagreed"
    return without_nulls(
        {
            "key": key,
            "state": state,
            "answer": answer_in(final) if final else next(majority, None),
            "has_final": bool(final),
            "final": answer_in(final) if final else None,
            "final_set_at": as_row(final).get("final_set_at"),
            "final_set_by": as_row(final).get("final_set_by"),
            "reviews": [{"ls_user_id": who, "answer": answer} for who, answer in answers.items()],
        }
    )


def agreement(keys: Iterable[Row]) -> Row:
    """The summary that an archived item carries in a list."""
    by_key = {each["key"]: each for each in keys}
    states = {each["state"] for each in by_key.values()}
    return {
        "agreement_state": next((s for s in ("disagreed", "agreed") if s in states), "none"),
        "has_unresolved_keys": any(
            each["state"] == "disagreed" and not each["has_final"] for each in by_key.values()
        ),
        "key_agreements": {
            key: {field: each[field] for field in ("state", "answer", "has_final") if field in each}
            for key, each in by_key.items()
        },
    }
