"""Tracing projects and experiments, both of which the API calls sessions."""

from functools import partial
from typing import Literal

from pydantic import Field, Json

from goldgate.sandbox.records import (
    ApiError,
    Row,
    as_row,
    find,
    first_time,
    new_id,
    now,
    v1_time,
    v2_time,
    without_nulls,
)
from goldgate.sandbox.routes.call import Call, Id, Params, Router, Time
from goldgate.sandbox.routes.paging import CursorPage, NamedPage, within
from goldgate.sandbox.routes.run_fields import feedback_stats
from goldgate.sandbox.store.settings import filled_project
from goldgate.sandbox.store.table import Span

router = Router("/api")

V2_TIERS = {"shortlived": "SHORT_LIVED", "longlived": "LONG_LIVED"}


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


class ProjectQueryV2(CursorPage, ProjectQuery):
    reference_dataset: list[str] = Field(default_factory=list, alias="reference_dataset_id")
    type: list[Literal["PROJECT", "AGENT", "EXPERIMENT"]] = Field(default_factory=list)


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


@router("GET /v1/sessions")
def list_projects(call: Call) -> list[Row]:
    query = call.query(ProjectQuery)
    page = query.of(filter(query.matches, reversed(call.workspace.projects.values())))
    return [_with_stats(call, project) for project in page]


@router("GET /v1/sessions/{project_id}")
def read_project(call: Call, project_id: str) -> Row:
    return _with_stats(call, find(call.workspace.projects, project_id, "Project"))


@router("POST /v1/sessions")
def create_project(call: Call) -> Row:
    body = call.body(NewProject)
    name = body.name or new_id()
    if existing := project_named(call, name) or call.workspace.projects.get(body.id):
        if call.query(Upsert).upsert:
            return existing
        raise ApiError(409, "Session already exists.")
    return add_project(call, body.not_null() | {"name": name})


@router("PATCH /v1/sessions/{project_id}")
def update_project(call: Call, project_id: str) -> Row:
    project = find(call.workspace.projects, project_id, "Project")
    project.update(call.body(ProjectChange).not_null())
    return project


@router("DELETE /v1/sessions/{project_id}", status=202)
def delete_project(call: Call, project_id: str) -> None:
    find(call.workspace.projects, project_id, "Project")
    del call.workspace.projects[project_id]


@router("GET /v2/sessions")
def list_projects_v2(call: Call) -> Row:
    query, projects = call.query(ProjectQueryV2), call.workspace.projects.values()
    found = [
        each
        for each in map(_in_v2_shape, filter(query.matches, projects))
        if not query.type or each["type"] in query.type
    ]
    entries = [((first_time(each, "start_time"), each["id"]), each) for each in found]
    return query.reply(
        call,
        Span(newest_first=True),
        lambda span: within(entries, span),
        partial(_with_stats, call),
    )


def _in_v2_shape(project: Row) -> Row:
    times = {f: v2_time(first_time(project, f)) for f in ("start_time", "end_time") if project[f]}
    kind = "EXPERIMENT" if project["reference_dataset_id"] else "PROJECT"
    tier = V2_TIERS.get(project["trace_tier"])
    return without_nulls(project | times | {"type": kind, "trace_tier": tier})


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
