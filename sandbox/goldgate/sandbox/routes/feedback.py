"""Feedback: offset-paged reads, newest first, and writes within LangSmith's limits."""

from collections.abc import Collection, Iterator
from itertools import count
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StrictBool, StrictFloat, StrictInt

from goldgate.sandbox.records import ApiError, Row, find, now, v1_time
from goldgate.sandbox.routes.call import Call, Id, Params, Router, Time
from goldgate.sandbox.routes.configs import Scale, ensure_config
from goldgate.sandbox.routes.paging import OffsetPage
from goldgate.sandbox.store.feedback import break_ties, source_of
from goldgate.sandbox.store.table import TICK, Group, Span
from goldgate.sandbox.workspace import Workspace

router = Router("/api/v1/feedback")

LARGEST_SCORE = 99_999.9999
SourceType = Literal["api", "model", "app", "auto_eval"]
_shuffles = count()


def _check_score(score: float) -> float:
    if not abs(score) <= LARGEST_SCORE or round(score, 4) != score:
        raise ValueError(f"a score lies within ±{LARGEST_SCORE} and has at most 4 decimals")
    return score


Score = Annotated[StrictBool | StrictInt | StrictFloat, AfterValidator(_check_score)]


class FeedbackQuery(OffsetPage):
    run: list[str] = Field(default_factory=list)
    key: list[str] = Field(default_factory=list)
    session: list[str] = Field(default_factory=list)
    source: list[SourceType] = Field(default_factory=list)
    user: list[str] = Field(default_factory=list)
    min_created_at: Time | None = None
    max_created_at: Time | None = None
    has_comment: bool | None = None
    has_score: bool | None = None
    level: Literal["run", "session"] | None = None
    feedback_thread_id: str | None = None
    comparative_experiment_id: str | None = None
    include_user_names: bool = False

    def check(self) -> None:
        if not (self.run or self.key or self.session):
            raise ApiError(400, "At least one of run, key and session is required")
        if self.level == "session" and not self.session:
            raise ApiError(400, "level=session needs a session")
        if self.feedback_thread_id and (self.run or len(self.session) != 1):
            raise ApiError(400, "feedback_thread_id needs exactly one session, and no run")

    def wants(self, group: Group) -> bool:
        wanted: tuple[Collection[str], ...] = (self.session, self.key, self.source)
        return all(not values or part in values for part, values in zip(group, wanted, strict=True))

    def matches(self, row: Row) -> bool:
        comparison = self.comparative_experiment_id
        return (
            (self.has_comment is None or self.has_comment == bool(row.get("comment")))
            and (self.has_score is None or self.has_score == (row.get("score") is not None))
            and (self.level is None or (self.level == "run") == bool(row.get("run_id")))
            and (comparison is None or comparison == row.get("comparative_experiment_id"))
            and (not self.user or source_of(row).get("user_id") in self.user)
        )


class Answer(Params):
    score: Score | None = None
    value: StrictBool | StrictInt | float | str | Row | None = None
    comment: str | None = None
    correction: Row | str | None = None
    feedback_config: Scale | None = None


class Source(Params):
    type: SourceType = "api"
    metadata: Row | None = None


class NewFeedback(Answer):
    key: str = Field(max_length=180)
    session_id: str
    id: Id | None = None
    run_id: str | None = None
    trace_id: str | None = None
    start_time: Time | None = None
    created_at: Time | None = None
    modified_at: Time | None = None
    feedback_source: Source | None = None
    feedback_group_id: Id | None = None
    comparative_experiment_id: Id | None = None
    feedback_thread_id: str | None = None
    extra: Row | None = None
    error: bool | None = None


@router("GET")
def list_feedback(call: Call) -> list[Row]:
    workspace, query = call.workspace, call.query(FeedbackQuery)
    query.check()
    ties, in_transit = workspace.switches.feedback_ties, workspace.in_transit()
    seed = next(_shuffles) if ties == "unstable" else 0

    def search() -> Iterator[Row]:
        ids = workspace.feedback.ids_with("run_id", query.run) if query.run else None
        if query.feedback_thread_id:
            ids = workspace.feedback.ids_with("feedback_thread_id", [query.feedback_thread_id])
        end = query.max_created_at and query.max_created_at + TICK
        found = workspace.feedback.scan(
            Span.between(query.min_created_at, end, True), query.wants, ids
        )
        arrived = (entry for entry in found if entry[0][1] not in in_transit)
        return filter(query.matches, break_ties(arrived, ties, seed))

    listing = (query.model_dump_json(exclude={"offset", "limit"}), ties, seed, in_transit)
    page = workspace.feedback.page(listing, search, query.offset, query.limit)
    rows = [workspace.feedback.wire(row) for row in page]
    return [_with_user_name(workspace, row) for row in rows] if query.include_user_names else rows


@router("GET /{feedback_id}")
def read_feedback(call: Call, feedback_id: str) -> Row:
    feedback = call.workspace.feedback
    return feedback.wire(find(feedback.rows, feedback_id, "Feedback"))


@router("POST")
def create_feedback(call: Call) -> Row:
    workspace, body = call.workspace, call.body(NewFeedback)
    find(workspace.projects, body.session_id, "Project")
    if body.id in workspace.feedback.rows and workspace.switches.repeated_feedback_id == "conflict":
        raise ApiError(409, f"Feedback {body.id} already exists")
    # Told the trace and the start time, LangSmith does not look for the run.
    if body.run_id and not (body.trace_id or body.start_time):
        find(workspace.runs.rows, body.run_id, "Run")
    return workspace.feedback.wire(store_feedback(call, body))


def store_feedback(call: Call, body: NewFeedback) -> Row:
    row = body.not_null()
    if body.feedback_config:
        ensure_config(call, body.key, body.feedback_config)
        del row["feedback_config"]
    if row.pop("error", False):
        row["extra"] = {**row.get("extra", {}), "error": True}
    return call.workspace.add_feedback(row, by=call.member)


@router("PATCH /{feedback_id}")
def update_feedback(call: Call, feedback_id: str) -> Row:
    feedback, change = call.workspace.feedback, call.body(Answer).given()
    change.pop("feedback_config", None)
    row = find(feedback.rows, feedback_id, "Feedback") | change | {"modified_at": v1_time(now())}
    return feedback.wire(feedback.add(row, None))


@router("DELETE /{feedback_id}")
def delete_feedback(call: Call, feedback_id: str) -> Row:
    call.workspace.delete_feedback(feedback_id)
    return {}


def _with_user_name(workspace: Workspace, row: Row) -> Row:
    if person := workspace.people.get(workspace.author_of(row)):
        return row | {"feedback_source": source_of(row) | {"user_name": person["full_name"]}}
    return row
