"""Refusals: the routes that LangSmith is removing, and those that the sandbox does not have."""

import re

from goldgate.sandbox.records import ApiError
from goldgate.sandbox.routes.call import Call, Router

router = Router("")

REMOVED = re.compile(
    r"POST /api/v1/(runs/(query|group)|datasets/[^/]+/runs)$"
    r"|GET /api/v1/runs/[^/]+$"
    r"|\w+ /api/v1/runs/[^/]+/share$"
    r"|\w+ /api/v1/annotation-queues/(status/|[^/]+/(runs?|size|total_size|total_archived)\b)"
)


@router("GET|POST|PUT|PATCH|DELETE /{path:path}")
def refuse(call: Call, path: str) -> None:
    if REMOVED.match(str(call.request)):
        raise ApiError(410, f"{call.request} is a legacy route that LangSmith removes in 2027")
    raise ApiError(404, f"The sandbox has no route {call.request.method} /{path}")
