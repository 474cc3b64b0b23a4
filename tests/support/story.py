"""Builds small simulated workspaces for tests, in the API's record shapes."""

from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import NAMESPACE_URL, uuid5

from goldgate.sandbox import Scenario

TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
RUBRIC = {
    "correctness": {"scale": "binary"},
    "helpfulness": {
        "scale": "ordinal",
        "min": 1,
        "max": 5,
        "tolerance": 1,
        "pass_at": 4,
        "required": False,
    },
}


def uid(*parts):
    return str(uuid5(NAMESPACE_URL, repr(parts)))


def days_ago(days):
    """Noon of that day, or an early moment of today."""
    return TODAY - timedelta(days=days) + timedelta(hours=12 if days else 0)


PROJECT_ID = uid("project")


class Story:
    """Each method adds one record and returns it. The story's clock moves on each time.

    It has a lead (`lead`) and a queue, `Review`, that needs two reviewers.
    """

    def __init__(self, rubric=RUBRIC, days=5, **policy):
        self.scenario = Scenario(projects=[{"id": PROJECT_ID, "name": "app"}])
        self.policy = {
            "project": "app",
            "start_date": days_ago(days).date().isoformat(),
            "leads": ["lead@example.com"],
            "rubric": rubric,
            "queues": [],
            **policy,
        }
        self._serial = count()
        self._people = {}
        self.person("lead")
        self.queue("Review", reviewers=2)

    def person(self, name, is_member=True):
        if name not in self._people:
            ids = {kind: uid(kind, name) for kind in ("id", "user_id", "ls_user_id")}
            self._people[name] = {**ids, "email": f"{name}@example.com", "full_name": name}
            if is_member:
                self.scenario.members.append(self._people[name])
        return self._people[name]

    def queue(self, name, rubric_items=(), **settings):
        queue = {"id": uid("queue", name), "name": name, "rubric_items": list(rubric_items)}
        self.scenario.queues.append(
            queue | {"num_reviewers_per_item": settings.get("reviewers", 1)}
        )
        self.policy["queues"].append({"name": name, **settings})
        return self.scenario.queues[-1]

    def run(self, name=None, age=2, **fields):
        name = name or f"run {next(self._serial)}"
        start = self.moment(days_ago(age))
        run = {
            "id": uid("run", name),
            "trace_id": uid("run", name),
            "project_id": PROJECT_ID,
            "name": "app",
            "run_type": "CHAIN",
            "status": "SUCCESS",
            "is_root": True,
            "start_time": start,
            "end_time": start,
            "inputs": {"question": f"question of {name}"},
            "outputs": {"answer": f"answer of {name}"},
            **fields,
        }
        self.scenario.runs.append(run)
        return run

    def feedback(self, run, key, score=None, by=None, source="app", age=None, **fields):
        start = datetime.fromisoformat(run["start_time"])
        written = self.moment(start if age is None else days_ago(age)).removesuffix("Z")
        author = {kind: self.person(by)[kind] for kind in ("user_id", "ls_user_id")} if by else {}
        row = {
            "id": uid("feedback", next(self._serial)),
            "run_id": run["id"],
            "trace_id": run["trace_id"],
            "session_id": PROJECT_ID,
            "start_time": run["start_time"],
            "created_at": written,
            "modified_at": written,
            "key": key,
            "score": score,
            "feedback_source": {"type": source, "metadata": fields.pop("metadata", None), **author},
            **fields,
        }
        self.scenario.feedback.append(row)
        return row

    def item(self, run, completed_by=(), queue="Review", **fields):
        start = datetime.fromisoformat(run["start_time"])
        item = {
            "id": uid("item", next(self._serial)),
            "queue_id": uid("queue", queue),
            "item_type": "RUN",
            "run_id": run["id"],
            "project_id": PROJECT_ID,
            "start_time": run["start_time"],
            "added_at": run["start_time"],
            "last_reviewed_time": self.moment(start) if completed_by else None,
            "completed_by": [self.person(name)["ls_user_id"] for name in completed_by],
            "source_type": "RULE",
            "status": "archived" if completed_by else "open",
            **fields,
        }
        self.scenario.queue_items.append(item)
        return item

    def reviewed(self, name=None, queue="Review", ann=1, bob=1, **fields):
        """A run whose correctness two reviewers have scored and completed."""
        run = self.run(name, **fields)
        self.feedback(run, "correctness", ann, by="ann")
        self.feedback(run, "correctness", bob, by="bob")
        self.item(run, ["ann", "bob"], queue)
        return run

    def moment(self, after):
        moment = after + timedelta(milliseconds=next(self._serial) + 1)
        return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
