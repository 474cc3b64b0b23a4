"""How a route is declared, reads its parameters and answers."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from http import HTTPStatus
from typing import Annotated, Any, TypeVar, get_origin
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from goldgate.sandbox.faults import Request
from goldgate.sandbox.records import ApiError, Row, dumps, find, to_time, v1_time, without_nulls
from goldgate.sandbox.workspace import Workspace

MEMBER_HEADER = "X-Sandbox-Member"

Time = Annotated[datetime, AfterValidator(to_time)]
Id = Annotated[str, AfterValidator(lambda text: str(UUID(text)))]


class Params(BaseModel):
    """Query parameters or a body. Unknown fields are ignored, as LangSmith's v1 routes do."""

    model_config = ConfigDict(defer_build=True)

    def given(self) -> Row:
        """The fields that the caller sent, nulls included, with times as v1 writes them."""
        fields = self.model_dump(exclude_unset=True).items()
        return {k: v1_time(v) if isinstance(v, datetime) else v for k, v in fields}

    def not_null(self) -> Row:
        """As `given`, for the routes on which a null means the same as an omission."""
        return without_nulls(self.given())


class StrictParams(Params):
    """For searches, where ignoring a field that the sandbox lacks would give a wrong answer."""

    model_config = ConfigDict(extra="forbid")


P = TypeVar("P", bound=Params)
Handler = TypeVar("Handler", bound=Callable[..., Any])


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return dumps(content)


@dataclass(frozen=True)
class Call:
    request: Request
    workspace: Workspace
    member_header: str | None

    def query(self, model: type[P]) -> P:
        lists = _list_fields(model)
        given = self.request.query.items()
        return parse(model, {k: v if k in lists else v[-1] for k, v in given}, "query")

    def body(self, model: type[P]) -> P:
        return parse(model, self.request.body)

    @property
    def member(self) -> str | None:
        """The `ls_user_id` of the person that the caller acts as. None for a plain API key."""
        if self.member_header is None:
            return None
        return str(find(self.workspace.people, self.member_header, "Member")["ls_user_id"])


def parse(model: type[P], value: object, place: str = "body") -> P:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problems = [
            {"loc": [place, *each["loc"]], "msg": each["msg"], "type": each["type"]}
            for each in error.errors()
        ]
        raise ApiError(422, problems) from None


@cache
def _list_fields(model: type[Params]) -> set[str]:
    fields = model.model_fields.items()
    return {field.alias or name for name, field in fields if get_origin(field.annotation) is list}


class Router:
    """`@router("GET /feedback/{feedback_id}")` on a function of the call and the path's parts.

    A part whose name starts with an underscore is not passed.
    """

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.routes: list[Route] = []

    def __call__(self, route: str, status: int = 200) -> Callable[[Handler], Handler]:
        methods, _, path = route.partition(" ")

        def register(handler: Handler) -> Handler:
            async def endpoint(http: HttpRequest) -> Response:
                return _respond(handler, http, status)

            self.routes.append(Route(self.prefix + path, endpoint, methods=methods.split("|")))
            return handler

        return register


def _respond(handler: Callable[..., Any], http: HttpRequest, status: int) -> Response:
    workspace = http.app.state.workspace
    call = Call(http.scope["sandbox.request"], workspace, http.headers.get(MEMBER_HEADER))
    try:
        with workspace.lock:
            parts = {name: part for name, part in http.path_params.items() if name[0] != "_"}
            reply = handler(call, **parts)
            return Response(status_code=204) if status == 204 else JsonResponse(reply, status)
    except ApiError as error:
        return JsonResponse(_error_body(error, call.request.path), error.status)


def _error_body(error: ApiError, path: str) -> Row:
    if not path.startswith(("/api/v2/", "/api/v1/platform/")):
        return {"detail": error.detail}
    detail = error.detail
    if isinstance(detail, list):
        detail = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in detail)
    if "/datasets/" in path and "/examples" in path:
        return {"error": detail}
    title = HTTPStatus(error.status).phrase
    return {"type": "about:blank", "title": title, "status": error.status, "detail": detail}
