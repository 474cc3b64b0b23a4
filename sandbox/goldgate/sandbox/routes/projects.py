"""Tracing projects and experiments, both of which the API calls sessions."""

from typing import Literal

from pydantic import Field, Json

from goldgate.sandbox.records import ApiError, Row, as_row, find, new_id, now, v1_time
from goldgate.sandbox.routes.call import Call, Id, Params, Router, Time
from goldgate.sandbox.routes.paging import NamedPage
from goldgate.sandbox.routes.run_fields import feedback_stats
from goldgate.sandbox.store.settings import filled_project
from goldgate.sandbox.store.table import Span

router = Router("/api/v1/sessions")


class Stats(Params):
    include_stats: bool = False


class ProjectQuery(NamedPage):
    id: list[str] = Field(default_factory=list)
    reference_dataset: list[str] = Field(default_factory=list)
    reference_free: bool | None = None
    metadata: Json[Row] | None = None

    def matches(self, project: Row) -> bool:
        dataset = project["reference_dataset_id"]
        metadata = as_row(as_row(project["extra"]).get("metadata"))
        return (
            self.has_name(project["name"])
            and (not self.id or project["id"] in self.id)
            and (not self.reference_dataset or dataset in self.reference_dataset)
            and self.reference_free in (None, dataset is None)
            and (self.metadata or {}).items() <= metadata.items()
        )


class ProjectChange(Params):
    name: str | None = None
    description: str | None = None
    extra: Row | None = None
    end_time: Time | None = None
    trace_tier: Literal["longlived", "shortlived"] | None = None


class NewProject(ProjectChange):
    id: Id | None = None
    reference_dataset_id: Id | None = None
    start_time: Time | None = None


class Upsert(Params):
    upsert: bool = False


def project_named(call: Call, name: str) -> Row | None:
    return next((each for each in call.workspace.projects.values() if each["name"] == name), None)


def add_project(call: Call, given: Row) -> Row:
    project = filled_project({"id": new_id(), "start_time": v1_time(now()), **given})
    call.workspace.projects[project["id"]] = project
    return project


@router("GET")
def list_projects(call: Call) -> list[Row]:
    query = call.query(ProjectQuery)
    page = query.of(filter(query.matches, reversed(call.workspace.projects.values())))
    return [_with_stats(call, project) for project in page]


@router("GET /{project_id}")
def read_project(call: Call, project_id: str) -> Row:
    return _with_stats(call, find(call.workspace.projects, project_id, "Project"))


@router("POST")
def create_project(call: Call) -> Row:
    body = call.body(NewProject)
    name = body.name or new_id()
    if existing := project_named(call, name) or call.workspace.projects.get(body.id):
        if call.query(Upsert).upsert:
            return existing
        raise ApiError(409, "Session already exists.")
    return add_project(call, body.not_null() | {"name": name})


@router("PATCH /{project_id}")
def update_project(call: Call, project_id: str) -> Row:
    project = find(call.workspace.projects, project_id, "Project")
    project.update(call.body(ProjectChange).not_null())
    return project


@router("DELETE /{project_id}", status=202)
def delete_project(call: Call, project_id: str) -> None:
    find(call.workspace.projects, project_id, "Project")
    del call.workspace.projects[project_id]


def _with_stats(call: Call, project: Row) -> Row:
    if not call.query(Stats).include_stats:
        return project
    roots = call.workspace.runs.timelines[project["id"], True]
    latest = next(roots.scan(Span(newest_first=True)), None)
    feedback = call.workspace.feedback.scan(Span(), lambda group: group[0] == project["id"])
    return project | {
        "run_count": len(roots),
        "last_run_start_time": v1_time(latest[0]) if latest else None,
        "feedback_stats": feedback_stats(row for _, row in feedback),
    }
