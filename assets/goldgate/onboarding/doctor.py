"""Checks a policy against the live workspace, its files, and what the last run read."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from goldgate.api import workspace
from goldgate.api.client import Api, Record
from goldgate.api.datasets import Datasets, ForeignDatasetError
from goldgate.api.evaluators import evaluators
from goldgate.api.failures import LangSmithFailure
from goldgate.api.items import open_items
from goldgate.api.prompts import unless
from goldgate.api.runs import RunQuery
from goldgate.api.times import parse_time
from goldgate.errors import suggest
from goldgate.ingest.prompts import PromptHistory
from goldgate.ingest.workspace import followed_queues
from goldgate.mirror.custody import Custody
from goldgate.mirror.owned import regression_dataset
from goldgate.onboarding.effects import has_run
from goldgate.onboarding.findings import Finding, Notes, findings_of
from goldgate.onboarding.stored import examine_stored
from goldgate.onboarding.survey import has_filter, latest_feedback
from goldgate.policy import Policy
from goldgate.policy.rubric import is_question
from goldgate.project import Project
from goldgate.queues.setup import plan_setup
from goldgate.services.alerts import destinations

OLDEST_SERVER = (0, 18, 0)
_BASE_RETENTION, _EXTENDED_RETENTION = timedelta(days=14), timedelta(days=180)
_NOTICE = timedelta(days=3)
_WRITE_PERMISSIONS = {
    *("annotation-queues:create", "annotation-queues:update"),
    *("datasets:create", "datasets:update", "feedback:create", "feedback:delete"),
}


def examine(policy: Policy) -> Iterator[Finding]:
    """Raises if LangSmith or the project cannot be reached, as nothing else can then be checked."""
    # Someone is waiting for the answer, so a failing request is not retried for minutes.
    impatient = policy.ingest.model_copy(update={"retry_seconds": 5, "timeout_seconds": 20})
    with Project(policy.model_copy(update={"ingest": impatient})) as project:
        if policy.langsmith:
            yield from _examine_workspace(project)
        yield from examine_stored(project)


def _examine_workspace(project: Project) -> Iterator[Finding]:
    api, policy, opened = project.api, project.policy, project if has_run(project) else None
    found = project.tracing_project if opened else workspace.find_project(api, policy.project)
    doctor = _Doctor(api, policy, found, opened)
    yield Finding("ok", "connection", f"{api.connection.host} has the project {policy.project!r}.")
    checks: list[Callable[[], Notes]] = [
        *(doctor.server, doctor.reading, doctor.writing, doctor.dataset),
        *(doctor.leads, doctor.queues, doctor.sample, doctor.expiry, doctor.alerts),
        doctor.evaluators,
    ]
    yield from findings_of(checks if opened else [*checks, doctor.feedback])


class _Doctor:
    def __init__(self, api: Api, policy: Policy, project: Record, opened: Project | None) -> None:
        self.api, self.policy, self.project, self.opened = api, policy, project, opened
        self.followed = followed_queues(opened) if opened else {}

    def server(self) -> Notes:
        version = str(self.api.get("/api/v1/info").get("version") or "")
        needed = ".".join(map(str, OLDEST_SERVER))
        if not (number := re.match(r"v?(\d+)\.(\d+)\.(\d+)", version)):
            yield (
                "warning",
                f"LangSmith gives no version. Self-hosted, it must be {needed} or later.",
            )
        elif tuple(map(int, number.groups())) < OLDEST_SERVER:
            yield "failed", f"LangSmith is {version}. Upgrade it to {needed} or later."
        else:
            yield "ok", f"LangSmith {version}."

    def reading(self) -> Notes:
        api, project_id, now = self.api, self.project["id"], datetime.now(UTC)
        runs, _ = RunQuery(project_id, now - _BASE_RETENTION, now, ["ID"], {"is_root": True})(api)
        api.get("/api/v1/feedback", session=[project_id], limit=1)
        api.get("/api/v1/datasets", limit=1)
        workspace.rules(api, project_id)
        yield "ok", "The key reads runs, feedback, datasets and rules."
        if not runs:
            yield "warning", "The project has had no runs for 14 days. Is it the right one?"

    def writing(self) -> Notes:
        if not self.policy.write:
            yield "ok", "write: false, so nothing in LangSmith will change."
            return
        needed = _WRITE_PERMISSIONS | ({"prompts:update"} if self.policy.judge.prompt else set())
        if (granted := self._permissions()) is None:
            yield "warning", "LangSmith does not list the key's permissions. A run will tell."
        elif missing := needed - set(granted):
            yield "failed", f"The key lacks {', '.join(sorted(missing))}. Give it the Editor role."
        elif "rules:update" not in granted:
            yield (
                "warning",
                "The key lacks rules:update, which only `queue pause` and `resume` need.",
            )
        else:
            yield "ok", "The key may make every write that the policy calls for."

    def dataset(self) -> Notes:
        own = regression_dataset(self.policy)
        try:
            if self.opened:
                own.find(self.opened)
            else:
                Datasets(self.api.client).find_own(own.name, own.owner(self.policy))
        except ForeignDatasetError as error:
            yield "failed" if self.policy.write else "warning", str(error)
            return
        if self.opened and self.policy.write:
            Custody.of(self.opened).require()
        yield "ok", f"The dataset {own.name!r} is nobody else's."

    def evaluators(self) -> Notes:
        online = evaluators(self.api, self.project["id"])
        for name in self.policy.judge_prompts:
            prompt = PromptHistory(self.api, self.policy, name, online)
            tag = f"{name}:{self.policy.judge.production_tag}"
            with unless(HTTPStatus.FORBIDDEN):
                if obstacle := prompt.commits and prompt.why_the_tag_is_idle():
                    yield "warning", f"A promotion would change nothing. {obstacle}"
                elif prompt.evaluator:
                    yield "ok", f"{prompt.evaluator.name!r} follows {tag}."
                elif prompt.commits:
                    yield (
                        "warning",
                        f"No online evaluator follows {tag}. Your own code must pull it.",
                    )

    def leads(self) -> Notes:
        emails = {m["email"].lower() for m in workspace.members(self.api) if m.get("email")}
        if not self.policy.leads:
            yield "warning", "There are none, so no dispute can be settled. List them under leads."
        for lead in self.policy.leads:
            if lead in emails:
                yield "ok", f"{lead} is a member."
            else:
                yield "warning", f"{lead} is not a member of the workspace. {suggest(lead, emails)}"

    def queues(self) -> Notes:
        policy = self.policy
        changes = [step.change for step in plan_setup(self.api, policy, self.followed)]
        for change in changes:
            name = repr(change.target)
            if change.action == "conflict":
                yield "failed", f"The key {name}: {change.reason}"
            elif change.subject != "queues":
                continue
            elif policy.write:
                yield "ok", f"The next run will {change.action} {name}: {change.reason}."
            elif change.action == "create":
                yield "failed", f"LangSmith has no queue {name}. Create it, or set write: true."
            else:
                yield "warning", f"{name} differs from the policy, which would: {change.reason}."
        differing = {change.target for change in changes if change.subject == "queues"}
        for queue in policy.queues:
            if queue.name not in differing:
                yield "ok", f"{queue.name!r} matches the policy."
            if (queue.route or queue.sample_rate) and not policy.write:
                yield "warning", f"Goldgate feeds {queue.name!r} only with write: true."

    def sample(self) -> Notes:
        names = {queue.name for queue in self.policy.queues if queue.role == "calibration"}
        if not names:
            yield "warning", "No queue has role: calibration, so the judge cannot be measured."
        ids = {queue["id"] for queue in workspace.queues(self.api) if queue["name"] in names}
        for rule in workspace.rules(self.api, self.project["id"]):
            if rule.get("add_to_annotation_queue_id") in ids and has_filter(rule):
                risk = "If that looks at feedback or errors, its runs do not measure the judge."
                yield "warning", f"The rule {rule['display_name']!r} has a filter. {risk}"

    def expiry(self) -> Notes:
        names = {queue.name for queue in self.policy.queues}
        rules = {rule["id"]: rule for rule in workspace.rules(self.api, self.project["id"])}
        soon, is_clear = datetime.now(UTC) + _NOTICE, True
        for queue in (each for each in workspace.queues(self.api) if each["name"] in names):
            items = open_items(self.api, queue["id"])
            if count := sum(self._expires_by(soon, item, rules) for item in items):
                is_clear = False
                yield (
                    "warning",
                    (
                        f"{count} open items in {queue['name']!r} may lose their traces within "
                        f"{_NOTICE.days} days, or have already. Review them first."
                    ),
                )
        if is_clear:
            yield "ok", "No queued trace is close to expiry."

    def alerts(self) -> Notes:
        for destination in destinations(self.policy.alerts.to):
            destination.connect()
            yield "ok", f"{destination} is a valid Apprise URL."

    def feedback(self) -> Notes:
        """Until a run has filled `feedback_usage`, the latest rows can show a key left out."""
        policy = self.policy
        known = {
            *policy.rubric,
            *(rules.judge.key for rules in policy.rubric.values()),
            *(key for queue in policy.queues for key in queue.notes),
            *policy.routing.user_keys,
            *policy.calibration.user_pass_at,
        }
        rows = latest_feedback(self.api, self.project["id"], pages=5)
        if keys := sorted(filter(is_question, {row["key"] for row in rows} - known)):
            yield "warning", f"The policy has no use for these keys: {', '.join(keys)}."

    def _permissions(self) -> list[str] | None:
        try:
            listed = self.api.get("/api/v1/workspaces")
        except LangSmithFailure as failure:
            # An API key may be allowed to write, and not to list these.
            if failure.status not in (403, 404):
                raise
            return None
        ours = (each for each in listed if each["id"] == self.project.get("tenant_id"))
        return next((each.get("permissions") for each in ours), None)

    def _expires_by(self, deadline: datetime, item: Record, rules: dict[str, Record]) -> bool:
        """The API hides a trace's retention, so it is inferred from how the item was queued."""
        rule = rules.get(item.get("source_rule_id") or "", {})
        extended_by = {
            "RULE": rule.get("extend_annotation_queue_trace_retention") is not False,
            "API": self.policy.routing.extend_retention and item.get("item_type") != "THREAD",
        }
        is_extended = self.project.get("trace_tier") == "longlived" or extended_by.get(
            item.get("source_type") or ""
        )
        started = parse_time(item.get("start_time") or item.get("added_at"))
        is_ours = item.get("project_id") in (None, self.project["id"])
        kept_for = _EXTENDED_RETENTION if is_extended else _BASE_RETENTION
        return is_ours and started is not None and started + kept_for <= deadline
