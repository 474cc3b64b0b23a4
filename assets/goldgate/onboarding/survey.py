"""Reads as much of a workspace as it takes to draft a policy for one project."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import islice

from goldgate.api import workspace
from goldgate.api.client import PAGE_SIZE, Api, Record
from goldgate.api.items import archived_items, open_items

# LangSmith makes these projects for its own traces.
_BUILT_IN_PROJECTS = {"evaluators", "playground"}
_FEEDBACK_PAGES = 50
_FEWEST_WEEKS, _MOST_WEEKS = 2, 13


@dataclass(frozen=True)
class Survey:
    project: Record
    members: list[Record]
    rules: list[Record]
    configs: dict[str, Record]
    queues: list[Record]
    """Those that serve the project, each with some of its `items`."""
    reviews: list[Record]
    """The latest feedback given in LangSmith's interface."""
    first_day: date
    """Early enough to take in all of that feedback, within reason."""


def project_names(api: Api) -> list[str]:
    names = sorted(project["name"] for project in workspace.projects(api))
    return [name for name in names if name not in _BUILT_IN_PROJECTS] or names


def survey(api: Api, name: str) -> Survey:
    project = workspace.find_project(api, name)
    rules = workspace.rules(api, project["id"])
    fed = {rule.get("add_to_annotation_queue_id") for rule in rules}
    is_only_project = project_names(api) == [name]
    queues = []
    for listed in workspace.queues(api):
        items = _some_items(api, listed["id"])
        ours = [item for item in items if item.get("project_id") in (None, project["id"])]
        if ours or listed["id"] in fed or (is_only_project and not items):
            queues.append(workspace.queue(api, listed["id"]) | {"items": ours})
    configs = {config["feedback_key"]: config for config in workspace.feedback_configs(api)}
    reviews = _latest_reviews(api, project["id"])
    members, first_day = workspace.members(api), _first_day(api, project["id"])
    return Survey(project, members, rules, configs, queues, reviews, first_day)


def has_filter(rule: Record) -> bool:
    filters = {rule.get(f"{scope}filter") or "" for scope in ("", "trace_", "tree_", "thread_")}
    return not {text.replace(" ", "") for text in filters} <= {"", "eq(is_root,true)"}


def _some_items(api: Api, queue_id: str) -> list[Record]:
    completed = [item for page in islice(archived_items(api, queue_id, None), 2) for item in page]
    return completed or open_items(api, queue_id)


def _latest_reviews(api: Api, project_id: str) -> list[Record]:
    """Only a sample is wanted, so a row skipped between pages does no harm."""
    rows: list[Record] = []
    for _ in range(_FEEDBACK_PAGES):
        page = _reviews(api, project_id, limit=PAGE_SIZE, offset=len(rows))
        rows += page
        if len(page) < PAGE_SIZE:
            break
    return rows


def _first_day(api: Api, project_id: str) -> date:
    for weeks in range(_FEWEST_WEEKS, _MOST_WEEKS + 1):
        day = datetime.now(UTC).date() - timedelta(weeks=weeks)
        if not _reviews(api, project_id, limit=1, max_created_at=f"{day}T00:00:00Z"):
            break
    return day


def _reviews(api: Api, project_id: str, **query: int | str) -> list[Record]:
    rows: list[Record] = api.get("/api/v1/feedback", session=[project_id], source=["app"], **query)
    return rows
