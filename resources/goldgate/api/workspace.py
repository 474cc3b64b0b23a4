"""Reads a workspace's small collections: projects, members, queues, rules and configs."""

import json
from collections.abc import Mapping
from contextlib import suppress

from goldgate.api.client import Api, Record
from goldgate.errors import GoldgateError, UsageError, suggest

QUEUES_PATH = "/api/v1/annotation-queues"
CONFIGS_PATH = "/api/v1/feedback-configs"
PROJECT_NAME, PROJECT_ID = "goldgate_project", "goldgate_project_id"
"""In the metadata of a project's journal, by which a new lake finds the project after a rename."""


def projects(api: Api, name: str | None = None) -> list[Record]:
    """Tracing projects, without experiments."""
    pages = api.cursor_pages("/api/v2/sessions", name=name, type=["PROJECT", "AGENT"])
    return [project for page in pages for project in page]


def find_project(api: Api, name: str) -> Record:
    for project in projects(api, name):
        if project["name"] == name:
            return project
    if renamed := _once_called(api, name):
        return renamed
    known = (project["name"] for project in projects(api))
    raise UsageError(f"project: LangSmith has no project {name!r}. {suggest(name, known)}")


def _once_called(api: Api, name: str) -> Record | None:
    with suppress(GoldgateError):  # The key need not be able to list datasets.
        for dataset in api.list_all("/api/v1/datasets", metadata=json.dumps({PROJECT_NAME: name})):
            noted = metadata_of(dataset)
            if noted.get(PROJECT_NAME) == name and (
                found := project_with_id(api, noted[PROJECT_ID])
            ):
                return found
    return None


def metadata_of(dataset: Record) -> Record:
    return dataset.get("metadata") or (dataset.get("extra") or {}).get("metadata") or {}


def project_with_id(api: Api, project_id: str) -> Record | None:
    pages = api.cursor_pages("/api/v2/sessions", id=[project_id])
    return next((each for page in pages for each in page if each["id"] == project_id), None)


def members(api: Api) -> list[Record]:
    listed: list[Record] = api.get("/api/v1/workspaces/current/members")["members"]
    return listed


def queues(api: Api) -> list[Record]:
    """Without their rubrics, which `queue` adds."""
    return api.list_all(QUEUES_PATH, queue_type="single")


def queue_ids(api: Api, followed: Mapping[str, str]) -> dict[str, str]:
    """By name. A queue that is `followed` answers to that name, whatever it is called now."""
    names = {each["id"]: each["name"] for each in queues(api)}
    kept = {name: id_ for name, id_ in followed.items() if id_ in names}
    return {name: id_ for id_, name in names.items() if id_ not in kept.values()} | kept


def queue(api: Api, queue_id: str) -> Record:
    found: Record = api.get(f"{QUEUES_PATH}/{queue_id}")
    return found


def rules(api: Api, project_id: str) -> list[Record]:
    pages = api.cursor_pages("/api/v2/runs/rules", project_id=project_id)
    return [rule for page in pages for rule in page]


def feedback_configs(api: Api) -> list[Record]:
    return api.list_all(CONFIGS_PATH)
