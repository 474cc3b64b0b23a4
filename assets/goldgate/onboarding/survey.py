"""Reads as much of a workspace as it takes to draft a policy for one project."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice, pairwise
from typing import Any

import duckdb

from goldgate.api import workspace
from goldgate.api.client import PAGE_SIZE, Api, Record
from goldgate.api.evaluators import Evaluator, evaluators
from goldgate.api.feedback import FeedbackScope, read_feedback
from goldgate.api.items import archived_items, open_items
from goldgate.api.runs import RunQuery
from goldgate.tables.references import macros
from goldgate.tables.sql import OFFLINE

# LangSmith makes these projects for its own traces.
_BUILT_IN_PROJECTS = {"evaluators", "playground"}
_FEEDBACK_PAGES, _MACHINE_PAGES = 50, 10
_MACHINES = ("api", "model", "auto_eval")
_MOST_COMPARED, _STRETCHES = 1000, 6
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
    by_machines: list[Record]
    """Other feedback: the latest, and that on the reviewed runs."""
    evaluators: list[Evaluator]
    metadata: list[Record]
    """Of some root runs."""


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
    reviews = latest_feedback(api, project["id"], _FEEDBACK_PAGES, source=["app"])
    members, first_day = workspace.members(api), _first_day(api, project["id"])
    return Survey(
        project,
        members,
        rules,
        configs,
        queues,
        reviews,
        first_day,
        _by_machines(api, project["id"], reviews),
        [each for each in evaluators(api, project["id"]) if not each.is_elsewhere],
        _metadata(api, project["id"], first_day),
    )


def has_filter(rule: Record) -> bool:
    return not {text.replace(" ", "") for text in _filters(rule)} <= {"", "eq(is_root,true)"}


def is_fair(rule: Record) -> bool:
    """Whether it sends every run, or a random share of runs whatever their scores and errors."""
    with duckdb.connect(config=OFFLINE) as database:
        database.execute(macros()["is_selective"].definition)
        asked = database.execute("select is_selective(?)", [" ".join(_filters(rule))])
        [(is_selective,)] = asked.fetchall()
    return not has_filter(rule) or (rule["sampling_rate"] < 1 and not is_selective)


def _filters(rule: Record) -> list[str]:
    return [rule.get(f"{scope}filter") or "" for scope in ("", "trace_", "tree_", "thread_")]


def _some_items(api: Api, queue_id: str) -> list[Record]:
    completed = [item for page in islice(archived_items(api, queue_id, None), 2) for item in page]
    return completed or open_items(api, queue_id)


def latest_feedback(api: Api, project_id: str, pages: int, **query: Any) -> list[Record]:
    """Only a sample is wanted, so a row skipped between pages does no harm."""
    rows: list[Record] = []
    for _ in range(pages):
        page = _feedback(api, project_id, limit=PAGE_SIZE, offset=len(rows), **query)
        rows += page
        if len(page) < PAGE_SIZE:
            break
    return rows


def _by_machines(api: Api, project_id: str, reviews: list[Record]) -> list[Record]:
    reviewed = list(dict.fromkeys(row["run_id"] for row in reviews if row.get("run_id")))
    scope = FeedbackScope(sources=_MACHINES, run_ids=reviewed[:_MOST_COMPARED])
    rows = [row for page in read_feedback(api, project_id, scope) for row in page]
    for source in _MACHINES:
        rows += latest_feedback(api, project_id, _MACHINE_PAGES, source=[source])
    return list({row["id"]: row for row in rows}.values())


def _metadata(api: Api, project_id: str, first_day: date) -> list[Record]:
    """A page from each of several stretches, as one hour's runs may all be of one version."""
    start, end = datetime.combine(first_day, time(), UTC), datetime.now(UTC)
    edges = [start + (end - start) * n / _STRETCHES for n in range(_STRETCHES + 1)]
    queries = (
        RunQuery(project_id, *stretch, ["ID", "METADATA"], {"is_root": True})
        for stretch in pairwise(edges)
    )
    return [run.get("metadata") or {} for query in queries for run in query(api)[0]]


def _first_day(api: Api, project_id: str) -> date:
    for weeks in range(_FEWEST_WEEKS, _MOST_WEEKS + 1):
        day = datetime.now(UTC).date() - timedelta(weeks=weeks)
        if not _feedback(
            api, project_id, source=["app"], limit=1, max_created_at=f"{day}T00:00:00Z"
        ):
            break
    return day


def _feedback(api: Api, project_id: str, **query: Any) -> list[Record]:
    rows: list[Record] = api.get("/api/v1/feedback", session=[project_id], **query)
    return rows
