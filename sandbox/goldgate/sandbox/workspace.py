"""What people, applications and time do to a workspace, as methods safe from any thread."""

from datetime import datetime
from typing import Any

from goldgate.sandbox.records import (
    Row,
    as_row,
    find,
    first_time,
    new_id,
    now,
    to_time,
    v1_time,
    v2_time,
)
from goldgate.sandbox.store.runs import status_of
from goldgate.sandbox.store.state import State


class Workspace(State):
    """Like a scenario's rows, these are stored as given: the API's limits do not apply.

    A person is named by their email or by any of their three ids.
    """

    def add_member(self, row: Row) -> Row:
        with self.lock:
            return self._enrol(row)

    def remove_member(self, person: str) -> None:
        with self.lock:
            del self.members[find(self.people, person, "Member")["id"]]

    def add_run(self, row: Row) -> Row:
        with self.lock:
            return self._delay_arrival(self.runs.add({"id": new_id(), **row}, self.default_project))

    def update_run(self, run_id: str, **fields: Any) -> Row:
        with self.lock:
            run = find(self.runs.rows, run_id, "Run") | fields
            if "status" not in fields and fields.keys() & {"end_time", "error"}:
                run["status"] = status_of(run)
            return self.runs.add(run, self.default_project)

    def add_feedback(self, row: Row, by: str | None = None) -> Row:
        with self.lock:
            source = {"feedback_source": self.source_for(by)} if by else {}
            added = self.feedback.add({"id": new_id(), **row, **source}, self.default_project)
            return self._delay_arrival(added)

    def edit_feedback(self, feedback_id: str, **fields: Any) -> Row:
        with self.lock:
            time = fields.get("modified_at") or v1_time(now())
            row = find(self.feedback.rows, feedback_id, "Feedback") | {"modified_at": time}
            if not self.switches.edits_in_place:
                row |= {"id": new_id(), "created_at": time}
            return self.feedback.add(row | fields, self.default_project)

    def delete_feedback(self, feedback_id: str) -> None:
        with self.lock:
            find(self.feedback.rows, feedback_id, "Feedback")
            self.feedback.remove(feedback_id)

    def add_item(self, row: Row) -> Row:
        with self.lock:
            return self.items.add({"id": new_id(), **row}, self.default_project)

    def update_item(self, item_id: str, **fields: Any) -> Row:
        with self.lock:
            return self.items.add(find(self.items.rows, item_id, "Item") | fields, None)

    def remove_item(self, item_id: str) -> None:
        with self.lock:
            find(self.items.rows, item_id, "Item")
            self.items.remove(item_id)

    def complete_item(self, item_id: str, by: str, at: datetime | None = None) -> Row:
        """Finish one person's review. The item is archived once it has enough of them."""
        with self.lock:
            item = find(self.items.rows, item_id, "Item")
            done = list(dict.fromkeys([*item["completed_by"], self.person_id(by)]))
            needed = self.queues[item["queue_id"]]["num_reviewers_per_item"] or len(self.members)
            return self.update_item(
                item_id,
                completed_by=done,
                last_reviewed_time=v2_time(at or now()),
                status="archived" if len(done) >= needed else item["status"],
            )

    def set_final(
        self,
        item_id: str,
        key: str,
        by: str | None = None,
        at: datetime | None = None,
        **answer: Any,
    ) -> Row:
        """Record a built-in final (`score`, `value` or `values`) and return its feedback row."""
        with self.lock:
            item, time = find(self.items.rows, item_id, "Item"), at or now()
            earlier = self._final_rows(item, key)
            self.clear_final(item_id, key)
            setter = self.person_id(by) if by else ""
            final = {**answer, "final_set_by": setter, "final_set_at": v2_time(time)}
            self.update_item(item_id, finals=as_row(item.get("finals")) | {key: final})
            row = {
                "run_id": self._final_run_id(item),
                "key": f"{key}.final",
                "score": answer.get("score"),
                "value": answer.get("value") or ", ".join(answer.get("values", ())) or None,
                "created_at": v1_time(time),
                "modified_at": v1_time(time),
                "feedback_source": {"type": "app" if by else "api"},
            }
            if earlier and self.switches.finals_keep_id:
                row |= {field: earlier[-1][field] for field in ("id", "created_at")}
            return self.add_feedback(row, by if self.switches.finals_name_author else None)

    def clear_final(self, item_id: str, key: str) -> None:
        with self.lock:
            item = find(self.items.rows, item_id, "Item")
            for row in self._final_rows(item, key):
                self.feedback.remove(row["id"])
            finals = as_row(item.get("finals"))
            self.update_item(item_id, finals={k: v for k, v in finals.items() if k != key})

    def expire(self, before: datetime) -> None:
        """Drop the traces that began before a time, as LangSmith's retention does."""
        with self.lock:
            edge = to_time(before) or before
            runs = self.runs.rows.items()
            expired = [
                i for i, run in runs if first_time(self.runs.root_of(run), "start_time") < edge
            ]
            for table, field, is_dropped in (
                (self.feedback, "run_id", self.switches.feedback_expires),
                (self.items, "run_id", self.switches.items_expire),
                (self.runs, "id", True),
            ):
                for row_id in table.ids_with(field, expired) if is_dropped else ():
                    table.remove(row_id)

    def _final_run_id(self, item: Row) -> str | None:
        if item["item_type"] != "THREAD":
            return item.get("run_id")
        turns = [run for run in self.runs.having("thread_id", item["thread_id"]) if run["is_root"]]
        return turns[-1]["id"] if turns else None

    def _final_rows(self, item: Row, key: str) -> list[Row]:
        """The row behind an item's final, as distinct from a lead's review under the same key."""
        if key not in as_row(item.get("finals")):
            return []
        turns = self.runs.ids_with("thread_id", [item.get("thread_id")])
        ids = self.feedback.ids_with("run_id", [item.get("run_id"), *turns])
        rows = [row for i in ids if (row := self.feedback.rows[i]).get("key") == f"{key}.final"]
        set_at = first_time(item["finals"][key], "final_set_at")
        return sorted(rows, key=lambda row: abs(self.feedback.last_change(row)[0] - set_at))[:1]
