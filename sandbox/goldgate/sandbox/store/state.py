"""Everything that one workspace holds."""

import threading
import time
from collections import defaultdict

from goldgate.sandbox.records import Row, as_row
from goldgate.sandbox.scenario import Scenario
from goldgate.sandbox.store.datasets import Dataset
from goldgate.sandbox.store.feedback import Feedback, source_of
from goldgate.sandbox.store.prompts import Prompt
from goldgate.sandbox.store.queues import Items, answer_in, filled_queue, key_reviews
from goldgate.sandbox.store.runs import Runs
from goldgate.sandbox.store.settings import (
    MEMBER_IDS,
    filled_config,
    filled_member,
    filled_project,
    filled_rule,
)
from goldgate.sandbox.switches import Switches


class State:
    """Hold `lock` to read or change it while the sandbox is serving."""

    def __init__(self, scenario: Scenario, switches: Switches) -> None:
        self.lock = threading.RLock()
        self.switches = switches
        self.projects = {row["id"]: row for row in map(filled_project, scenario.projects)}
        self.default_project: str | None = next(iter(self.projects), None)
        self.members: dict[str, Row] = {}
        self.people: dict[str, Row] = {}
        """Members past and present, under each of their ids and their email."""
        for member in scenario.members:
            self._enrol(member)
        self.queues = {row["id"]: row for row in map(filled_queue, scenario.queues)}
        rules = [filled_rule(row, self.default_project) for row in scenario.rules]
        self.rules = {row["id"]: row for row in rules}
        configs = map(filled_config, scenario.feedback_configs)
        self.feedback_configs = {row["feedback_key"]: row for row in configs}
        self.prompts = {row["name"]: Prompt.from_scenario(row) for row in scenario.prompts}
        self.datasets: dict[str, Dataset] = {}
        self.evaluators: dict[str, Row] = {}
        self.sent_runs: dict[str, Row] = {}
        """What the SDK has sent so far of each run that it traced."""
        self.runs = Runs()
        self.feedback = Feedback(self.runs)
        self.items = Items(self.runs)
        for row in scenario.runs:
            self.runs.add(row, self.default_project)
        for row in scenario.feedback:
            self.feedback.add(row, self.default_project)
        for row in scenario.queue_items:
            self.items.add(row, self.default_project)
        self._arrivals: dict[str, float] = {}

    def _enrol(self, given: Row) -> Row:
        member = filled_member(given)
        self.members[member["id"]] = member
        self.people |= {str(member[name]): member for name in (*MEMBER_IDS, "email")}
        return member

    def _delay_arrival(self, row: Row) -> Row:
        if lag := self.switches.arrival_lag_seconds:
            self._arrivals[str(row["id"])] = time.monotonic() + lag
        return row

    def in_transit(self) -> frozenset[str]:
        """The ids of runs and feedback that lists do not show yet."""
        clock = time.monotonic() if self.switches.arrival_lag_seconds else float("inf")
        self._arrivals = {row_id: due for row_id, due in self._arrivals.items() if due > clock}
        return frozenset(self._arrivals)

    def person_id(self, known_as: object, kind: str = "ls_user_id") -> str:
        return str(self.people.get(str(known_as), {}).get(kind, known_as))

    def source_for(self, known_as: str) -> Row:
        """The `feedback_source` of what a person enters in the UI."""
        ids = {kind: self.person_id(known_as, kind) for kind in ("user_id", "ls_user_id")}
        return {"type": "app", "metadata": None, **ids}

    def author_of(self, feedback: Row) -> str:
        source = source_of(feedback)
        return self.person_id(source.get("ls_user_id") or source.get("user_id"))

    def feedback_on(self, item: Row) -> list[Row]:
        if item["item_type"] == "THREAD":
            return self.feedback.having("feedback_thread_id", item.get("thread_id"))
        return self.feedback.having("run_id", item.get("run_id"))

    def reviews_of(self, item: Row) -> list[Row]:
        """For each key of an item, the latest answers of those who completed it, and any final."""
        reviewers = {self.person_id(each) for each in item["completed_by"]}
        rubric = self.queues.get(item["queue_id"], {}).get("rubric_items") or ()
        asked = {each["feedback_key"] for each in rubric}
        answers: dict[str, dict[str, Row]] = defaultdict(dict)
        for row in self.feedback_on(item):
            key = str(row.get("key"))
            is_asked = key in asked if asked else not key.endswith(".final")
            if not is_asked or source_of(row).get("type") != "app":
                continue
            if (author := self.author_of(row)) in reviewers and (answer := answer_in(row)):
                answers[key][author] = answer
        finals = as_row(item.get("finals"))
        return [
            key_reviews(key, answers[key], finals.get(key)) for key in sorted({*answers, *finals})
        ]
